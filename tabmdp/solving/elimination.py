"""A policy's equations, solved by taking the states out one at a time: see csrc/solver/factors.h.

Each state is left as a mix of later ones, and a leak. Dividing by the sum of what leaves a state,
instead of by one minus what stays, avoids all cancellation (Grassmann, Taksar and Heyman).
"""

import math
from collections import Counter
from collections.abc import Mapping
from heapq import heapify, heappop, heappush
from typing import Any

Number = Any  # floats, or Fractions

HUB = 64  # neighbours, beyond which a state goes last


def eliminate(
    rates: Mapping[int, Mapping[int, Number]],
    residuals: Mapping[int, Number],
    leak: Number,
    work: float = math.inf,
) -> dict[int, Number] | None:
    """Each state's correction: its residual plus the others' at its rates. None past so much work.

    What goes to a state without rates leaks too.
    """
    degrees = Counter(successor for row in rates.values() for successor in row)
    order = sorted(rates, key=lambda state: degrees[state] + len(rates[state]) > HUB)
    place_of = {state: place for place, state in enumerate(order)}
    solved: list[tuple[Number, Number, dict[int, Number]]] = []  # residual, leak, later places
    for place, state in enumerate(order):
        row = {place_of[to]: rate for to, rate in rates[state].items() if to in place_of}
        residual = residuals[state]
        lost = leak + sum(rate for to, rate in rates[state].items() if to not in place_of)
        heapify(earlier := [to for to in row if to < place])
        while earlier:
            rate, (its_residual, its_leak, its_row) = row.pop(earlier[0]), solved[heappop(earlier)]
            residual, lost, work = (
                residual + rate * its_residual,
                lost + rate * its_leak,
                work - len(its_row),
            )
            for to, share in its_row.items():
                if to < place and to not in row:
                    heappush(earlier, to)
                row[to] = row.get(to, 0) + rate * share
        if work < 0:
            return None
        row.pop(place, None)
        pivot = lost + sum(row.values())
        solved.append(
            (residual / pivot, lost / pivot, {to: rate / pivot for to, rate in row.items()})
        )
    found: list[Number] = [0] * len(order)
    for place, (residual, _, row) in reversed(list(enumerate(solved))):
        found[place] = residual + sum(share * found[to] for to, share in row.items())
    return dict(zip(order, found, strict=True))

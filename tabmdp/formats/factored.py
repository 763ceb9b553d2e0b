"""State names that are tuples, kept as a code for each part, which loads faster than JSON."""

import math
from array import array
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

from ..pure import ModelError
from .naming import from_json


def factor(names: list[Any]) -> tuple[list[list[Hashable]], "array[int]"] | None:
    """The values that each place takes and the codes, place by place, if the names allow it."""
    if set(map(type, names)) != {tuple} or set(map(len, names)) != {len(names[0]) or -1}:
        return None
    parts, codes = [], array("i")
    for place in zip(*names, strict=True):
        known = {value: code for code, value in enumerate(dict.fromkeys(place))}
        parts.append(list(known))
        codes.extend(map(known.__getitem__, place))
    return (parts, codes) if math.prod(map(len, parts)) < 2**63 else None


def unfactor(parts: list[Any], codes: Sequence[int], size: int) -> Sequence[Hashable]:
    values = [dict(enumerate(from_json(part, len(part), "state") or ())) for part in parts]
    if len(codes) == len(parts) * size:
        places = (
            map(v.__getitem__, codes[n * size : (n + 1) * size]) for n, v in enumerate(values)
        )
        with suppress(KeyError):
            if len(set(names := tuple(zip(*places, strict=True)))) == size:
                return names
    raise ModelError(f"state_codes must spell {size:,} different names")

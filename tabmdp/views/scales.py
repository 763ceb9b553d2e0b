"""From values to digits and colours, the same in every kind of picture."""

import math
from collections.abc import Iterable
from typing import NamedTuple

Colour = tuple[int, ...]

# Five points of viridis. It grows steadily lighter, so it reads in grey and with colour blindness.
ANCHORS = (68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)
SHADES, FIRST_LIGHT = 33, 14  # from this shade on, black ink has more contrast than white
MARGIN = 4  # shades set aside for outliers, at an end that has any


class Scale(NamedTuple):
    """Outliers lie beyond `low` and `high`, so that one deep pit does not flatten the rest."""

    low: float
    high: float
    darkest: int  # the shade of `low`
    lightest: int
    noise: float
    style: str  # a format for numbers

    @classmethod
    def of(cls, values: Iterable[float | None], noise: float = 0.0, decimals: int = 3) -> "Scale":
        """Values that differ by less than `noise` count as equal."""
        known = sorted(value for value in values if value is not None)
        finite = list(filter(math.isfinite, known)) or [0.0]
        low = _past_outliers(finite, noise)
        high = _past_outliers([value for value in reversed(finite) if value >= low], noise)
        below, above = bool(known) and known[0] < low, bool(known) and known[-1] > high
        style = ".2e" if noise < max(-low, high) < 0.01 else f".{decimals}f"
        return cls(low, high, MARGIN * below, SHADES - 1 - MARGIN * above, noise, style)

    def reaching_zero(self) -> "Scale":
        """For values on their way from a first guess of 0."""
        return self._replace(low=min(self.low, 0.0), high=max(self.high, 0.0))

    def ends(self) -> list[tuple[int, str]]:
        """The shades that a legend labels, with their values."""
        return list({self.shade(end): self.text(end) for end in (self.low, self.high)}.items())

    def shade(self, value: float) -> int:
        if not self.low <= value <= self.high:
            return SHADES - 1 if value > self.high else 0
        span = self.high / 2 - self.low / 2  # halved, lest it overflow
        share = (value / 2 - self.low / 2) / span if span > self.noise else 0.5
        return self.darkest + round(share * (self.lightest - self.darkest))

    def text(self, value: float | None, sign: str = "") -> str:
        """A value that is not known, as in a state that was never visited, is a question mark."""
        if value is None:
            return "?"
        value = 0.0 if abs(value) <= self.noise and self.style == ".2e" else value
        text = format(value, sign + (self.style if abs(value) < 1e6 else ".2e"))
        return text if float(text) else text.lstrip("+-")


def hundredths(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}"  # adding 0 turns -0 into 0


def _past_outliers(ranked: list[float], noise: float) -> float:
    """The first value, unless a few lie farther from the others than those span."""
    for at in range(min(len(ranked) // 8 + 1, len(ranked) - 3), 0, -1):
        if abs(ranked[at] - ranked[at - 1]) > abs(ranked[-1] - ranked[at]) > 2 * noise:
            return ranked[at]
    return ranked[0]


def colour(shade: int) -> Colour:
    position = shade / (SHADES - 1) * (len(ANCHORS) - 1)
    before = min(int(position), len(ANCHORS) - 2)
    pairs = zip(ANCHORS[before], ANCHORS[before + 1], strict=True)
    return tuple(round(a + (b - a) * (position - before)) for a, b in pairs)


def fill(shade: int) -> str:
    return "#" + bytes(colour(shade)).hex()


def ink(shade: int) -> str:
    return "#000" if shade >= FIRST_LIGHT else "#fff"

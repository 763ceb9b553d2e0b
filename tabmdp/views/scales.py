"""From values to digits and colours, the same in every kind of picture."""

import math
from collections.abc import Iterable
from typing import NamedTuple

Colour = tuple[int, ...]

# The two arms of ColorBrewer's RdBu, which stay apart with colour blindness. Hue is the sign, and
# depth the size. Even the palest shade is plainly tinted, so that no loss looks like a gain.
LOSSES = (253, 219, 199), (244, 165, 130), (214, 96, 77), (178, 24, 43), (103, 0, 31)
GAINS = (209, 229, 240), (146, 197, 222), (67, 147, 195), (33, 102, 172), (5, 48, 97)
# The same from a terminal's 256 colours, whose nearest to those would waver in hue.
COARSE_LOSSES = "ffd7d7", "ffafaf", "ff8787", "ff5f5f", "d70000", "870000", "5f0000"
COARSE_GAINS = "afd7ff", "87afff", "5fafff", "0087ff", "005fd7", "0000af", "00005f"
NEUTRAL = 243, 243, 240
ZERO = 32  # the shade of 0, and the number of shades on each side of it
SHADES = 2 * ZERO + 1
PALE, FULL = 8, 25  # depths; those past FULL are for values beyond the scale
LIGHT_LOSSES, LIGHT_GAINS = 19, 20  # the depths up to which the ink is black


class Scale(NamedTuple):
    """Outliers lie beyond `low` and `high`, so that one deep pit does not flatten the rest."""

    low: float
    high: float
    noise: float
    style: str  # a format for numbers

    @classmethod
    def of(cls, values: Iterable[float | None], noise: float = 0.0, decimals: int = 3) -> "Scale":
        """Values that differ by less than `noise` count as equal."""
        known = sorted(value for value in values if value is not None)
        finite = list(filter(math.isfinite, known)) or [0.0]
        low = _past_outliers(finite, noise)
        high = _past_outliers([value for value in reversed(finite) if value >= low], noise)
        style = ".2e" if noise < max(-low, high) < 0.01 else f".{decimals}f"
        return cls(low, high, noise, style)

    @property
    def far(self) -> float:
        """The size that has the FULL depth, as a gain or as a loss."""
        return max(-self.low, self.high)

    @property
    def near(self) -> float:
        """If all values keep far from 0, the least size: the gap gets only the PALE shades."""
        least = max(self.low, -self.high)
        return least if self.far * (PALE / FULL) < least < self.far - 2 * self.noise else 0.0

    def ends(self) -> list[tuple[int, str]]:
        """The shades that a legend labels, with their values."""
        marks = -self.far, self.far, math.copysign(self.near, self.high)
        return sorted(({self.shade(mark): self.text(mark) for mark in marks} | {ZERO: "0"}).items())

    def shade(self, value: float) -> int:
        size, near, far = abs(value), self.near, self.far
        if size <= self.noise and size < math.inf:
            return ZERO
        if size > far + 2 * self.noise:
            depth = FULL + math.ceil((ZERO - FULL) * (1 - far / size))
        elif size < near:
            depth = round(PALE * (size / near))
        else:
            least = PALE if near else 0
            depth = least + round(
                (FULL - least) * (1 if size >= far else (size - near) / (far - near))
            )
        return ZERO + max(depth, 1) * (1 if value > 0 else -1)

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
    if shade == ZERO:
        return NEUTRAL
    anchors = GAINS if shade > ZERO else LOSSES
    position = (abs(shade - ZERO) - 1) / (ZERO - 1) * (len(anchors) - 1)
    before = min(int(position), len(anchors) - 2)
    pairs = zip(anchors[before], anchors[before + 1], strict=True)
    return tuple(round(a + (b - a) * (position - before)) for a, b in pairs)


def coarse_colour(shade: int) -> Colour:
    """Five shades to a colour, so that black ink falls on the first four colours."""
    if shade == ZERO:
        return NEUTRAL
    arm, light = (COARSE_GAINS, LIGHT_GAINS) if shade > ZERO else (COARSE_LOSSES, LIGHT_LOSSES)
    return tuple(bytes.fromhex(arm[4 + (abs(shade - ZERO) - light - 1) // 5]))


def fill(shade: int) -> str:
    return "#" + bytes(colour(shade)).hex()


def ink(shade: int) -> str:
    """Whichever has more contrast."""
    return "#000" if -LIGHT_LOSSES <= shade - ZERO <= LIGHT_GAINS else "#fff"

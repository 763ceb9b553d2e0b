"""Random numbers that are the same on every platform and in both backends."""

from collections import deque
from collections.abc import Sequence
from numbers import Integral
from typing import Literal

from .errors import ModelError

Seed = int | Literal["lab"]

MASK = 2**64 - 1


class Generator:
    def random(self) -> float:
        """Uniform between 0 and 1."""
        raise NotImplementedError

    def choice(self, options: Sequence[int]) -> int:
        return options[min(int(self.random() * len(options)), len(options) - 1)]

    def pick(self, probabilities: Sequence[float]) -> int:
        """The first position at which the running sum exceeds a uniform draw."""
        draw, total = self.random(), 0.0
        for position, probability in enumerate(probabilities):
            total += probability
            if total > draw:
                return position
        return len(probabilities) - 1  # the sum fell short of 1 by rounding


class SplitMix64(Generator):
    """Steele, Lea and Flood's generator, the one behind every seeded run."""

    state: int

    def __init__(self, seed: int) -> None:
        if not isinstance(seed, Integral):
            raise ModelError(f"the seed must be a whole number, not {seed!r}")
        self.state = int(seed) & MASK

    def bits(self) -> int:
        self.state = bits = (self.state + 0x9E3779B97F4A7C15) & MASK
        bits = ((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9) & MASK
        bits = ((bits ^ (bits >> 27)) * 0x94D049BB133111EB) & MASK
        return bits ^ (bits >> 31)

    def random(self) -> float:
        return (self.bits() >> 11) * 2.0**-53

    def split(self) -> "SplitMix64":
        """A generator whose numbers are unrelated to this one's."""
        return SplitMix64(self.bits())


class LabRandom(Generator):
    """What `random() / RAND_MAX` gives an unseeded C program under glibc.

    It is a weak generator, kept only to print the digits that the Grinnell lab's programs print.
    """

    RAND_MAX = 2**31 - 1

    def __init__(self) -> None:
        words = [pow(16807, index, self.RAND_MAX) for index in range(31)]
        self.words = deque(words[3:] + words[:3], maxlen=31)
        for _ in range(310):  # glibc discards these
            self.random()

    def random(self) -> float:
        self.words.append((self.words[0] + self.words[-3]) % 2**32)
        return (self.words[-1] >> 1) / self.RAND_MAX


def seeded(seed: Seed) -> Generator:
    return LabRandom() if seed == "lab" else SplitMix64(seed)

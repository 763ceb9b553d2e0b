"""State names that are tuples, kept as a code for each part. Loading them builds no tuple."""

import math
from array import array
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from ..extras import require
from ..pure import ModelError
from .naming import from_json

FEW = 10_000  # names that are simply built on loading


class Factored(Sequence[Hashable]):
    def __init__(self, parts: list[Any], codes: list["array[int]"]) -> None:
        self.parts, self.codes = parts, codes  # [place][code] and [place][state]

    def __len__(self) -> int:
        return len(self.codes[0])

    def __getitem__(self, state: Any) -> Any:
        if isinstance(state, slice):
            return tuple(map(self.__getitem__, range(len(self))[state]))
        return tuple(part[codes[state]] for part, codes in zip(self.parts, self.codes, strict=True))

    def __iter__(self) -> Iterator[Hashable]:
        places = zip(self.parts, self.codes, strict=True)
        return zip(*(map(part.__getitem__, codes) for part, codes in places), strict=True)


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


def unfactor(parts: list[Any], codes: Any, size: int) -> Sequence[Hashable]:
    np = require("numpy", "an .npz file")
    parts = [from_json(part, len(part), "state") for part in parts]
    sound = len(codes) == len(parts) * size > 0 and math.prod(map(len, parts)) < 2**63
    places, keys = np.asarray(codes).reshape(-1, size) if sound else (), np.zeros(size, np.int64)
    for part, place in zip(parts, places, strict=False):
        sound = sound and 0 <= place.min() <= place.max() < len(part)
        keys = keys * len(part) + place
    if not (sound and np.diff(np.sort(keys)).all()):
        raise ModelError(f"state_codes must spell {size:,} different names")
    names = Factored(parts, [array("i", place.tobytes()) for place in places])
    return tuple(names) if size <= FEW else names

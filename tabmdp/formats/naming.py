"""The names of states and actions in JSON, where a tuple is a list."""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any

from ..pure import ModelError


def to_json(names: Sequence[Hashable] | None, kind: str) -> list[Hashable] | None:
    """Strings, numbers, None and tuples of them are kept; any other name becomes its text."""
    if names is None:
        return None
    plain = list(map(_plain, names))
    if len(set(plain)) < len(plain):
        raise ModelError(f"two {kind}s have names with the same text; rename one")
    return plain


def _plain(name: Any) -> Any:
    if name is None or type(name) in (str, int, bool):
        return name
    if isinstance(name, tuple):
        return tuple(map(_plain, name))
    if isinstance(name, float) and math.isfinite(name):
        return float(name)
    return int(name) if isinstance(name, Integral) else str(name)


def from_json(names: Any, size: int, kind: str) -> tuple[Hashable, ...] | None:
    if names is None:
        return None
    if isinstance(names, list):
        restored = _tuples(names) if list in set(map(type, names)) else tuple(names)
        with suppress(TypeError):  # a JSON object is no name
            if len(set(restored)) == len(restored) == size:
                return restored
    raise ModelError(f"{kind}_names must be a list of {size:,} different names")


def _tuples(names: list[Any]) -> tuple[Any, ...]:
    return tuple([_tuples(name) if isinstance(name, list) else name for name in names])

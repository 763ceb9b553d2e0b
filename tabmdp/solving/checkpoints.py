"""A long solve's values in a file. They are only ever a guess to start from, so no proof rests on
them, and any number of processes can resume from what any other number wrote.

The file is a line of ASCII, `tabmdp checkpoint 1 STATES ROWS GAMMA RHO`, and then a little-endian
double for each state.
"""

import math
import os
import sys
import time
from array import array
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from typing import NamedTuple

from ..files import FilePath, as_path, begin_draft, blaming, check_writable, draft_of, new_tag
from ..pure import ModelError
from .interface import Iterate, Vector

CHECKPOINT_SECONDS = 60.0
MAGIC = "tabmdp checkpoint 1"
FOREIGN = "this is not a checkpoint of this model, gamma and rho"


class Identity(NamedTuple):
    states: int
    rows: int
    gamma: float
    rho: float


class Checkpoint:
    def __init__(self, path: FilePath, seconds: float, identity: Identity) -> None:
        if not isinstance(seconds, int | float | Real) or not seconds >= 0:
            raise ModelError(f"checkpoint_seconds must be 0 or more, not {seconds!r}")
        with blaming("the checkpoint"):
            self.path = as_path(path)
        check_writable(self.path)
        self.seconds, self.states = float(seconds), identity.states
        self.header = f"{MAGIC} {' '.join(map(repr, identity))}\n".encode()
        self.due = -math.inf  # the first round is saved, so that a full disk shows at once

    def read(self, states: range) -> list[float] | None:
        """The saved values of these states; None if there is no file yet."""
        if not self.path.exists():
            return None
        values = array("d")
        with blaming(self.path):
            if self.path.stat().st_size != len(self.header) + 8 * self.states:
                raise ModelError(FOREIGN)
            with self.path.open("rb") as file:
                if file.read(len(self.header)) != self.header:
                    raise ModelError(FOREIGN)
                file.seek(8 * states.start, os.SEEK_CUR)
                values.fromfile(file, len(states))
        return [value if math.isfinite(value) else 0.0 for value in _little_endian(values)]

    def __call__(self, iterate: Iterate) -> None:
        if self.is_due():
            self.write(0, iterate.values()[: self.states], lambda step: step(), True, new_tag())

    def is_due(self) -> bool:
        return time.monotonic() >= self.due

    def write(
        self,
        first: int,
        values: Vector,
        together: Callable[[Callable[[], None]], object],
        leads: bool,
        tag: str,
    ) -> None:
        """Replace the file whole. Each process brings a part, and takes each step `together`.

        They find their draft by its `tag`, which no other job on this file may have.
        """
        draft = draft_of(self.path, tag)

        def begin() -> None:
            if leads:
                with begin_draft(draft, self.path) as file:
                    file.write(self.header)

        def fill() -> None:
            with draft.open("r+b") as file:
                file.seek(len(self.header) + 8 * first)
                _little_endian(values).tofile(file)
                file.flush()
                os.fsync(file.fileno())

        def finish() -> None:
            if leads:
                draft.replace(os.path.realpath(self.path))

        try:
            for step in (begin, fill, finish):
                together(blaming(self.path)(step))
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise
        self.due = time.monotonic() + self.seconds


def _little_endian(values: Vector) -> Vector:
    if sys.byteorder == "big":
        values.byteswap()
    return values

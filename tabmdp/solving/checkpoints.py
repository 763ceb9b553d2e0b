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
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..pure import ModelError
from .interface import Iterate, Vector

FilePath = str | os.PathLike[str]

CHECKPOINT_SECONDS = 60.0
MAGIC = "tabmdp checkpoint 1"


class Identity(NamedTuple):
    states: int
    rows: int
    gamma: float
    rho: float


class Checkpoint:
    def __init__(self, path: FilePath, seconds: float, identity: Identity) -> None:
        if not seconds >= 0:
            raise ModelError(f"checkpoint_seconds must be 0 or more, not {seconds!r}")
        self.path, self.seconds, self.states = Path(path), seconds, identity.states
        self.draft = self.path.with_name(f".{self.path.name}.tmp")
        self.header = f"{MAGIC} {' '.join(map(repr, identity))}\n".encode()
        self.due = -math.inf  # the first round is saved, so that a bad path shows at once

    def read(self, states: range) -> list[float] | None:
        """The saved values of these states; None if there is no file yet."""
        if not self.path.exists():
            return None
        values = array("d")
        with self._blamed(), self.path.open("rb") as file:
            whole = self.path.stat().st_size == len(self.header) + 8 * self.states
            if file.readline(200) != self.header or not whole:
                raise ModelError(f"{self.path} is not a checkpoint of this model, gamma and rho")
            file.seek(8 * states.start, os.SEEK_CUR)
            values.fromfile(file, len(states))
        return [value if math.isfinite(value) else 0.0 for value in _little_endian(values)]

    def __call__(self, iterate: Iterate) -> None:
        if self.is_due():
            self.write(0, iterate.values()[: self.states], lambda step: step(), leads=True)

    def is_due(self) -> bool:
        return time.monotonic() >= self.due

    def write(
        self,
        first: int,
        values: Vector,
        together: Callable[[Callable[[], None]], object],
        leads: bool,
    ) -> None:
        """Replace the file whole. Each process brings a part, and takes each step `together`."""

        def begin() -> None:
            if leads:
                self.draft.write_bytes(self.header)

        def fill() -> None:
            with self.draft.open("r+b") as file:
                file.seek(len(self.header) + 8 * first)
                _little_endian(values).tofile(file)
                file.flush()
                os.fsync(file.fileno())

        def finish() -> None:
            if leads:
                self.draft.replace(self.path)

        for step in (begin, fill, finish):
            together(self._blamed()(step))
        self.due = time.monotonic() + self.seconds

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except OSError as fault:
            raise ModelError(f"{self.path}: {fault.strerror}") from None


def _little_endian(values: Vector) -> Vector:
    if sys.byteorder == "big":
        values.byteswap()
    return values

"""A line on standard error that shows how a long run is going, if a person is watching."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS, REFRESH_SECONDS = 0.5, 0.1


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yields a function that replaces the line's text. A quick run shows nothing."""
    due, shown = time.monotonic() + QUIET_SECONDS, ""

    def show(text: str) -> None:
        nonlocal due, shown
        if time.monotonic() >= due and sys.stderr.isatty():
            print("\r" + text.ljust(len(shown)), end="", file=sys.stderr, flush=True)
            due, shown = time.monotonic() + REFRESH_SECONDS, text

    try:
        yield show
    finally:
        if shown:
            print("\r" + " " * len(shown) + "\r", end="", file=sys.stderr, flush=True)

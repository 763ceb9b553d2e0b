"""Reading and writing files, whatever their format."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..pure import ModelError
from ..pure.storage.names import LISTED

FilePath = str | os.PathLike[str]


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Put the file's name before any fault found inside."""
    try:
        yield
    except ModelError as fault:
        raise ModelError(f"{source}: {fault}") from None
    except UnicodeDecodeError:
        raise ModelError(f"{source}: this is not UTF-8 text; save it as UTF-8") from None
    except OSError as fault:
        raise ModelError(f"{source}: {fault.strerror}") from None


def at_lines(lines: Iterable[int], fault: object) -> ModelError:
    """The fault, after the lines that hold it."""
    numbers = sorted(set(lines))
    more = f" and {len(numbers) - LISTED:,} more" if len(numbers) > LISTED else ""
    where = ", ".join(map(str, numbers[:LISTED])) + more
    return ModelError(f"line{'s' * (len(numbers) > 1)} {where}: {fault}")


def read_text(path: Path) -> str:
    return path.read_text("utf-8-sig")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the path's place only once it is complete."""
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, pieces: Iterable[str]) -> None:
    with replacing(path) as file:
        file.writelines(piece.encode() for piece in pieces)

"""Copying the C files out of what was handed in: a folder or an archive, and archives in those."""

import io
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))$", re.I)
SOURCE = re.compile(r"\.(c|h|o|inc)$", re.I)
LITTER = re.compile(r"(^|/)(\.[^./]|#|__MACOSX)")  # what editors and archivers leave behind
LARGEST_SOURCE, MOST_BYTES, MOST_ENTRIES = 2**20, 2**28, 10_000  # a lab file has a few kB
DEEPEST = 3  # archives within archives

Entry = tuple[str, int, Callable[[], bytes]]  # a name, a size, and how to read it


def unpack(handed_in: Path, place: Path) -> list[str]:
    """Returns what could not be read. No link is followed out of the submission."""
    faults, entries, size = [], 0, 0

    def take(source: Iterator[Entry], top: str, depth: int) -> None:
        nonlocal entries, size
        try:
            for name, length, read in source:
                name, entries = name.replace("\\", "/"), entries + 1
                is_wanted = ARCHIVE.search(name) or SOURCE.search(name)
                size += length if is_wanted or depth else 0
                if entries > MOST_ENTRIES or size > MOST_BYTES:
                    raise ValueError(f"over {MOST_ENTRIES:,} files or {MOST_BYTES >> 20} MB")
                parts = (part for part in f"{top}/{name}".split("/") if part.strip("."))
                path = re.sub(r'["\x00-\x1f]', "_", "/".join(parts))
                if is_wanted and not LITTER.search(name):
                    if ARCHIVE.search(name) and depth < DEEPEST:
                        take(_members(name, read), path, depth + 1)
                    elif length <= LARGEST_SOURCE:
                        (place / path).parent.mkdir(parents=True, exist_ok=True)
                        (place / path).write_bytes(read())
        except Exception as fault:  # each kind of compression has errors of its own
            cause = str(getattr(fault, "strerror", None) or fault).partition("\n")[0].rstrip(":")
            faults.append(f"{top or handed_in.name} cannot be read: {cause}")

    place.mkdir(parents=True)
    if handed_in.is_dir():
        take(_files(handed_in.resolve()), "", 0)
    else:
        take(_members(handed_in.name, handed_in.read_bytes), "", 1)
    return faults


def _files(top: Path) -> Iterator[Entry]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if not LITTER.search(name))
        for path in (Path(folder, name) for name in sorted(names)):
            if os.path.isfile(path) and os.access(path, os.R_OK) and top in path.resolve().parents:
                yield str(path.relative_to(top)), path.stat().st_size, path.read_bytes


def _members(name: str, read: Callable[[], bytes]) -> Iterator[Entry]:
    data = io.BytesIO(read())
    if name.lower().endswith(".zip"):
        with zipfile.ZipFile(data) as zipped:
            for entry in zipped.infolist():
                yield entry.filename, entry.file_size, partial(zipped.read, entry)
    else:
        with tarfile.open(fileobj=data) as tar:
            for member in tar:
                file = tar.extractfile(member) if member.isfile() else None
                yield member.name if file else "", member.size, file.read if file else bytes

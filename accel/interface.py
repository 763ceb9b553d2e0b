"""The C declarations that cffi sees. The build reads this file too, so it imports no sibling."""

import zlib
from pathlib import Path

CSRC = Path(__file__).parent.parent / "csrc"


def headers() -> list[Path]:
    return sorted(CSRC.glob("tabmdp*.h"))


def declarations() -> str:
    lines = (line for header in headers() for line in header.read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if not line.startswith("#"))


def version() -> int:
    """Changes with the declarations, so a binary built from other ones can be refused."""
    return zlib.crc32(declarations().encode())

"""Drawing on standard output, in whatever it can show."""

import os
import shutil
import sys
from typing import Any

from ..views.terminal import to_text


def print_picture(subject: object, **part: Any) -> None:
    print(to_text(subject, **part, **abilities()), flush=True)


def is_screen() -> bool:
    """Whether the output goes to a terminal that understands escape codes."""
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def abilities() -> dict[str, Any]:
    # In the C locale Python writes UTF-8 of its own accord, which the terminal may not read.
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "")
    return {
        "width": shutil.get_terminal_size().columns or 80,
        "unicode": sys.stdout.encoding.lower().startswith("utf") and locale not in ("C", "POSIX"),
        "colour": is_screen() and not os.environ.get("NO_COLOR"),
    }

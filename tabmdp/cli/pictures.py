"""Drawing on standard output, in whatever it can show."""

import sys

from ..result import Result
from ..views.terminal import draw


def print_picture(result: Result) -> None:
    encoding = sys.stdout.encoding
    picture = draw(result, unicode=encoding.lower().startswith("utf"))
    print(picture.encode(encoding, "backslashreplace").decode(encoding))

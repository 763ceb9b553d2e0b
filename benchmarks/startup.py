"""Whole processes: `tabmdp solve 4x3` against `import quantecon`, and then the views.

python benchmarks/startup.py [A PYTHON THAT HAS QUANTECON]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import duration, print_row, timed

TABMDP = Path(sys.executable).with_name("tabmdp")
VIEWS = [
    "show 16x4 --out a.svg",
    "show 4x3 --out a.html",
    "show 16x4 --out a.html",
    "show catmouse --out a.html",
    "show 1000x1000.grid",
    "show 1000x1000.grid --out a.svg",
    "show 1000x1000.grid --out a.html",
]


def seconds(command: list[str | Path], folder: str, patience: float) -> float:
    def run() -> None:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    return timed(run, patience)[0]


def main(peer: str = sys.executable) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        theirs = seconds([peer, "-c", "import quantecon"], folder, 4)
        ours = seconds([TABMDP, "solve", "4x3"], folder, 2)
        print_row(["Command", "Time", "Share"], header=True)
        print_row(['`python -c "import quantecon"`', duration(theirs), "100%"])
        print_row(["`tabmdp solve 4x3`", duration(ours), f"{ours / theirs:.1%}"])
        print()

        rows = ["gamma = 0.95", *["." * 1000] * 990, *["." * 9 + "+" + "." * 990] * 10]
        Path(folder, "1000x1000.grid").write_text("\n".join(rows))
        print_row(["Command", "Time", "File"], header=True)
        for line in VIEWS:
            took = seconds([TABMDP, *line.split()], folder, 0.5)
            written = Path(folder, line.split()[-1])
            size = f"{written.stat().st_size / 1000:,.0f} kB" if "--out" in line else ""
            print_row([f"`tabmdp {line}`", duration(took), size])


if __name__ == "__main__":
    main(*sys.argv[1:])

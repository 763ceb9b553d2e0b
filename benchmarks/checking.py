"""How long `tabmdp check` takes, against compiling the same folder.

python benchmarks/checking.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import duration, print_row, timed

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from submissions import FAULTS, submission  # noqa: E402

CLASS = 12
PROGRAMS = ("value_iteration", "policy_iteration", "adp", "td", "qlearn")
WITHOUT_EXTENSION = (
    "import sys; sys.modules['_tabmdp'] = None; from tabmdp.cli import main; sys.exit(main())"
)


def make(folder: Path) -> None:
    """As the lab's Makefile would, on one core and without optimisation."""
    sources = sorted(path.name for path in folder.glob("*.c"))
    subprocess.run(["cc", "-g", "-w", "-c", *sources], cwd=folder, check=True)
    for name in PROGRAMS:
        objects = [f"{name}.o", "mdp.o", "utilities.o", "policy_evaluation.o"]
        objects += ["environment.o"] * (not name.endswith("iteration"))
        subprocess.run(["cc", *objects, "-lm", "-o", name], cwd=folder, check=True)


def check(python: list[str], folders: list[Path], status: int) -> None:
    command = [sys.executable, *python, "check", *folders]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if ended.returncode != status:
        raise SystemExit(ended.stdout + ended.stderr)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        right = submission(Path(scratch, "right"))
        single = [fault for fault in FAULTS if fault.style == "book" and not fault.more]
        faults = single[:: len(single) // CLASS][:CLASS]
        wrong = [submission(Path(scratch, str(n)), fault.edit) for n, fault in enumerate(faults)]
        installed, bare = ["-m", "tabmdp"], ["-S", "-c", WITHOUT_EXTENSION]
        cases = {
            "a right folder": (installed, [right], 0),
            "a right folder, without the extension": (bare, [right], 0),
            "a folder with a fault": (installed, wrong[1:2], 1),
            f"{CLASS} folders with a fault each": (installed, wrong, 1),
        }
        compiling = timed(lambda: make(right), seconds=2)[0]
        print_row(["Task", "Time", "Compilations of one folder"], header=True)
        print_row(["compiling a folder's five programs", duration(compiling), 1])
        for name, case in cases.items():
            seconds = timed(lambda case=case: check(*case), seconds=3)[0]
            print_row([f"checking {name}", duration(seconds), f"{seconds / compiling:.1f}"])


if __name__ == "__main__":
    main()

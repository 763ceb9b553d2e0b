"""The C compiler, with AddressSanitizer where it has one, and the harness built once."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from ..pure import ModelError

HARNESS = Path(__file__).with_name("harness")
PARTS = {
    "core": ("supervisor.c", "job.c", "limits.c"),
    "world": ("models.c", "environment.c"),
    "stand_ins": ("stand_ins.c",),
}
COMPILE_SECONDS = 30
# So that a broken file cannot make the compiler fill the memory or the disk. Not every system
# has both limits.
LIMITED = 'ulimit -v 4000000 2>&-; ulimit -f 200000 2>&-; exec "$@"'

SANITIZER = ["-fsanitize=address"]
SECTIONS = ["-ffunction-sections"]  # the linker drops what is unused, and needs nothing for it
# Old objects may not be relocatable, and old sanitizers fail at some random addresses.
LINKING = ["-Wl,-dead_strip"] if sys.platform == "darwin" else ["-Wl,--gc-sections", "-no-pie"]


class Toolchain:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.compiler = _find_compiler()
        self.sanitizer = SANITIZER if self._builds_programs(SANITIZER) is None else []
        if not self.sanitizer and (complaint := self._builds_programs([])) is not None:
            raise ModelError(f"{shlex.join(self.compiler)} cannot build a program: {complaint}")
        self.abandoned = threading.Event()  # once set, running programs are ended
        self._locks = {part: threading.Lock() for part in PARTS}

    def part(self, name: str) -> Path:
        """An object of the harness."""
        source, built = self.scratch / f"{name}.c", self.scratch / f"{name}.o"
        with self._locks[name]:
            if not built.exists():
                source.write_text("".join(f'#include "{HARNESS / file}"\n' for file in PARTS[name]))
                ok, said = self.compile(source, built, ["-std=gnu11", "-w"])
                if not ok:
                    raise ModelError(f"the checker's own C does not compile here:\n{said}")
        return built

    def compile(
        self, source: Path, built: Path, flags: Sequence[str], watched: bool = True
    ) -> tuple[bool, str]:
        """Whether it worked, and what the compiler said."""
        debugging = ["-g1", *self.sanitizer * watched]
        return self._run("-c", "-pipe", *SECTIONS, *debugging, *flags, source, "-o", built)

    def link(self, objects: Sequence[Path], program: Path) -> tuple[bool, str]:
        return self._run(*self.sanitizer, *LINKING, *objects, "-lm", "-o", program)

    def _builds_programs(self, flags: Sequence[str]) -> str | None:
        """None if it does; otherwise why not."""
        source, program = self.scratch / "probe.c", self.scratch / "probe"
        source.write_text("int main(void) { return 0; }\n")
        ok, said = self._run(*flags, *LINKING, source, "-o", program)
        if ok:
            ok, said = self._finish([program], {"ASAN_OPTIONS": "detect_leaks=0"})
        return None if ok else said.strip()

    def _run(self, *arguments: str | Path) -> tuple[bool, str]:
        command = ["/bin/sh", "-c", LIMITED, "sh", *self.compiler, *arguments]
        return self._finish(command, {**os.environ, "LC_ALL": "C", "TMPDIR": str(self.scratch)})

    def _finish(self, command: Sequence[str | Path], variables: dict[str, str]) -> tuple[bool, str]:
        try:
            process = subprocess.Popen(
                command,
                cwd=self.scratch,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                start_new_session=True,
            )
        except OSError as fault:
            return False, f"{fault}; set TMPDIR to a folder in which programs may run"
        with process:
            try:
                said = process.communicate(timeout=COMPILE_SECONDS)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return False, f"error: the compiler was stopped after {COMPILE_SECONDS} s"
        return process.returncode == 0, said


def _find_compiler() -> list[str]:
    wanted = shlex.split(os.environ.get("CC", ""))
    for command in [wanted] if wanted else [["cc"], ["gcc"], ["clang"]]:
        if path := shutil.which(command[0]):
            return [os.path.abspath(path), *command[1:]]
    if wanted:
        raise ModelError(f"CC is {wanted[0]}, but there is no such C compiler")
    raise ModelError("checking C needs a C compiler: install gcc or clang, or set CC")

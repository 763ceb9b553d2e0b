"""Running a built program under limits. harness/supervisor.c and job.c are the other end."""

import re
import signal
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from os import WEXITSTATUS, WIFSIGNALED, WTERMSIG
from pathlib import Path
from select import select
from typing import NamedTuple

from .building import Build
from .specimens import World
from .verdicts import Failure

SECONDS, LAB_SECONDS = 1, 5  # of processor time, for one job on a small world and on a lab's
WAITING_SECONDS = 20  # by the clock, for a program that waits instead of working
MEGABYTES = 512
UNSET_ACTION, UNSET_VALUE = 999_999, 987654.321  # what an output holds before the call

SANITIZER_OPTIONS = (
    "log_path=sanitizer:detect_leaks=0:handle_abort=1:handle_sigill=1:detect_odr_violation=0"
    ":detect_stack_use_after_return=0:allocator_may_return_null=1:verify_asan_link_order=0"
    # Fresh memory is zero in a short lab program, and the course's own code may count on that.
    ":malloc_fill_byte=0:max_malloc_fill_size=1048576:quarantine_size_mb=16"
)
MEMORY_FAULTS = {
    "heap-buffer-overflow": "it went past the end of a block from malloc",
    "stack-buffer-overflow": "it went past the end of a local array",
    "dynamic-stack-buffer-overflow": "it went past the end of a local array",
    "global-buffer-overflow": "it went past the end of a global array",
    "heap-use-after-free": "it used memory after freeing it",
    "attempting": "it freed memory twice, or memory that was not from malloc",
    "stack-overflow": "the stack overflowed",
    "SEGV": "it followed a null or wild pointer",
    "FPE": "it divided an integer by zero",
    "ABRT": "it aborted",
}


class Call(NamedTuple):
    """The arguments of any of the lab's functions; each takes some of them."""

    utilities: Sequence[float] = ()  # zeros by default, and so is the policy
    policy: Sequence[int] = ()
    state: int = 0
    action: int = UNSET_ACTION
    epsilon: float = 0.0
    gamma: float = 0.0


class Returned(NamedTuple):
    value: float
    action: int
    utilities: list[float]
    policy: list[int]


class Outcome(NamedTuple):
    world: World
    log: list[list[str]]
    output: str
    trouble: Failure | None  # a crash, a hang or an exit, which may have come after the answers

    def entries(self, word: str) -> list[list[float]]:
        return [list(map(float, numbers)) for first, *numbers in self.log if first == word]

    def answers(self) -> list[Returned]:
        states = self.world.mdp.num_states
        return [
            Returned(value, int(action), rest[:states], list(map(int, rest[states:])))
            for value, action, *rest in self.entries("answer")
        ]


class Program:
    def __init__(self, build: Build, supervisor: "subprocess.Popen[bytes]") -> None:
        self.build, self.supervisor, self.place = build, supervisor, build.place

    def call(self, world: World, calls: Sequence[Call]) -> Outcome:
        """Calls the subject. If there is no trouble, there is an answer to each call."""
        zeros = [0] * world.mdp.num_states
        words: list[object] = ["calls", len(calls)]
        for call in calls:
            words += [call.state, call.action, UNSET_VALUE, call.epsilon, call.gamma]
            words += [*(call.utilities or zeros), *(call.policy or zeros)]
        outcome = self._run(world, words, "")
        is_complete = sum(entry[0] == "answer" for entry in outcome.log) == len(calls)
        return outcome._replace(trouble=None) if is_complete else outcome

    def main(self, world: World, argv: Sequence[str], stdin: str, seed: int, most: int) -> Outcome:
        """Runs an agent's main, in an environment that stops after `most` percepts."""
        return self._run(world, ["main", len(argv), *argv, seed, most], stdin)

    def _run(self, world: World, words: Sequence[object], stdin: str) -> Outcome:
        seconds = LAB_SECONDS if world.is_labs else SECONDS
        for name in "log", "output", "messages", "out-of-time", "out-of-memory", "job", "input":
            (self.place / name).unlink(missing_ok=True)
        if not (model := self.place / f"{world.name}.mdp").exists():
            model.write_text(world.text)
        (self.place / "input").write_text(stdin)
        (self.place / "job").write_text(
            " ".join(map(str, [seconds, MEGABYTES, model.name, *words]))
        )

        status = self._supervised_status()
        log = [line.split() for line in self._read("log").split("\n")[:-1] if line]
        if status == 0 and log[-1:] == [["ran"]]:
            return Outcome(world, log, self._read("output"), None)
        trouble = self._trouble(status, log, seconds)
        trouble.world = world
        said = (line for line in self._read("messages").splitlines() if "Sanitizer:" not in line)
        trouble.messages = [line[:200] for line in said][-3:]
        return Outcome(world, log, self._read("output"), trouble)

    def _supervised_status(self) -> int:
        """Has the supervisor run the job."""
        requests, replies = self.supervisor.stdin, self.supervisor.stdout
        assert requests and replies
        with suppress(BrokenPipeError):
            requests.write(b"\n")
        while not self.build.tools.abandoned.is_set():
            if select([replies], [], [], 0.05)[0]:
                reply = replies.readline().strip()
                return int(reply) if reply.isdigit() else signal.SIGABRT
        raise CancelledError

    def _trouble(self, status: int, log: Sequence[Sequence[str]], seconds: int) -> Failure:
        """Why the job ended."""
        report = ""
        for path in self.place.glob("sanitizer.*"):
            report += self._read(path.name)
            path.unlink()
        where = self.build.place_in(report)
        killer = WTERMSIG(status) if WIFSIGNALED(status) else None
        if (self.place / "out-of-memory").exists():
            return Failure("out of memory", f"it took more than {MEGABYTES} MB", where)
        if (self.place / "out-of-time").exists() or killer == signal.SIGXCPU:
            return Failure("hang", f"it was still running after {seconds} s", where)
        if killer == signal.SIGKILL:
            return Failure("hang", "it had not finished when its time ran out")
        if log and log[-1][0] == "misuse":
            return Failure("crash", f"it asked a stand-in about {' '.join(log[-1][1:])}", where)
        if found := re.search(r"ERROR: AddressSanitizer: ([\w-]+)", report):
            return Failure("crash", MEMORY_FAULTS.get(found[1], found[1]), where)
        if killer:
            return Failure("crash", f"it was stopped by a signal: {signal.strsignal(killer)}")
        return Failure("crash", f"it ended the program early, with status {WEXITSTATUS(status)}")

    def _read(self, name: str) -> str:
        path = self.place / name
        return path.read_text("utf-8", errors="replace") if path.is_file() else ""


@contextmanager
def started(build: Build, program: Path) -> Iterator[Program]:
    """On leaving, the supervisor's input ends, and it ends with all that it started."""
    with subprocess.Popen(
        [program, str(WAITING_SECONDS)],
        cwd=build.place,
        env={"ASAN_OPTIONS": SANITIZER_OPTIONS, "PATH": "/usr/bin:/bin"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as supervisor:
        yield Program(build, supervisor)

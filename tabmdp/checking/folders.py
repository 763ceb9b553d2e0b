"""Checking folders: every function alone, as many at once as there are cores."""

import os
import re
import tempfile
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..pure import ModelError
from .agents import check_agent
from .building import Build
from .lookahead import check_calc_eu, check_calc_meu
from .policies import check_policy_iteration
from .running import Program, started
from .specimens import all_worlds
from .submission import AGENTS, SUBJECTS, Submission
from .sweeps import check_policy_evaluation, check_value_iteration
from .toolchain import PARTS, Toolchain
from .verdicts import Failure, Missing, Verdict

# Each raises Failure, or returns: perhaps a remark.
TESTS: dict[str, Callable[[Program], str | None]] = {
    "calc_eu": check_calc_eu,
    "calc_meu": check_calc_meu,
    "policy_evaluation": check_policy_evaluation,
    "value_iteration": check_value_iteration,
    "policy_iteration": check_policy_iteration,
    **dict.fromkeys(AGENTS, check_agent),
}
BLOCK_CALL = re.compile(r"\bmem(?:cpy|move|set)\s*\([^;]*;")


def check_folders(folders: Sequence[Path]) -> Generator[dict[str, Verdict], None, None]:
    """For each folder in turn, the verdict on each of the lab's functions."""
    if os.name != "posix":
        raise ModelError("checking C needs Linux or macOS; on Windows, use WSL")
    submissions = [Submission(folder) for folder in folders]
    with tempfile.TemporaryDirectory(prefix="tabmdp-", ignore_cleanup_errors=True) as scratch:
        tools = Toolchain(Path(scratch).resolve())
        # While one thread judges in Python, the others can keep the cores compiling.
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8) + 1)
        try:
            for part in PARTS:
                pool.submit(tools.part, part)
            all_worlds()  # built once, before the threads ask for them
            futures = [
                {subject: pool.submit(_check, tools, submission, subject) for subject in SUBJECTS}
                for submission in submissions
            ]
            for pending in futures:
                yield {subject: future.result() for subject, future in pending.items()}
        finally:
            tools.abandoned.set()
            pool.shutdown(cancel_futures=True)


def _check(tools: Toolchain, submission: Submission, subject: str) -> Verdict:
    file = None
    with tempfile.TemporaryDirectory(dir=tools.scratch, ignore_cleanup_errors=True) as place:
        try:
            file = submission.name_of(submission.home_of(subject).path)
            return Verdict("pass", file, _test(Build(tools, submission, subject, Path(place))))
        except Missing as absence:
            return Verdict("missing", file, str(absence))
        except Failure as failure:
            return Verdict("fail", file, failure=failure.with_traceback(None))


def _test(build: Build) -> str | None:
    program = build.with_stand_ins()
    try:
        return _run(build, program)
    except Failure as failure:
        if build.is_stub and failure.kind == "wrong answer":
            raise Missing(f"{build.function} is only a stub") from None
        if _passes_with_own_callees(build):
            return "it is right with this folder's functions, but not with the lab's contracts"
        failure.hints += _suspect_lines(build)
        failure.messages += build.warnings()[:5]
        raise


def _run(build: Build, program: Path) -> str | None:
    with started(build, program) as running:
        return TESTS[build.subject](running)


def _passes_with_own_callees(build: Build) -> bool:
    """A caller may lean on a habit of its callee. If that habit is a fault, it is the callee's."""
    try:
        if program := build.with_own_callees():
            _run(build, program)
    except (Failure, Missing):
        return False
    return program is not None


def _suspect_lines(build: Build) -> list[str]:
    code = build.source.code
    lines = (
        1 + code.count("\n", 0, found.start())
        for found in BLOCK_CALL.finditer(code)
        if not re.search(r"(?i)size|byte|\*", found[0].rpartition(",")[2])
    )
    return [
        f"line {line} has no sizeof, but memcpy and memset count bytes, not elements"
        for line in lines
    ]

"""Checking submissions: every function alone, and then with the others, on all the cores."""

import os
import tempfile
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .building import Build
from .confinement import landlock
from .examining import examine, first_failure
from .programs import check_planner
from .running import Program, started
from .specimens import all_worlds, lab_worlds
from .submission import AGENTS, STAND_INS, SUBJECTS, Submission
from .toolchain import PARTS, Toolchain
from .verdicts import Failure, Missing, Verdict

AHEAD = 4  # submissions that are being checked at once


class Findings(NamedTuple):
    alone: Verdict
    together: Failure | None = None  # on the lab's worlds, with these functions of the student's:
    callees: Sequence[str] = ()


def check_folders(
    handed_in: Sequence[Path], required: Sequence[str] = (), is_confined: bool = True
) -> Generator[dict[str, Verdict], None, None]:
    """For each folder or archive in turn, the verdict on each required function, or else on all."""
    subjects = [s for s in SUBJECTS if s in required or s in STAND_INS or not required]
    with tempfile.TemporaryDirectory(prefix="tabmdp-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        tools = Toolchain(scratch, is_confined and landlock() > 0)
        # While one thread judges in Python, the others can keep the cores compiling.
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8) + 1)
        try:
            for part in PARTS:
                pool.submit(tools.part, part)
            all_worlds()  # built once, before the threads ask for them
            pending: deque[dict[str, Future[Findings]]] = deque()
            for number, path in enumerate(handed_in, 1):
                submission = Submission(path, scratch / str(number))
                pending.append({s: pool.submit(_check, tools, submission, s) for s in subjects})
                while len(pending) > (AHEAD if number < len(handed_in) else 0):
                    found = {s: future.result() for s, future in pending.popleft().items()}
                    yield _verdicts(found, required)
        finally:
            tools.abandoned.set()
            pool.shutdown(cancel_futures=True)


def _verdicts(found: Mapping[str, Findings], required: Sequence[str]) -> dict[str, Verdict]:
    """A program that fails through a function that has failed already is not failed again."""
    verdicts: dict[str, Verdict] = {}
    for subject, (verdict, together, callees) in found.items():
        _, file, remarks, alone = verdict
        culprits = [c for c in callees if (f := verdicts[c].failure) and f.scope == "lab"]
        if together and culprits:
            remark = f"with this folder's faulty {' and '.join(culprits)}, it fails: "
            verdict = verdict._replace(remarks=[*remarks, remark + together.headline])
        elif together:
            company = f"with this folder's {', '.join(callees)}" if callees else "through its main"
            together.steps.append(f"alone it is right on this world; it fails {company}")
            also = [f"it also fails on an edge case: {alone.headline}"] if alone else []
            verdict = Verdict("fail", file, [*remarks, *also], together)
        elif verdict.verdict == "missing" and subject in required:
            verdict = Verdict("fail", file, failure=Failure("missing", remarks[0]))
        verdicts[subject] = verdict
    return {s: verdict for s, verdict in verdicts.items() if s in required or not required}


def _check(tools: Toolchain, submission: Submission, subject: str) -> Findings:
    file, remarks = None, list[str]()
    with tempfile.TemporaryDirectory(dir=submission.place, ignore_cleanup_errors=True) as place:
        try:
            home, *rivals = submission.homes_of(subject)
            file = submission.name_of(home.path)
            remarks += [f"{file} was tested, not {submission.name_of(r.path)}" for r in rivals]
            if (definition := submission.definition(home, subject)) and definition.is_stub:
                raise Missing(f"in {file} it is only a stub, as in the course's starter")
            build = Build(tools, submission, subject, home, Path(place))
            failure, together = _test(build, remarks)
            verdict = Verdict("fail" if failure else "pass", file, remarks, failure)
            return Findings(verdict, together, list(build.callees))
        except Missing as absence:
            return Findings(Verdict("missing", file, [str(absence)]))
        except Failure as fault:
            return Findings(Verdict("fail", file, remarks, fault.with_traceback(None)))
        except (ValueError, IndexError):  # the log is written from within the student's process
            damage = Failure("crash", "it overwrote the checker's records")
            return Findings(Verdict("fail", file, remarks, damage))


def _test(build: Build, remarks: list[str]) -> tuple[Failure | None, Failure | None]:
    """How it fails alone; and, if it is right on the lab's worlds, how it fails in company."""
    together = None
    with started(build, build.with_stand_ins(remarks)) as program:
        alone = examine(program)
        if not build.callees and (not alone or alone.scope == "edge"):
            together = _run_main(program)
        remarks += program.remarks
    # A callee that does not build has a verdict of its own.
    with suppress(Failure, Missing):
        if build.callees:
            with started(build, build.with_own_callees()) as program:
                if alone and not (own := examine(program)):
                    # A caller may lean on a habit of its callee. If that is a fault, it is the callee's.
                    alone = None
                    remarks.append("it is right with this folder's functions, but not the lab's")
                elif alone and build.is_swapped("policy_evaluation"):
                    alone = own  # the stand-in misread its arguments
                if not alone or alone.scope == "edge":
                    worlds = lab_worlds()[: None if build.subject in AGENTS else 1]
                    together = _run_main(program) or first_failure(program, worlds)
                remarks += [remark for remark in program.remarks if "main" in remark]
    if failure := alone or together:
        failure.messages += build.warnings(all_of_them=True)
        failure.hints = build.certain_faults(failure.kind == "crash") or failure.hints
    else:
        remarks += build.warnings(all_of_them=False)
    return alone, together


def _run_main(program: Program) -> Failure | None:
    """An agent's is run in every test."""
    worlds = lab_worlds() if program.build.has_main and program.subject not in AGENTS else []
    return next(filter(None, (check_planner(program, world) for world in worlds)), None)

"""Checking submissions: every function alone, and then with the others, on all the cores."""

import os
import tempfile
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from .agents import check_agent
from .building import SERIOUS, TELLING, Build
from .c_source import is_stub
from .confinement import landlock
from .examining import TESTS, examine, first_failure
from .programs import check_planner
from .running import started
from .specimens import lab_worlds
from .submission import AGENTS, STAND_INS, SUBJECTS, Submission
from .toolchain import PARTS, Toolchain
from .verdicts import Failure, Missing, Verdict

# The verdict alone; how it fails on the lab's worlds in company; and the functions in that company.
Findings = tuple[Verdict, Failure | None, Sequence[str]]


def check_folders(
    handed_in: Sequence[Path], required: Sequence[str] = (), is_confined: bool = True
) -> Generator[dict[str, Verdict], None, None]:
    """For each folder or archive in turn, the verdict on each required function, or else on all."""
    subjects = [s for s in SUBJECTS if s in required or s in STAND_INS or not required]
    with tempfile.TemporaryDirectory(prefix="tabmdp-", ignore_cleanup_errors=True) as scratch:
        tools = Toolchain(top := Path(scratch).resolve(), is_confined and landlock() > 0)
        # While one thread judges in Python, the others can keep the cores compiling.
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8) + 1)
        try:
            pool.map(tools.part, PARTS)
            lab_worlds()  # built once, before the threads ask for them
            copies = (Submission(path, top / str(n)) for n, path in enumerate(handed_in))
            for jobs in [{s: pool.submit(_check, tools, c, s) for s in subjects} for c in copies]:
                yield _verdicts({subject: job.result() for subject, job in jobs.items()}, required)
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
            remark = f"with this folder's faulty {' and '.join(culprits)}, it fails: {together}"
            verdict = verdict._replace(remarks=[*remarks, remark])
        elif together:
            company = f"with this folder's {', '.join(callees)}" if callees else "through its main"
            together.steps.append(f"alone it is right on this world; it fails {company}")
            also = [f"it also fails on an edge case: {alone}"] if alone else []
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
            file = submission.name_of(home)
            remarks += [f"{file} was tested, not {submission.name_of(r)}" for r in rivals]
            if is_stub(submission.definition(home, subject)):
                raise Missing(f"in {file} it is only a stub, as in the course's starter")
            build = Build(tools, submission, subject, Path(place))
            alone, together = _test(build, remarks)
            verdict = Verdict("fail" if alone else "pass", file, remarks, alone)
            return verdict, together, list(build.callees)
        except Missing as absence:
            return Verdict("missing", file, [str(absence)]), None, ()
        except Failure as fault:
            return Verdict("fail", file, remarks, fault.with_traceback(None)), None, ()


def _test(build: Build, remarks: list[str]) -> tuple[Failure | None, Failure | None]:
    """How it fails alone; and, if it is right on the lab's worlds, how it fails in company."""
    together, test = None, TESTS.get(build.subject, check_agent)
    with started(build, build.with_stand_ins(remarks), remarks) as program:
        alone = examine(program, test)
        if not build.callees and (not alone or alone.scope == "edge"):
            together = check_planner(program)
    if build.callees:  # one that does not build has a verdict of its own
        with suppress(Failure, Missing), started(build, build.with_own_callees(), []) as program:
            # A caller may lean on a habit of its callee. If that is a fault, it is the callee's.
            is_swapped = build.is_swapped("policy_evaluation")  # which the stand-in misreads
            if alone and alone.world and (is_swapped or not test(program, alone.world)):
                alone = own if not (own := examine(program, test)) or is_swapped else alone
                if not own:
                    remarks.append("it is right with this folder's functions, not the lab's")
            if not alone or alone.scope == "edge":
                worlds = lab_worlds()[: None if build.subject in AGENTS else 1]
                together = check_planner(program) or first_failure(program, test, worlds)
            remarks += [remark for remark in program.remarks if remark.startswith("main")]
    if failure := together or alone:
        failure.messages += build.warnings(TELLING)
        failure.hints = (build.certain_faults() if failure is alone else []) or failure.hints
    remarks += [] if failure else build.warnings(SERIOUS)
    return alone, together

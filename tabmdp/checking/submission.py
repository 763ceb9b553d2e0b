"""A copy of what a student handed in: which file holds which of the lab's functions."""

import os
import re
import threading
from contextlib import suppress
from itertools import chain
from pathlib import Path

from .c_source import INCLUDE, Function, Source
from .unpacking import ARCHIVE, unpack
from .verdicts import Missing

AGENTS = ("adp", "td", "qlearn")
STAND_INS = ("calc_eu", "calc_meu", "policy_evaluation")
PLANNERS = ("value_iteration", "policy_iteration")
SUBJECTS = STAND_INS + PLANNERS + AGENTS
CALLEES = {"calc_meu": STAND_INS[:1], "policy_evaluation": STAND_INS[:1], "adp": STAND_INS[::2]}
CALLEES |= {"value_iteration": STAND_INS[:2], "policy_iteration": STAND_INS}
AGENT_FILES = {"adp": "adp", "td": r"(?<![a-z])td|td(?![a-z])", "qlearn": r"q[-_ ]?learn"}
KIT = Path(__file__).resolve().with_name("kit")
DRAFTS = re.compile(r"(?<![a-z])(back-?up|bak|old|draft|orig|original|copy|trash)s?(?![a-z])", re.I)
# A header outside the file's own folder is sought by its name alone, among those handed in.
FAR_INCLUDE = re.compile(rb'(#\s*include\s*")(?:\.\./|/|~)(?:[^"\n]*/)?')


def function_of(subject: str) -> str:
    return "rl_agent_action" if subject in AGENTS else subject


def file_of(subject: str) -> str:
    return "utilities.c" if subject.startswith("calc_") else f"{subject}.c"


class Submission:
    def __init__(self, handed_in: Path, place: Path) -> None:
        self.place, self.folder = place, place / "files"
        self.faults = unpack(handed_in, self.folder)
        files = sorted(filter(Path.is_file, self.folder.rglob("*")))
        self.files = {path: Source(path) for path in [*files, *KIT.glob("*.h")]}
        for path in (path for path in files if path.suffix != ".o"):
            path.write_bytes(FAR_INCLUDE.sub(rb"\1", path.read_bytes()))
        self.sources = [s for path, s in self.files.items() if path.suffix.lower() == ".c"]
        self.helpers: dict[Source, Path] = {}  # each is compiled once, under the lock
        self.lock = threading.Lock()

    def name_of(self, source: Source) -> str:
        return os.path.relpath(source.path, self.folder)

    def homes_of(self, subject: str, near: Source | None = None) -> list[Source]:
        """The file to test, and then any that has as good a claim but another definition."""

        def rank(source: Source) -> tuple[bool | int, ...]:
            name, found = self.name_of(source), self.definition(source, subject)
            return (
                bool(DRAFTS.search(os.path.dirname(name))),
                found.is_stub if found else function_of(subject) not in source.code,
                near is not None and source.path.parent != near.path.parent,
                source.path.name != file_of(subject),
                bool(ARCHIVE.search(name.partition("/")[0])),
                len(source.path.parts),
            )

        def essence(source: Source) -> str:
            return "".join((self.definition(source, subject) or Function(source.code)).body.split())

        # Of equals, the last by name: hw11 follows hw10, and final follows early.
        fitting = sorted((s for s in self.sources[::-1] if self._fits(s, subject)), key=rank)
        if not fitting:
            raise Missing("; ".join([f"there is no {file_of(subject)}", *self.faults]))
        best = rank(fitting[0])
        if best[0] and not all(rank(source)[0] for source in self.sources):
            raise Missing(f"{self.name_of(fitting[0])} seems a draft; to test it, give its folder")
        rivals = {essence(s): s for s in fitting[::-1] if rank(s) == best and not best[1]}
        homes = [fitting[0], *(s for s in rivals.values() if s is not fitting[0])]
        if len({home.path.parent for home in homes}) > 2:
            names = ", ".join(self.name_of(home) for home in homes[:3])
            raise Missing(f"{names} differ; give their folders one by one")
        return homes

    def definition(self, source: Source, subject: str) -> Function | None:
        name = function_of(subject)
        return next((s.functions[name] for s in self.unit(source) if name in s.functions), None)

    def header_folders(self, source: Source) -> list[Path]:
        return list(dict.fromkeys(path.parent for path in [source.path, *self.files]))

    def unit(self, source: Source) -> list[Source]:
        """The source, and the folder's files that it includes, directly or not."""
        unit = [source]
        for member in unit:
            for name in INCLUDE.findall(member.text):
                folders = [member.path.parent, *self.header_folders(source)]
                found = (self.files.get(Path(os.path.normpath(top / name))) for top in folders)
                if (included := next(filter(None, found), source)) not in unit:
                    unit.append(included)
        return unit

    def callees(self, subject: str, user: Source) -> dict[str, Source]:
        """What it leans on, where the student wrote that. A file with a stub is left out."""
        found = {}
        for name in CALLEES.get(subject, ()):
            with suppress(Missing):
                defined = (home := self.homes_of(name, near=user)[0]).functions
                stubs = [n for n in STAND_INS if n in defined and defined[n].is_stub]
                if name in defined and not stubs:
                    found[name] = home
        return found if subject != "adp" or "policy_evaluation" in found else {}

    def provider(self, symbol: str, user: Source) -> Source | Path | None:
        """The likeliest file to define it; or an object with a header, which is the course's."""
        headers = {member.path.stem for member in self.unit(user)}
        own = [s for s in self.sources if s is not user and symbol in s.exports]
        own.sort(key=lambda s: (s.path.stem not in headers, s.path.parent != user.path.parent))
        objects = (p for p in self.files if p.suffix == ".o" and p.stem in headers)
        supplied = (p for p in objects if p.with_suffix(".c") not in self.files)
        return next(chain(own, (p for p in supplied if symbol.encode() in p.read_bytes())), None)

    def _fits(self, source: Source, subject: str) -> bool:
        name = source.path.name.lower()
        if name == file_of(subject):  # even if it is too broken to be read
            return True
        is_named = subject not in AGENTS or re.search(AGENT_FILES[subject], name)
        return bool(is_named) and function_of(subject) in source.functions

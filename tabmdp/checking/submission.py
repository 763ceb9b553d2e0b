"""A student's folder: which file holds which of the lab's functions."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from .c_source import Function, Source
from .verdicts import Missing

AGENTS = ("adp", "td", "qlearn")
SUBJECTS = (
    "calc_eu",
    "calc_meu",
    "policy_evaluation",
    "value_iteration",
    "policy_iteration",
    *AGENTS,
)
AGENT_FILES = {"adp": "adp", "td": r"(?<![a-z])td|td(?![a-z])", "qlearn": r"q[-_ ]?learn"}
KIT = Path(__file__).with_name("kit")

DEEPEST = 3  # levels of folders
MOST_FOLDERS = 200
LARGEST_SOURCE = 2**20  # bytes; a lab file has a few thousand


def function_of(subject: str) -> str:
    return "rl_agent_action" if subject in AGENTS else subject


def file_of(subject: str) -> str:
    return "utilities.c" if subject.startswith("calc_") else f"{subject}.c"


class Submission:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.files = list(_files(self.folder))  # the shallowest first
        self._sources: dict[Path, Source] = {}
        self.sources = [self.source(path) for path in self.files if path.suffix.lower() == ".c"]

        # Beside lab files, a subfolder holds drafts. Alone, it is what an archive unpacked into.
        found = [source for source in self.sources if any(self._fits(source, s) for s in SUBJECTS)]
        self.lab_files = [s for s in found if len(s.path.parts) == len(found[0].path.parts)]

    def source(self, path: Path) -> Source:
        return self._sources.setdefault(path, Source(path))

    def name_of(self, path: Path) -> str:
        return os.path.relpath(path, self.folder)

    def home_of(self, subject: str) -> Source:
        """The file to test: one that defines it, and among those the one with the lab's name."""

        def rank(source: Source) -> tuple[bool, bool]:
            return not self._is_written(source, subject), source.path.name != file_of(subject)

        fitting = sorted((s for s in self.lab_files if self._fits(s, subject)), key=rank)
        if not fitting:
            deeper = [self.name_of(s.path) for s in self.sources if self._fits(s, subject)]
            advice = f"; to test {deeper[0]}, give its folder" if deeper else ""
            raise Missing(f"there is no {file_of(subject)}{advice}")
        home = fitting[0]
        twins = [s for s in fitting if (s.path.name, rank(s)) == (home.path.name, rank(home))]
        if any(twin.text != home.text for twin in twins):
            names = " and ".join(self.name_of(twin.path) for twin in twins[:2])
            raise Missing(f"{names} differ; give their folders one by one")
        return home

    def definition(self, source: Source, subject: str) -> Function | None:
        name = function_of(subject)
        return next((s.functions[name] for s in self.unit(source) if name in s.functions), None)

    def header_folders(self, source: Source) -> list[Path]:
        headers = [path.parent for path in self.files if path.suffix.lower() == ".h"]
        return list(dict.fromkeys([source.path.parent, *headers, KIT]))

    def unit(self, source: Source) -> list[Source]:
        """The source, and the folder's files that it includes, directly or not."""
        unit = [source]
        for member in unit:
            for name in member.includes:
                places = (f / name for f in [member.path.parent, *self.header_folders(source)])
                path = next(filter(_is_small_file, places), None)
                if path and (included := self.source(path.resolve())) not in unit:
                    unit.append(included)
        return unit

    def providers(self, symbol: str, user: Source) -> list[Source]:
        """The files that define a symbol which `user` lacks, the likeliest first."""
        headers = {member.path.stem for member in self.unit(user)}
        own = [s for s in self.sources if s is not user and symbol in s.exports]
        own.sort(key=lambda s: (s.path.stem not in headers, s.path.parent != user.path.parent))
        spare = self.source(KIT / "mdp.c")
        return [*own, spare] if symbol in spare.exports else own

    def _fits(self, source: Source, subject: str) -> bool:
        name = source.path.name.lower()
        if name == file_of(subject):  # even if it is too broken to be read
            return True
        is_named = subject not in AGENTS or re.search(AGENT_FILES[subject], name)
        return bool(is_named) and function_of(subject) in source.functions

    def _is_written(self, source: Source, subject: str) -> bool:
        definition = self.definition(source, subject)
        return not definition.is_stub if definition else function_of(subject) in source.code


def _files(top: Path) -> Iterator[Path]:
    """Sources, headers and objects, but not what editors and archivers leave behind."""
    folders = [top]
    for folder in folders:
        for path in sorted(folder.iterdir()) if os.access(folder, os.R_OK) else ():
            if path.name.startswith((".", "#", "__MACOSX")):
                continue
            if path.suffix.lower() in (".c", ".h", ".o") and _is_small_file(path):
                yield path
            elif os.path.isdir(path) and not path.is_symlink() and len(folders) < MOST_FOLDERS:
                depth = len(path.parts) - len(top.parts)
                if depth <= DEEPEST:
                    folders.append(path)


def _is_small_file(path: Path) -> bool:
    is_readable = os.path.isfile(path) and os.access(path, os.R_OK)
    return is_readable and path.stat().st_size <= LARGEST_SOURCE

"""From a student's file to a program that tests one function of it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .c_source import Source
from .submission import AGENTS, KIT, STAND_INS, SUBJECTS, Submission, function_of
from .toolchain import HARNESS, Toolchain
from .verdicts import Failure, Missing

COURSE_FILES = ("mdp.c", "environment.c")

# How the harness calls each function; $x is the field t_x of its `struct tabmdp_call`.
CALLS = {
    "calc_eu": "$value = calc_eu($model, $state, $utilities, $action)",
    "calc_meu": "calc_meu($model, $state, $utilities, &$value, (void *)&$action)",
    "policy_evaluation": "policy_evaluation((void *)$policy, $model, $epsilon, $gamma, $utilities)",
    "value_iteration": "value_iteration($model, $epsilon, $gamma, $utilities)",
    "policy_iteration": "policy_iteration($model, $epsilon, $gamma, (void *)$policy)",
    "rl_agent_action": "$action = rl_agent_action($state, $value)",
}

# Tried in turn. In the first, <math.h> does not declare a function `gamma`, the handout's global.
# The others supply the headers that some years' mdp.h forgets.
FORGOTTEN = ["-includestdio.h", "-includestdbool.h"]
DIALECTS = (
    ["-std=gnu11", "-D_XOPEN_SOURCE=700"],
    ["-std=gnu11", "-D_XOPEN_SOURCE=700", *FORGOTTEN, "-includestdlib.h"],
    *([f"-std={name}", *more] for name in ("gnu11", "c99") for more in (FORGOTTEN[:1], FORGOTTEN)),
    ["-std=gnu89", *FORGOTTEN[:1]],
)
# What old compilers allowed, and new ones refuse by default.
LENIENCE = [
    "-fcommon",
    "-fgnu89-inline",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=return-type",
    "-Wno-implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-return-mismatch",
]
WARNINGS = ["-Wall", "-Wextra", "-Wfloat-conversion"]
SERIOUS = (
    "uninitialized|absolute-value|implicit-function-declaration|sizeof.*|return-type|empty-body"
    "|int-conversion|incompatible-pointer-types|misleading-indentation|unused-value"
)
TELLING = SERIOUS + "|.*uninitialized|float-conversion|parentheses|type-limits"
WRONG_POINTER = re.compile(
    r"^(.*:\d+):\d+: warning: passing argument \d+ of '(calc_m?eu)' from incompatible.*\n"
    r"(?:(?!.*warning:).*\n)*?.*expected '((?:const )?double \*)' but argument is of type '(.*?)'",
    re.M,
)
UNDEFINED = re.compile(r"undefined reference to .(\w+)|undefined symbol: (\w+)|\"_(\w+)\", ref")
NO_HEADER = re.compile(r"fatal error: '?([^':]+\.h)(?:: No such file|' file not found)")


class Build:
    """One subject, compiled. Raises `Failure` if it does not compile, or `Missing`."""

    def __init__(
        self, tools: Toolchain, submission: Submission, subject: str, source: Source, place: Path
    ) -> None:
        self.tools, self.submission, self.subject, self.place = tools, submission, subject, place
        self.function, self.source, self.unit = (
            function_of(subject),
            source,
            submission.unit(source),
        )
        self.flags, self.said = list[str](), ""  # of the subject's compilation

        code = "".join(member.code for member in self.unit if member.path.suffix != ".h")
        if self.function not in code:
            self._compile(source, [])  # an unclosed comment is an error, not an absence
            raise self._undefined()
        has_main = any("main" in member.functions for member in self.unit)
        if subject in AGENTS and not re.search(r"\bmain\b", code):
            raise Missing(f"{source.path.name} has no main to set the agent up")
        self.has_main = subject in AGENTS or (has_main and source.path.name == f"{subject}.c")
        self.has_main &= subject not in STAND_INS
        self.callees = self._callees()
        self.object = self._compile(source, self._replaced(), is_subject=True)

    def with_stand_ins(self, remarks: list[str]) -> Path:
        try:
            return self._link([self.tools.part("stand_ins"), self.object])
        except (Failure, Missing) as fault:
            if self.subject in AGENTS or not self.has_main:
                raise
            self.has_main = False
            self.object = self._compile(self.source, self._replaced(), is_subject=True)
            program = self.with_stand_ins(remarks)
            remarks.append(f"its main was not run: {getattr(fault, 'summary', fault)}")
            return program

    def with_own_callees(self) -> Path:
        """The program in which the folder's functions call each other."""
        others = dict.fromkeys(home for home in self.callees.values() if home not in self.unit)
        objects = [built for home in others if isinstance(built := self._helper(home), Path)]
        return self._link([self.object, *objects, self.tools.part("stand_ins")])

    def is_swapped(self, function: str) -> bool:
        """Whether all the folder agrees to put gamma before epsilon."""
        unit = {*self.unit, self.callees.get(function, self.source)}
        orders = [text for member in unit for text in member.argument_lists(function)]
        return len(orders) > 1 and all(re.search("gamma.*eps", text, re.S) for text in orders)

    def warnings(self, all_of_them: bool) -> list[str]:
        """Those that are serious, or all that often explain a failure, which takes an optimiser."""
        said = self.said
        if all_of_them:
            wrapper, flags = self.object.with_suffix(".c"), [*self.flags, "-O1"]
            said = self.tools.compile(wrapper, self.place / "optimised.o", flags, watched=False)[1]
        others = "|".join(["tabmdp_main", "process_args", *SUBJECTS])
        own = (
            p for p in re.split("(?=In function ')", said) if not re.match(f".{{13}}({others})'", p)
        )
        pattern = rf"\.c:\d+:(?!.*'bzero').*\[-W({TELLING if all_of_them else SERIOUS})\]"
        return self._lines("".join(own), re.compile(pattern))[:5]

    def certain_faults(self, has_crashed: bool) -> list[str]:
        """What is wrong in the subject whatever else is, and spoils all other evidence."""
        pointers = [
            f"{self.in_own_words(place)}: {given} is passed to {function} for {wanted}"
            for place, function, wanted, given in WRONG_POINTER.findall(self.said)
        ]
        code = self.source.code
        counts = "|".join([r"\S*numStates", *re.findall(r"(\w+)\s*=\s*\S*numStates\s*[;,]", code)])
        copies = re.finditer(rf"\bmem(?:cpy|move)\s*\([^;]*,\s*(?:{counts})\s*\)\s*;", code)
        lines = [1 + code.count("\n", 0, found.start()) for found in copies if "*" not in found[0]]
        short = [f"line {n} has no sizeof, but memcpy counts bytes, not elements" for n in lines]
        return pointers or short * (not has_crashed)

    def in_own_words(self, text: str) -> str:
        """A tool's message, with the student's names for things."""
        text = text.replace("tabmdp_subject", self.function).replace("tabmdp_main", "main")
        return text.replace(f"{self.submission.folder}/", "")

    def place_in(self, text: str) -> str | None:
        """The first line of the student's that a tool's message names."""
        found = re.search(re.escape(f"{self.submission.folder}/") + r"([^\n:]+:\d+)", text)
        return found[1] if found else None

    def _callees(self) -> dict[str, Source]:
        """The lab's functions that it leans on, directly or not, where the student wrote them."""
        found: dict[str, Source] = {}
        definition = self.submission.definition(self.source, self.subject)
        bodies = [definition.body if definition else self.source.code]
        bodies += [f.body for m in self.unit for n, f in m.functions.items() if n not in SUBJECTS]
        for name in STAND_INS[: SUBJECTS.index(self.subject)][::-1]:
            if any(name in body for body in bodies) and (home := self._written_home(name)):
                found = {name: home} | found
                bodies += [f.body for f in home.functions.values()]
        # A file comes whole, so a stub in it would take the place of a stand-in.
        stubs = {
            h
            for h in found.values()
            for n, f in h.functions.items()
            if n in STAND_INS and f.is_stub
        }
        return {name: home for name, home in found.items() if home not in stubs}

    def _written_home(self, name: str) -> Source | None:
        try:
            home = self.submission.homes_of(name, near=self.source)[0]
        except Missing:
            return None
        definition = self.submission.definition(home, name)
        return home if definition and not definition.is_stub else None

    def _replaced(self) -> list[str]:
        """What the subject's own file defines, but a stand-in or the harness must override."""
        tested = [name for name in STAND_INS if self._written_home(name) in [None, *self.unit]]
        course = [n for s in self.unit if s.path.name in COURSE_FILES for n in s.exports]
        exports = {name for member in self.unit for name in member.exports}
        return [name for name in tested + course if name in exports and name != self.function]

    def _compile(self, source: Source, weak: Iterable[str], is_subject: bool = False) -> Path:
        """Compiles a wrapper that includes the student's file as it is."""
        lines = [f"#pragma weak {name}" for name in weak if name != "main"]
        place = self.place if is_subject else self.submission.place / "helpers"
        name = "subject" if is_subject else f"{self.subject}_{len(self.submission.helpers)}"
        if is_subject:  # under another name, so that no stand-in can be taken for it
            lines += ["#define main tabmdp_main", f"#define {self.function} tabmdp_subject"]
        else:
            lines.append(f"#define main tabmdp_main_{name}")
        own = (member.code for member in self.submission.unit(source) if member.path.parent != KIT)
        if re.search(r"(\b(double|void)\s+|^)calc_m?eu", "".join(own), re.M):
            lines.append("#define TABMDP_DECLARES_UTILITIES")
        lines += [f'#include "{source.path}"', *(self._seam() if is_subject else [])]
        place.mkdir(exist_ok=True)
        wrapper = place / f"{name}.c"
        wrapper.write_text("\n".join(lines) + "\n", errors="surrogateescape")

        flags = [*WARNINGS, *LENIENCE, "-fno-builtin-printf", "-fno-builtin-fprintf"]
        flags += [f"-idirafter{folder}" for folder in self.submission.header_folders(source)]
        watched = source.path.name not in COURSE_FILES
        built, complaints = wrapper.with_suffix(".o"), []
        for dialect in DIALECTS:
            ok, said = self.tools.compile(wrapper, built, dialect + flags, watched)
            if ok:
                if is_subject:
                    self.flags, self.said = dialect + flags, said
                return built
            complaints.append(said)
            if "compiler was stopped" in said or NO_HEADER.search(said):
                break
        raise self._compile_error(source, min(complaints, key=lambda said: said.count("error:")))

    def _seam(self) -> list[str]:
        call = CALLS[self.function]
        if self.is_swapped(self.function):
            call = call.replace("$epsilon, $gamma", "$gamma, $epsilon")
        has_struct = any(re.search(r"\bmdp\s*;", member.code) for member in self.unit)
        return [
            *([] if has_struct else ["#include <mdp.h>"]),
            *(["#define TABMDP_MAIN"] if self.has_main else []),
            "#define TABMDP_CALL " + call.replace("$", "t_call->t_"),
            f'#include "{HARNESS}/subject.h"',
        ]

    def _compile_error(self, source: Source, said: str) -> Failure | Missing:
        name = self.submission.name_of(source.path)
        if header := NO_HEADER.search(said):
            return Missing(f"{name} includes {header[1]}, which is not in the folder")
        first = re.search(r"^.*error: (.*)", said, re.M)
        if first and first[0].startswith((str(HARNESS), str(self.place))):
            summary = f"{name} does not fit the lab's interface: {self.in_own_words(first[1])}"
            call = CALLS[self.function].replace("$", "").replace("(void *)", "")
            return Failure("compile error", summary, call=call)
        return Failure(
            "compile error",
            self.in_own_words(first[1]) if first else f"{name} does not compile",
            where=self.place_in(said[first.start() if first else 0 :]),
            messages=self._lines(said, re.compile("error: "))[:5],
        )

    def _lines(self, said: str, pattern: re.Pattern[str]) -> list[str]:
        lines = (line for line in said.splitlines() if pattern.search(line))
        ours = (str(HARNESS), str(self.place), str(KIT))
        return [self.in_own_words(line) for line in lines if not line.startswith(ours)]

    def _helper(self, source: Source) -> Path | Exception:
        """Another file of the folder, whose definitions yield to any that come before them."""
        helpers = self.submission.helpers
        with self.submission.lock:
            if source not in helpers:
                names = [name for member in self.submission.unit(source) for name in member.exports]
                try:
                    helpers[source] = self._compile(source, names)
                except (Failure, Missing) as fault:
                    helpers[source] = fault
        return helpers[source]

    def _link(self, objects: Sequence[Path]) -> Path:
        """Adds only the files that the linker turns out to need: folders hold drafts too."""
        objects = [self.tools.part("core"), self.tools.part("world"), *objects]
        program = self.place / "program"
        while True:
            ok, said = self.tools.link(objects, program)
            if ok:
                return program
            symbols = dict.fromkeys("".join(groups) for groups in UNDEFINED.findall(said))
            found = [self._provider(symbol) for symbol in symbols]
            if not (added := [path for path in found if path and path not in objects]):
                raise self._link_error(list(symbols), said)
            objects += dict.fromkeys(added)

    def _provider(self, symbol: str) -> Path | None:
        faults = []
        for source in self.submission.providers(symbol, self.source):
            if isinstance(built := self._helper(source), Path):
                return built
            faults.append(built)
        if faults:
            raise faults[0]
        for path in self.submission.files:  # an object without a source is the course's
            is_supplied = path.suffix == ".o" and not path.with_suffix(".c").exists()
            is_included = any(member.path.stem == path.stem for member in self.unit[1:])
            if is_supplied and is_included and f"{symbol}\0".encode() in path.read_bytes():
                return path
        return None

    def _link_error(self, symbols: Sequence[str], said: str) -> Failure | Missing:
        if "tabmdp_subject" in symbols:
            return self._undefined()
        for header in self.unit[1:]:
            for symbol in filter(header.argument_lists, symbols):
                return Missing(
                    f"{symbol} is declared in {header.path.name}, but no file defines it"
                )
        summary = f"nothing defines {', '.join(symbols)}" if symbols else "it does not link"
        messages = [] if symbols else self.in_own_words(said).splitlines()[:5]
        return Failure("compile error", summary, where=self.place_in(said), messages=messages)

    def _undefined(self) -> Missing:
        return Missing(f"{self.source.path.name} does not define {self.function}")

"""From a student's file to a program that tests one function of it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .c_source import Source
from .submission import AGENTS, KIT, Submission, function_of
from .toolchain import HARNESS, Toolchain
from .verdicts import Failure, Missing

STAND_INS = ("calc_eu", "calc_meu", "policy_evaluation")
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
DIALECTS = (
    ["-std=gnu11", "-D_XOPEN_SOURCE=700"],
    ["-std=gnu11"],
    ["-std=c99"],
    ["-std=gnu11", "-D_XOPEN_SOURCE=700", "-includestdbool.h", "-includestdlib.h"],
    ["-std=gnu89"],
)
# What old compilers allowed, and new ones refuse by default.
LENIENCE = [
    "-fcommon",
    "-fgnu89-inline",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=return-type",
    "-Wno-implicit-int",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-Wno-return-mismatch",
]
WARNINGS = ["-O1", "-Wall", "-Wextra", "-Wfloat-conversion"]
TELLING = re.compile(
    r"\[-W(.*uninitialized|float-conversion|absolute-value|implicit-function-declaration|sizeof.*"
    r"|return-type|parentheses|empty-body|misleading-indentation|unused-value|type-limits)\]"
)
UNDEFINED = re.compile(r"undefined reference to .(\w+)|undefined symbol: (\w+)|\"_(\w+)\", ref")
NO_HEADER = re.compile(r"fatal error: '?([^':]+\.h)(?:: No such file|' file not found)")


class Build:
    """One subject, compiled. Raises `Failure` if it does not compile, or `Missing`."""

    def __init__(self, tools: Toolchain, submission: Submission, subject: str, place: Path) -> None:
        self.tools, self.submission, self.subject, self.place = tools, submission, subject, place
        self.function = function_of(subject)
        self.source = submission.home_of(subject)
        self.unit = submission.unit(self.source)
        self.objects: dict[Source, Path | Failure | Missing] = {}
        self.flags: dict[Path, list[str]] = {}  # with which each wrapper compiled

        code = "".join(member.code for member in self.unit if member.path.suffix != ".h")
        if self.function not in code:
            self._compile(self.source, [])  # an unclosed comment is an error, not an absence
            raise self._undefined()
        if subject in AGENTS and not re.search(r"\bmain\b", code):
            raise Missing(f"{self.source.path.name} has no main to set the agent up")
        definition = submission.definition(self.source, subject)
        self.is_stub = bool(definition and definition.is_stub)
        self.object = self._compile(self.source, self._replaced(), is_subject=True)

    def with_stand_ins(self) -> Path:
        return self._link([self.tools.part("stand_ins"), self.object])

    def with_own_callees(self) -> Path | None:
        """The program in which the folder's functions call each other, if that is another one."""
        homes = {name: self._written_home(name) for name in STAND_INS if name != self.function}
        if not any(home and self._mentions(name) for name, home in homes.items()):
            return None
        others = dict.fromkeys(home for home in homes.values() if home and home not in self.unit)
        objects = [built for home in others if isinstance(built := self._helper(home), Path)]
        return self._link([self.object, *objects, self.tools.part("stand_ins")])

    def warnings(self) -> list[str]:
        """Those that often explain a failure. Only an optimiser sees what may be uninitialised."""
        wrapper = self.object.with_suffix(".c")
        flags = [*self.flags[wrapper], *WARNINGS]
        said = self.tools.compile(wrapper, self.place / "optimised.o", flags, watched=False)[1]
        parts = re.split(r"(?=In function ')", said)
        outside_main = "".join(p for p in parts if not p.startswith("In function 'tabmdp_main"))
        return self._lines(outside_main, TELLING)

    def in_own_words(self, text: str) -> str:
        """A tool's message, with the student's names for things."""
        text = text.replace("tabmdp_subject", self.function).replace("tabmdp_main", "main")
        return text.replace(f"{self.submission.folder}/", "")

    def place_in(self, text: str) -> str | None:
        """The first line of the student's that a tool's message names."""
        found = re.search(re.escape(f"{self.submission.folder}/") + r"([^\n:]+:\d+)", text)
        return found[1] if found else None

    def _written_home(self, name: str) -> Source | None:
        try:
            home = self.submission.home_of(name)
        except Missing:
            return None
        definition = self.submission.definition(home, name)
        return home if definition and not definition.is_stub else None

    def _mentions(self, name: str) -> bool:
        return any(name in f.body for member in self.unit for f in member.functions.values())

    def _replaced(self) -> list[str]:
        """What the subject's own file defines, but a stand-in or the harness must override."""
        tested = [name for name in STAND_INS if self._written_home(name) in [None, *self.unit]]
        course = [n for s in self.unit if s.path.name in COURSE_FILES for n in s.exports]
        exports = {name for member in self.unit for name in member.exports}
        return [name for name in tested + course if name in exports and name != self.function]

    def _compile(self, source: Source, weak: Iterable[str], is_subject: bool = False) -> Path:
        """Compiles a wrapper that includes the student's file as it is."""
        lines = [f"#pragma weak {name}" for name in weak if name != "main"]
        if is_subject:  # under another name, so that no stand-in can be taken for it
            lines += ["#define main tabmdp_main", f"#define {self.function} tabmdp_subject"]
        else:
            lines.append(f"#define main tabmdp_main_{len(self.objects)}")
        brackets = "<>" if '"' in str(source.path) else '""'
        lines.append(f"#include {brackets[0]}{source.path}{brackets[1]}")
        lines += self._seam() if is_subject else []
        wrapper = self.place / ("subject.c" if is_subject else f"helper{len(self.objects)}.c")
        wrapper.write_text("\n".join(lines) + "\n", errors="surrogateescape")

        flags = [*LENIENCE, "-fno-builtin-printf", "-fno-builtin-fprintf"]
        flags += [f"-idirafter{folder}" for folder in self.submission.header_folders(source)]
        watched = source.path.name not in COURSE_FILES
        built, complaints = wrapper.with_suffix(".o"), []
        for dialect in DIALECTS:
            ok, said = self.tools.compile(wrapper, built, dialect + flags, watched)
            if ok:
                self.flags[wrapper] = dialect + flags
                return built
            complaints.append(said)
            if "compiler was stopped" in said or NO_HEADER.search(said):
                break
        raise self._compile_error(source, min(complaints, key=lambda said: said.count("error:")))

    def _seam(self) -> list[str]:
        call = CALLS[self.function]
        orders = [text for member in self.unit for text in member.argument_lists(self.function)]
        if len(orders) > 1 and all(re.search("gamma.*eps", text, re.S) for text in orders):
            call = call.replace("$epsilon, $gamma", "$gamma, $epsilon")  # so all the folder says
        has_struct = any(re.search(r"\bmdp\s*;", member.code) for member in self.unit)
        return [
            *([] if has_struct else ["#include <mdp.h>"]),
            *(["#define TABMDP_AGENT"] if self.subject in AGENTS else []),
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

    def _helper(self, source: Source) -> Path | Failure | Missing:
        """Another file of the folder, whose definitions yield to any that come before them."""
        if source not in self.objects:
            names = [name for member in self.submission.unit(source) for name in member.exports]
            try:
                self.objects[source] = self._compile(source, names)
            except (Failure, Missing) as fault:
                self.objects[source] = fault
        return self.objects[source]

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

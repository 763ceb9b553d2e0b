"""As much of a C file as can be read without a compiler: what it includes and defines."""

import re
from functools import cached_property
from pathlib import Path

from ..files import decoded

COMMENT_OR_STRING = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S
)
DISABLED = re.compile(r"^[ \t]*#\s*if\s+0\b.*?^[ \t]*#\s*(?:else|endif)", re.S | re.M)
DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|[^\n])*", re.M)
INCLUDE = re.compile(r'^[ \t]*#\s*include\s*["<]([^">\n]+)', re.M)
ARGUMENTS = r"\(((?:[^()]|\([^()]*\))*)\)"
# What precedes a function's body. In old-style C the parameters' declarations come between.
HEAD = re.compile(rf"\b(\w+)\s*{ARGUMENTS}(?:[^(){{}}]*;)?\s*$")
VARIABLE = re.compile(r"\b([A-Za-z_]\w*)\s*(?:\[[^]]*\]\s*)*(?:=[^,]*)?(?:,|$)")

IDLE = "if|return|sizeof|f?printf|f?puts|perror|exit|abort|assert|s?rand(om)?|time|[mc]alloc|free"
WORK = re.compile(rf"\b(?!({IDLE})\b)\w+\s*\(|\bgoto\b|\]\s*([-+*/]?=(?!=)|\+\+)")


def is_stub(body: str) -> bool:
    """Whether there is a body, and it has no loop, stores into no array and calls no helper."""
    return bool(body) and not WORK.search(body)


class Source:
    def __init__(self, path: Path) -> None:
        self.path, self.text = path, decoded(path.read_bytes(), errors="replace")

    @cached_property
    def code(self) -> str:
        """The text without comments, strings and directives, on the same lines."""
        code = self.text
        for pattern in COMMENT_OR_STRING, DISABLED, DIRECTIVE:
            code = pattern.sub(lambda found: " " + "\n" * found[0].count("\n"), code)
        return code

    @cached_property
    def blocks(self) -> list[tuple[str, str]]:
        """Each outermost pair of braces, with the code between it and the pair before."""
        blocks, depth, opened, closed = [], 0, 0, 0
        for brace in re.finditer("[{}]", self.code):
            if brace[0] == "{":
                opened, depth = (opened if depth else brace.start()), depth + 1
            elif depth and not (depth := depth - 1):
                blocks.append((self.code[closed:opened], self.code[opened : brace.end()]))
                closed = brace.end()
        return [*blocks, (self.code[closed:], "")]

    @cached_property
    def functions(self) -> dict[str, str]:
        heads = ((HEAD.search(before), block) for before, block in self.blocks if block)
        return {head[1]: block for head, block in heads if head}

    @cached_property
    def exports(self) -> set[str]:
        """The functions and variables that it defines for other files to use."""
        outside = ";".join(before for before, _ in self.blocks)
        names = set(self.functions) - set(re.findall(r"\bstatic\b[^;(=]*?(\w+)\s*\(", outside))
        for statement in outside.split(";"):
            is_declaration = re.match(r"\s*\w+[\s*]+\w", statement)
            if is_declaration and not re.search(r"\(|\b(extern|static|typedef)\b", statement):
                names.update(VARIABLE.findall(statement.strip()))
        return names

    def argument_lists(self, name: str) -> list[str]:
        """What stands in brackets wherever the function is declared, defined or called."""
        return re.findall(rf"\b{name}\s*{ARGUMENTS}", self.code)

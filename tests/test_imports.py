"""Imports run one way. Those inside a function or under TYPE_CHECKING count too."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import pytest
from models import ROOT

LAYERS = ["pure", "accel", "worlds", "tabmdp"]  # each may import those before it


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(["tabmdp", *(part for part in parts if part not in ("tabmdp", "__init__"))])


FILES = {module_name(path): path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}


def imported(source, package):
    """The project's modules that the source names."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else None
            home = ".".join(filter(None, [above, node.module]))
            members = (f"{home}.{alias.name}" for alias in node.names)
            found |= {member if member in FILES else home for member in members}
    return found & FILES.keys()


IMPORTS = {
    name: imported(path.read_text("utf-8"), module_name(path.with_name("__init__.py")))
    for name, path in FILES.items()
}


def package_of(name):
    return ".".join(name.split(".")[:2])


def layer_of(name):
    return LAYERS.index(FILES[name].relative_to(ROOT).parts[0])


def test_imports_are_found_wherever_they_stand():
    source = (
        "if TYPE_CHECKING:\n    from ..learning import Run\n"
        "def later():\n    from . import svg\n    import json, tabmdp.files\n"
    )
    expected = {"tabmdp.learning", "tabmdp.views.svg", "tabmdp.files"}
    assert imported(source, "tabmdp.views") == expected


@pytest.mark.parametrize("group", [str, package_of], ids=["files", "packages"])
def test_there_is_no_circle(group):
    graph = defaultdict(set)
    for name, others in IMPORTS.items():
        graph[group(name)] |= set(map(group, others)) - {group(name)}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as circle:
        pytest.fail(" imports ".join(reversed(circle.args[1])))


def test_no_layer_imports_a_higher_one():
    pairs = [(name, other) for name, others in IMPORTS.items() for other in others]
    assert [pair for pair in pairs if layer_of(pair[0]) < layer_of(pair[1])] == []

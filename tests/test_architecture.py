"""Data flows one way, so trainers and targets can each change without the other."""

import ast
from pathlib import Path

import pytest

import gmdh_compile

PACKAGE = Path(gmdh_compile.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imported_by(module):
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    # The top package only forwards to the estimators, on demand.
    return names & MODULES.keys() - {"gmdh_compile"}


def reached_from(part):
    """The parts of the package that this one imports, directly or through others."""
    pending, seen = [name for name in MODULES if name.split(".")[1:2] == [part]], set()
    while pending:
        if (module := pending.pop()) not in seen:
            seen.add(module)
            pending += imported_by(module)
    return {name.split(".")[1] for name in seen}


@pytest.mark.parametrize(
    ("part", "forbidden"),
    [("training", {"compiler"}), ("compiler", {"training"}), ("network", {"training", "compiler"})],
)
def test_parts_stay_apart(part, forbidden):
    reached = reached_from(part)
    assert "network" in reached
    assert not reached & forbidden

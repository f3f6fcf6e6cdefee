"""Imports run one way, in the order that the architecture page gives."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from importlib import import_module

from support import ROOT

import ridgelab as rl

PACKAGE = ROOT / "src" / "ridgelab"
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}
CORE = ("numerics", "model", "inference", "estimators", "fitting", "study")


def layers():
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("## Layers")[1].split("##")[0]
    cells = re.findall(r"^\| (`.*?`) \|", table, re.M)
    return [name for cell in cells for name in re.findall(r"[\w.]+", cell)]


def tree_of(module):
    return ast.parse(FILES[module].read_text("utf-8"))


@cache
def graph():
    return {name: set(imports(name)) for name in FILES}


def imports(module):
    """The files that a file imports: at its top, inside functions, or for type checkers."""
    for node in ast.walk(tree_of(module)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = getattr(node, "module", None)
            for alias in node.names:
                named = (".".join(filter(None, [package, alias.name])), package or "")
                own = (name.removeprefix("ridgelab.") for name in named if name.startswith("ridgelab."))
                yield from [name for name in own if name in FILES][:1]


def test_imports_point_to_earlier_layers():
    order = layers()

    def place(module):
        return order.index(max((name for name in order if f"{module}.".startswith(f"{name}.")), key=len))

    assert [(name, used) for name in FILES for used in graph()[name] if place(used) > place(name)] == []


def test_no_files_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(graph()).static_order())) == len(FILES)


def test_a_name_means_one_thing_in_the_core():
    homes = defaultdict(list)
    for module in FILES:
        for node in tree_of(module).body if module.startswith(CORE) else ():
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_type_checkers_see_the_same_public_names_as_python():
    declared = {
        alias.name: getattr(import_module(node.module), alias.name)
        for node in ast.walk(ast.parse((PACKAGE / "__init__.py").read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ridgelab")
        for alias in node.names
    }
    public = {
        name: value for name, value in declared.items() if name not in ("ESTIMATORS", "estimator_function")
    }
    assert public == {name: getattr(rl, name) for name in rl.__all__}


def test_a_ridge_fit_loads_no_optional_or_slow_library():
    script = (
        "import sys; from ridgelab.cli import main; main(['ridge', 'examples/aviation.csv', 'y ~ . - year']);"
        "slow = {'sklearn', 'dask', 'pandas', 'matplotlib', 'docx', 'scipy.stats', 'scipy.optimize'};"
        "sys.exit(', '.join(slow & set(sys.modules)) or 0)"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_the_command_starts_without_numpy():
    script = "import sys, ridgelab.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0

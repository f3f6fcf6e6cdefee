"""Imports run one way, in the order that the architecture page gives."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib import import_module

from support import ROOT

import ridgelab as rl

PACKAGE = ROOT / "src" / "ridgelab"
LAZY = {("result", "output")}


def layers():
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("## Layers")[1].split("##")[0]
    return [name for cell in re.findall(r"^\| (`.*?`) \|", table, re.M) for name in re.findall(r"\w+", cell)]


def imports(path):
    """Each layer or public name that a file imports, and whether it does so on being imported itself."""
    tree = ast.parse(path.read_text("utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                parts = ".".join(filter(None, [getattr(node, "module", None), alias.name])).split(".")
                if parts[0] == "ridgelab" and len(parts) > 1:
                    yield parts[1], node in tree.body


def test_imports_point_to_earlier_layers():
    order = layers()
    wrong = [
        (str(path.relative_to(PACKAGE)), target)
        for path in PACKAGE.rglob("*.py")
        if (layer := path.relative_to(PACKAGE).parts[0].removesuffix(".py")) != "__init__"
        for target, eager in imports(path)
        if target in order[order.index(layer) + 1 :] and (eager or (layer, target) not in LAZY)
    ]
    assert wrong == []


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions count too, and those for type checkers."""
    files = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE.rglob("*.py")
    }
    graph = {name: set() for name in files if name != "ridgelab"}
    for name, imported in graph.items():
        for node in ast.walk(ast.parse(files[name].read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                inside = (f"{node.module}.{alias.name}" for alias in node.names)
                imported |= {each if each in files else node.module for each in inside} & graph.keys()
    graph["ridgelab.common.result"].remove("ridgelab.report.output")
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)


def test_reports_and_predictions_touch_no_spectrum():
    for layer in ("report", "render", "web", "prediction"):
        assert [
            path.name
            for path in (PACKAGE / layer).rglob("*.py")
            if "spectrum" in path.read_text("utf-8").lower()
        ] == []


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

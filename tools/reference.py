"""Write docs/reference from the code: every option, JSON key, finding and limit. `make reference` runs it."""

import ast
import dataclasses
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import ridgelab as rl
from ridgelab.cli import help as command_help
from ridgelab.cli.commands import COMMANDS, NAMES
from ridgelab.common.i18n import language
from ridgelab.common.result import Result
from ridgelab.estimators.registry import ESTIMATORS, estimator_function, estimators_for
from ridgelab.findings import kinds

ROOT = Path(__file__).resolve().parent.parent
PACKAGE, EXAMPLES, FOLDER = ROOT / "src" / "ridgelab", ROOT / "examples", ROOT / "docs" / "reference"

# The heading of the limits of each package. The first that fits a module's name is taken.
AREAS = {
    "data": "Files",
    "model.formula": "Formulas",
    "model": "Models",
    "numerics": "Models",
    "inference": "Tests",
    "fitting.nonlinear": "Curves",
    "fitting.diagnostics": "Diagnostics",
    "fitting.resampling": "Resampling",
    "fitting": "Fits and predictions",
    "estimators": "Fits and predictions",
    "study": "Studies and forecasts",
    "spss_syntax": "SPSS syntax",
    "web": "The web page",
    "": "Reports and messages",
}


def cell(text: str) -> str:
    """One line of Markdown that can stand in a table."""
    return re.sub(r"([|<*])", r"\\\1", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([cell(text) for text in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def page(title: str, lead: str, parts: Iterable[str]) -> str:
    return (
        "\n\n".join([f"# {title}", f"{lead}\n`make reference` writes this page from the code.", *parts])
        + "\n"
    )


def first_paragraph(owner: object) -> str:
    return (inspect.getdoc(owner) or "").split("\n\n")[0]


def documented(body: Sequence[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each name that is assigned in `body`, with the docstring after it, or ""."""
    for node, following in pairwise([*body, None]):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            is_text = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
            for name in re.findall(r"\w+", ast.unparse(target)):
                yield name, following.value.value if is_text else ""


def options() -> str:
    """An option that most commands share is listed once."""
    helps = {name: command_help.of_command(name) for name in NAMES}
    users = defaultdict(list)
    for name, each in helps.items():
        for heading, entries in each.sections.items():
            for entry in entries if heading not in ("Arguments", "Options") else ():
                users[heading, entry].append(name)

    def own(name: str) -> str:
        each = helps[name]
        entries = [entry for key in ("Arguments", "Options") for entry in each.sections.get(key, ())]
        rows = [(f"`{typed}`", purpose) for typed, purpose in entries if typed not in ("FILE", "FORMULA")]
        parts = [f"### {name}", f"`{each.usage}`", *map(cell, each.paragraphs)]
        return "\n\n".join([*parts, *([table(["Option", "Meaning [default]"], rows)] if rows else [])])

    def commands(names: Sequence[str]) -> str:
        others = [name for name in NAMES if name not in names]
        return (
            ", ".join(names)
            if len(names) < len(others)
            else f"all but {', '.join(others)}"
            if others
            else "all"
        )

    parts = []
    for heading, listed in COMMANDS.items():
        parts += [f"## {heading}", *(own(name) for name, _module, _summary in listed)]
    for heading in dict.fromkeys(heading for heading, _entry in users):
        shared = ((*entry, names) for (group, entry), names in users.items() if group == heading)
        rows = [(f"`{typed}`", purpose, commands(names)) for typed, purpose, names in shared]
        parts += [f"## Shared options: {heading.lower()}", table(["Option", "Meaning", "Commands"], rows)]
    return page("Commands and options", "In Python a command is a function, with `_` for `-`.", parts)


def examples() -> dict[str, Result]:
    """One result of each kind, chosen so that its optional parts are there."""
    data, formula = EXAMPLES / "aviation.csv", "y ~ . - year"
    model, scenarios = rl.Model(data, formula), EXAMPLES / "aviation-scenarios.csv"
    curved = rl.Model(data, "log(y) ~ log(x1) * log(x4) + x3 + x3^2 + (x5 > 1500)", time="none")
    return {
        "ols": rl.ols(model, blocks=["x1"], errors="hc3"),
        **{name: estimator_function(name)(model) for name in estimators_for("gaussian") if name != "ols"},
        "logistic": rl.logistic(rl.Model({"x": range(8), "y": [0, 0, 1, 0, 1, 0, 1, 1]}, "y ~ x")),
        "describe": rl.describe(data),
        "correlations": rl.correlations(model),
        "correlations --pairwise": rl.pairwise_correlations(data, formula),
        "collinearity": rl.collinearity(model),
        "trace": rl.trace(model),
        "k-rules": rl.k_rules(model),
        "residuals": rl.residuals(model),
        "predict": rl.ols(model).predict(data),
        "forecast": rl.forecast(rl.ridge(model), scenarios),
        "analyze": rl.analyze(model, select=True, scenarios=scenarios),
        "analyze, with products and factors": rl.analyze(curved),
        "models": rl.models(data, ["y ~ x1", "y ~ x1 + x4"]),
        "compare": rl.compare(model, methods="ridge"),
        "simulate": rl.simulate(model, methods="ridge", replications=10),
        "bootstrap": rl.bootstrap(model, replications=10),
        "curve": rl.curve(data, "y ~ x1"),
        "nonlinear": rl.nonlinear(data, "y ~ b0*x1^b1", start={"b0": 0.1, "b1": 1}),
        "spss": rl.spss(EXAMPLES / "aviation.sps", data),
    }


@cache
def meanings(record: type) -> dict[str, str]:
    """Of a record's fields, as far as their docstrings give them."""
    owners = (each for each in reversed(record.__mro__) if each.__module__.startswith("ridgelab"))
    classes = (
        node
        for each in owners
        for node in ast.parse(inspect.getsource(sys.modules[each.__module__])).body
        if isinstance(node, ast.ClassDef) and node.name == each.__name__
    )
    return {name: text for node in classes for name, text in documented(node.body) if text}


def keys(value: object, held: object, path: str, data: set[str]) -> Iterator[tuple[str, str]]:
    """Each key in the JSON `value`, and its meaning. `held` is the object that `value` was made from.

    A mapping that has one of the names in `data` is by term, and has no keys of its own.
    """
    if isinstance(value, list):
        items = held if isinstance(held, Sequence) and len(held) == len(value) else [None] * len(value)
        for item, each in zip(value, items, strict=True):
            yield from keys(item, each, path, data)
    elif isinstance(value, dict) and not value.keys() & data:
        content = held.content() if isinstance(held, Result) else held if isinstance(held, Mapping) else {}
        for key, item in value.items():
            part = content.get(key)
            own = getattr(held, key, None)
            part = own if part is None or _is_record(own) or _is_record(_first(own)) else part
            yield f"{path}{key}", meanings(type(held)).get(key, "")
            if key != "findings" and not (isinstance(part, Result) or isinstance(_first(part), Result)):
                yield from keys(item, part, f"{path}{key}.", data)


def _first(value: object) -> object:
    return value[0] if isinstance(value, list | tuple) and value else None


def _is_record(value: object) -> bool:
    return dataclasses.is_dataclass(value)


def json_keys() -> str:
    results, sections, names = (
        examples(),
        defaultdict(dict),
        {"y", "x1", "x2", "x3", "x4", "b0", "(Intercept)"},
    )
    for name, result in results.items():
        for key, meaning in keys(result.to_dict(), result, "", names):
            section = sections[name.split(",")[0]]
            section[key] = section.get(key) or meaning
    fits = [sections[name] for name in ESTIMATORS]
    common = {key: text for key, text in fits[0].items() if all(key in each for each in fits)}
    common |= {key: text for key, text in sections["ridge"].items() if key.startswith("canonical")}
    everywhere = {key: text for key, text in common.items() if key.split(".")[0] in ("data", "findings")}

    places: dict[tuple[str, ...], str] = {}

    def section(title: str, own: Mapping[str, str], without: Mapping[str, str]) -> str:
        """A table that an earlier section has is referred to, and not explained again."""
        by_parent, lines, explained = defaultdict(list), [], []
        for key in (key for key in own if key not in without):
            by_parent[key.rpartition(".")[0]].append(key)
        for parent, inside in by_parent.items():
            leaves = tuple(f"`{key.rpartition('.')[2]}`" for key in inside)
            if parent and leaves in places:
                lines.append(f"- In `{parent}`: as in {places[leaves]}.")
                continue
            places[leaves] = f"`{parent}` under “{title}”"
            lines.append(f"- {f'In `{parent}`' if parent else 'At the top'}: {', '.join(leaves)}.")
            explained += [(f"`{key}`", own[key]) for key in inside if own[key]]
        parts = [f"## {title}", "\n".join(lines) or "No further keys."]
        return "\n\n".join([*parts, *([table(["Key", "Meaning"], explained)] if explained else [])])

    parts = [section("Every result", everywhere, {}), section("Every linear fit", common, everywhere)]
    parts += [
        section(name, own, common if name in ESTIMATORS else everywhere) for name, own in sections.items()
    ]
    lead = (
        "What `--json` prints and `to_dict()` gives. Names follow R's broom, in every language.\n"
        "A figure that does not apply is `null`, which the meanings call NaN or None.\n"
        "A result within another has the keys of its own section."
    )
    return page("JSON keys", lead, parts)


def findings() -> str:
    for name in ESTIMATORS:  # An estimator may declare findings of its own.
        estimator_function(name)
    by_module = defaultdict(list)
    for code, kind in kinds().items():
        fields = ", ".join(f"`{field.name}`" for field in dataclasses.fields(kind))
        by_module[kind.__module__].append((f"`{code}`", first_paragraph(kind), fields))
    parts = (
        f"## {cell(first_paragraph(sys.modules[module])).rstrip('.')}\n\n"
        + table(["Code", "Meaning", "Details"], by_module[module])
        for module in sorted(by_module)
        if module.startswith("ridgelab.")
    )
    lead = "Each of a result's `findings` has one of these codes, with the numbers and names behind it."
    return page("Findings", lead, parts)


def limits() -> str:
    by_area = {area: [] for area in AREAS.values()}
    for path in sorted(PACKAGE.rglob("*.py")):
        module = ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")
        for name, meaning in documented(ast.parse(path.read_bytes()).body):
            if name.startswith("MAX_"):
                if not meaning:
                    raise ValueError(f"{module}.{name} needs a docstring that says what it limits")
                value = getattr(import_module(f"ridgelab.{module}"), name)
                area = next(area for package, area in AREAS.items() if module.startswith(package))
                by_area[area].append((meaning, f"{value:,}" if isinstance(value, int) else f"{value:g}"))
    parts = (f"## {area}\n\n{table(['What', 'At most'], rows)}" for area, rows in by_area.items() if rows)
    lead = "Input past a limit is refused with a `LimitError` that names it, unless the table says otherwise."
    return page("Limits", lead, parts)


def pages() -> dict[str, str]:
    with language("en"):
        return {
            "options.md": options(),
            "json.md": json_keys(),
            "findings.md": findings(),
            "limits.md": limits(),
        }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, text in pages().items():
        (FOLDER / file).write_text(text, encoding="utf-8", newline="\n")

"""The formula and the definitions that the chosen variables stand for, and which term is which."""

from collections import Counter
from collections.abc import Callable, Sequence

from ridgelab.common.errors import FormulaError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data import Source
from ridgelab.data.description import ColumnDescription
from ridgelab.model.formula import Design
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.tree import EVERY_ITEM, Call, Name, Number, Text, quoted, to_text
from ridgelab.web.choices import TICKED, Named, TermKey, Variables, typed_value

_MAX_SPELLED_OUT = 12


def finished(variables: Variables) -> list[Named]:
    """The named variables that have a value. A scale needs two items."""
    return [each for each in variables.named if each.calculation or len(each.items) > 1]


def definition_of(named: Named, columns: Sequence[ColumnDescription]) -> str:
    """The `columns` give the range of a scale whose own is not stated."""
    if not named.scoring:
        return named.calculation

    def end(option: str, typed: str, extreme: Callable[[list[float]], float]) -> Number:
        if typed:
            return Number(typed_value(option, "number", typed))
        items = (column for column in columns if column.name in named.items)
        seen = [each for item in items for each in (item.minimum, item.maximum) if isinstance(each, float)]
        return Number(extreme(seen or [0.0]))

    def item(name: str) -> Call | Name:
        if name not in named.reversed:
            return Name(name)
        return Call("reverse", (Name(name), end("low", named.low, min), end("high", named.high, max)))

    return to_text(Call(named.scoring, (EVERY_ITEM, *map(item, named.items))))


def check_present(variables: Variables, source: Source) -> None:
    """A chosen column that the table lacks is never passed over, nor matched with a similar one."""
    named = [variables.response, *variables.predictors, variables.weights, variables.cluster]
    named += [*variables.mediators, variables.by, *(variables.absorbed if variables.absorb == TICKED else ())]
    named += [item for each in variables.named for item in each.items]
    may_be_words = (variables.time, variables.group, variables.frequencies)
    named += [name for name in may_be_words if name not in ("rows", "none")]
    present = {"", *(column.name for column in source.columns), *(each.name for each in finished(variables))}
    if absent := [name for name in dict.fromkeys(named) if name not in present]:
        template = N_("The study uses columns that this table does not have: {columns}.")
        raise Columns(source).doubting_encoding(OptionError("columns_absent", template, columns=absent))


def formula_of(variables: Variables, source: Source) -> str:
    check_present(variables, source)
    if not variables.terms:
        raise OptionError("nothing_ticked", N_("Choose at least one predictor."))
    return plainest(lambda spell: _formula(variables, source, spell), source)


def plainest(write: Callable[[Callable[[str], str]], str], source: Source) -> str:
    """A formula without backticks, if it means the same: no quoting of them suits every shell."""
    exact, bare = write(quoted), write(str)
    if bare == exact:
        return exact
    columns = Columns(source)
    try:
        return bare if columns.parse(bare) == columns.parse(exact) else exact
    except FormulaError:
        return exact


def _formula(variables: Variables, source: Source, spell: Callable[[str], str]) -> str:
    """A long one names what it leaves out, if that is shorter."""
    logs, differences, centred, categories, numbers = map(
        set,
        (variables.logs, variables.differences, variables.centred, variables.categories, variables.numbers),
    )
    lags, baselines = dict(variables.lags), dict(variables.baselines)

    def present(name: str) -> str:
        text = f"ln({spell(name)})" if name in logs else spell(name)
        return f"diff({text})" if name in differences else text

    def form(name: str) -> str:
        text = present(name)
        if name in lags:
            text = f"lag({text})" if lags[name] == "1" else f"lag({text}, {lags[name]})"
        if name == variables.response:
            return text
        if name in baselines:
            return f"factor({spell(name)}, {to_text(Text(baselines[name]))})"
        if name in categories:
            return f"factor({spell(name)})"
        if name in centred:
            return f"center({text})"
        return f"I({text})" if name in numbers and text == spell(name) else text

    def written(term: TermKey) -> str:
        return f"{form(term[0])}^2" if term[1:] == term[:1] else ":".join(map(form, term))

    left = present(variables.response)
    right = [written(term) for term in variables.terms]
    taken = {*variables.predictors, variables.response, variables.weights, variables.frequencies}
    left_out = [spell(column.name) for column in source.columns if column.name not in taken]
    # `.` takes the columns as they are and in their order, and passes over labels and a file's weights.
    as_they_are = [
        spell(column.name)
        for column in source.columns
        if column.kind != "text" and not column.row_labels and column.name in taken
        if column.name
        not in (variables.response, variables.weights, variables.frequencies, source.frequencies)
    ]
    dot_is_plain = not variables.named and variables.absorb in ("", "none")
    if dot_is_plain and len(right) > max(_MAX_SPELLED_OUT, len(left_out)) and right == as_they_are:
        return f"{left} ~ {' - '.join(['.', *left_out])}"
    return f"{left} ~ {' + '.join(right)}"


def terms_by_name(design: Design) -> dict[str, TermKey]:
    """The term behind each of the design's. A product has its columns in sorted order."""
    found: dict[str, TermKey] = {}
    seen: Counter[TermKey] = Counter()
    for name, indices in design.groups.items():
        columns = tuple(sorted(design.variables[indices[0]]))
        seen[columns] += 1
        found[name] = columns * seen[columns]
    return found

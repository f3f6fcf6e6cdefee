"""Sentences for what the formula and the model make of the data."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_, _, comma
from ridgelab.findings import model
from ridgelab.model.formula.printing import quoted
from ridgelab.report.document import MINUS
from ridgelab.report.numbers import brief, count
from ridgelab.report.phrases import MAX_LISTED, Names, joined, listed
from ridgelab.report.wording import wording

_REASONS = {
    "missing": N_("Left out for a missing value in {columns}: {rows}."),
    "undefined": N_("Left out because {columns} cannot be calculated there: {rows}."),
    "zero_weight": N_("Left out because {columns} is 0 there: {rows}."),
    "no_earlier_period": N_("Left out because no earlier period gives {columns}: {rows}."),
}


def rows_named(rows: list[int], total: int | None = None) -> str:
    """As in "row 4" or "rows 4, 7 and 9"."""
    if (total or len(rows)) == 1:
        return _("row {row}", row=rows[0])
    if rest := (total or len(rows)) - len(shown := rows[:MAX_LISTED]):
        return _("rows {rows} and {count} more", rows=comma().join(map(str, shown)), count=rest)
    return _("rows {rows}", rows=listed(rows))


@wording
def rows_left_out(found: model.RowsLeftOut, names: Names) -> str:
    rows, lines = rows_named(found.rows, found.count), found.lines
    if len(lines) == found.count == 1:
        rows = _("{rows} of the data (line {line} of the file)", rows=rows, line=lines[0])
    elif lines:
        rows = _("{rows} of the data (the first is on line {line} of the file)", rows=rows, line=lines[0])
    return _(_REASONS[found.reason], columns=names.listed(found.columns), rows=rows)


@wording
def rows_selected(found: model.RowsSelected, names: Names) -> str:
    kept = _(
        "The condition {condition} keeps {kept} of the {total} rows.",
        condition=found.condition,
        kept=count(found.kept),
        total=count(found.total),
    )
    undecided = _(
        "Of the others, those where it meets a missing value: {count}.", count=count(found.undecided)
    )
    return joined(kept, undecided if found.undecided else None)


@wording
def rows_in_time(found: model.RowsInTime, names: Names) -> str:
    span = {"first": found.first, "last": found.last}
    if found.group is None and found.time is None:
        taken = _("The rows are taken as a time series, in the order in which they stand.")
    elif found.group is None:
        time = names(found.time or "")
        taken = _("The rows are taken as a time series by {time}, from {first} to {last}.", time=time, **span)
    elif found.time is None:
        taken = _(
            "The rows are taken as a panel of {groups} units by {group}, each in the order of its rows.",
            groups=found.groups,
            group=names(found.group),
        )
    else:
        taken = _(
            "The rows are taken as a panel of {groups} units by {group}, with {time} from {first} to {last}.",
            groups=found.groups,
            group=names(found.group),
            time=names(found.time),
            **span,
        )
    return joined(
        taken,
        _("Gaps in time: {count}.", count=found.gaps) if found.gaps else None,
        None if found.stated else _("If they are independent, give {option}.", option=Option("time", "none")),
    )


@wording
def time_passed_over(found: model.TimePassedOver, names: Names) -> str:
    if found.row is None:
        return _(
            "The rows are too many to guess whether {column} is their time, so they are taken as "
            "independent. If it is, give {option}.",
            column=names(found.column),
            option=Option("time", found.column),
        )
    return _(
        "The column {column} looks like a time, but row {row} has none that can be read, so the rows are "
        "taken as independent. If they follow one another in time, correct that row.",
        column=names(found.column),
        row=found.row,
    )


@wording
def time_repeated(found: model.TimeRepeated, names: Names) -> str:
    return _(
        "The time in {column} repeats, as in {rows}, and no column was found to hold the units of a panel, "
        "so the rows are taken as independent. If the same units recur, name their column with {option}.",
        column=names(found.column),
        rows=rows_named(found.rows),
        option=Option("group"),
    )


@wording
def groups_passed_over(found: model.GroupsPassedOver, names: Names) -> str:
    return _(
        "The rows are too many to check for groups in {columns}, so they are taken as independent. If they "
        "come in groups, name the column with {option}.",
        columns=names.listed(found.columns),
        option=Option("group"),
    )


@wording
def unlabelled_unit(found: model.UnlabelledUnit, names: Names) -> str:
    return _(
        "The {count} rows in which {column} is blank or NA are taken as one unit, called NA.",
        count=count(found.count),
        column=names(found.column),
    )


@wording
def labels_filled_down(found: model.LabelsFilledDown, names: Names) -> str:
    return _(
        "In {column}, each label is written once, and is taken for the blank cells below it too.",
        column=names(found.column),
    )


@wording
def file_frequencies(found: model.FileFrequencies, names: Names) -> str:
    return _(
        "The file weights its cases by {column}, so each row counts that many times, as in SPSS. "
        "To count each row once, give {option}.",
        column=names(found.column),
        option=Option("frequencies", "none"),
    )


@wording
def levels_merged(found: model.LevelsMerged, names: Names) -> str:
    return _(
        "In {column}, spellings that differ only in letter case, width, spacing or a final full stop are "
        "one category: {spellings}. To keep them apart, write {exact}.",
        column=names(found.column),
        spellings=listed([" = ".join([level, *others]) for level, others in found.spellings.items()]),
        exact=f"factor({quoted(found.column)}, exact=1)",
    )


@wording
def labelled_predictors(found: model.LabelledPredictors, names: Names) -> str:
    if found.taken_as == "factor":
        return _(
            "Treated as categories, because the file labels every value: {columns}. To use the codes as "
            "numbers, write {example}.",
            columns=names.listed(found.columns),
            example=f"I({quoted(found.columns[0])})",
        )
    return _(
        "Treated as numbers, although the file labels values: {columns}. To use them as categories, "
        "write {example}.",
        columns=names.listed(found.columns),
        example=f"factor({quoted(found.columns[0])})",
    )


@wording
def label_column(found: model.LabelColumn, names: Names) -> str:
    return _(
        "The column {column} has a different text in every row, so it was taken for labels and not used.",
        column=names(found.column),
    )


@wording
def empty_column(found: model.EmptyColumn, names: Names) -> str:
    return _("The column {column} is empty, so it was not used.", column=names(found.column))


@wording
def factor_baseline(found: model.FactorBaseline, names: Names) -> str:
    return _(
        "The column {column} is treated as categories, with '{baseline}' as the baseline.",
        column=names(found.column),
        baseline=found.baseline,
    )


@wording
def date_as_days(found: model.DateAsDays, names: Names) -> str:
    return _(
        "The dates in {column} are counted in days from 1970-01-01, so their coefficient is per day.",
        column=names(found.column),
    )


@wording
def read_as_calculation(found: model.ReadAsCalculation, names: Names) -> str:
    return _(
        "In the formula, {column} was read as an expression, although a column has that very name. "
        "To use the column, put its name between backticks.",
        column=found.column,
    )


@wording
def constant_term(found: model.ConstantTerm, names: Names) -> str:
    return _(
        "The term {term} is {value} in every row used, so it has no coefficient.",
        term=names(found.term),
        value=brief(found.value, digits=6),
    )


@wording
def exact_dependence(found: model.ExactDependence, names: Names) -> str:
    return _(
        "There is an exact dependence, {relation}, so the data cannot tell these terms apart. "
        "Least squares leaves out {term}; ridge keeps it and shares the coefficient among them.",
        relation=f"{found.term} = {_combination(found.constant, found.coefficients)}",
        term=names(found.term),
    )


def _combination(constant: float, coefficients: dict[str, float]) -> str:
    """As in 1 − g + 2·h."""
    parts = [(constant, _size(constant))] if constant else []
    for term, value in list(coefficients.items())[:MAX_LISTED]:
        parts.append((value, term if _size(value) == "1" else f"{_size(value)}·{term}"))
    text = "".join(f" {MINUS if value < 0 else '+'} {part}" for value, part in parts)[3:]
    return (MINUS if parts and parts[0][0] < 0 else "") + text + (" + …" * (len(coefficients) > MAX_LISTED))


def _size(value: float) -> str:
    return str(brief(abs(value), digits=6))


@wording
def no_least_squares(found: model.NoLeastSquares, names: Names) -> str:
    return _(
        "With {n} observations and {terms} terms, least squares has no degrees of freedom left for the "
        "error, so there are no standard errors or tests of the coefficients.",
        n=count(found.n),
        terms=found.terms,
    )


@wording
def no_intercept(found: model.NoIntercept, names: Names) -> str:
    return _(
        "The model has no intercept, so the sums of squares and R² are uncentred: they are taken about "
        "zero, and cannot be compared with those of a model that has one."
    )

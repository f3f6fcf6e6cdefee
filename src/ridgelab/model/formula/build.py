"""From the text of a formula and a table to a design."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Sequence

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.data.source import Kind, Source, Wanted
from ridgelab.findings import Finding
from ridgelab.findings.model import DateAsDays, FactorBaseline, LabelledPredictors
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.definitions import Definitions, behind, definitions_of, left_out_of_dot
from ridgelab.model.formula.design import Design, Feature, Input, expression_of, features
from ridgelab.model.formula.factors import Factor, Level
from ridgelab.model.formula.lags import Past
from ridgelab.model.formula.lowering import Lag, lags_in
from ridgelab.model.formula.survey import Survey, find_level, passed_over
from ridgelab.model.formula.terms import Expansion, Term, Variable, calculation, without_identity
from ridgelab.model.formula.tree import Dot, Expression, Name, Sum, calls_in, names_in, to_text, walk


def build_design(
    text: str,
    source: Source,
    reserved: Sequence[str] = (),
    *,
    frequencies: str | None = None,
    past_of: Callable[[Sequence[Lag], Collection[str], Wanted], Past] | None = None,
    words: bool = False,
    absorbed: Collection[str] = (),
    effects: Collection[str] = (),
) -> tuple[Design, tuple[Finding, ...]]:
    """The design that `text` describes, and what was decided on the way.

    `reserved` names the columns of weights and frequencies, which `.` passes over. The rows are read
    only if the formula has text columns, factors, limits, centres or lags. The last three need `past_of`,
    which finds the earlier values from the lags, the response's columns and the kinds of all the inputs.
    `words` admits a response that is a column of text, whose `event` the caller must then find.
    `.` passes over the `absorbed` columns too. Those whose own `effects` are absorbed need no factor.
    """
    columns = Columns(source)
    with columns.reading(text):
        left, right, findings = columns.parse(text)
        response = response_of(left, columns, across_rows=past_of is not None, words=words)
    weights = tuple(columns.find(name).name for name in reserved)
    defined = definitions_of(source)

    def others() -> list[str]:
        row_labels = (column.name for column in source.columns if column.row_labels)
        taken = {*names_in(response), *weights, *absorbed, source.frequencies, *row_labels}
        taken |= left_out_of_dot(defined, names_in(response), weights)
        removed = _removed(right, columns)
        if _starts_with_its_only_dot(right):  # What is then taken from it need not be read.
            taken |= removed
        texts = [name for name in columns.exact if name in columns.text_names and name not in taken]
        skipped = passed_over(source, texts)
        findings.extend(finding for finding in skipped if finding.column not in removed)
        taken.update(finding.column for finding in skipped)
        return [name for name in columns.exact if name not in taken]

    expansion = Expansion(columns, others, past_of is not None)
    with columns.reading(text):
        terms = [term for term in expansion.terms(right or Dot()) if not _is_among(term, effects)]
    variables = list(dict.fromkeys(variable for term in terms for variable in term))
    _check_response_is_apart(response, variables)
    inputs = _inputs([*variables, response], columns, weights)
    inputs = {name: column for each in defined.values() for name, column in each.inputs.items()} | inputs
    _check_response_lags(response, variables, defined)
    outline = tuple(Feature("", "", (expression_of(variable),)) for variable in variables)
    design = Design(
        response, outline, expansion.intercept, inputs, definitions=defined, also_needed=(*absorbed,)
    )
    uses = (use for variable in (*variables, response) for use in lags_in(expression_of(variable)))
    if past_of and (lags := list(dict.fromkeys(use for use in uses if use.periods))):
        past = past_of(lags, names_in(response), design.kinds)
        design = dataclasses.replace(design, past=past)
    factors = tuple(
        dataclasses.replace(factor, baseline=expansion.baselines.get(factor), exact=factor in expansion.exact)
        for factor in dict.fromkeys(_factor(v) for v in variables if isinstance(v, Factor | Level))
    )
    survey = Survey(design, factors, weights, frequencies).limited(source).centred(source)
    if factors:
        surveyed, merged = survey.levels(columns)
        terms = _with_levels(terms, surveyed)
        findings += merged
    findings += date_findings([*variables, response], columns)
    findings += _labelled_findings(variables, right, columns)
    design = dataclasses.replace(survey.design, features=features(terms, expansion.intercept))
    return design, (*findings, *_baseline_findings(design))


def response_of(
    left: Expression, columns: Columns, *, across_rows: bool = False, words: bool = False
) -> Expression:
    """The left side of a formula, checked to be one numeric quantity or, with `words`, a column of text."""
    if isinstance(left, Name) and columns.find(left.name).kind == "text":
        if words:
            return columns.resolve(left.name)
        raise text_response(left.name)
    signed = zip(left.arguments, left.signs, strict=True) if isinstance(left, Sum) else ()
    if len([part for part, sign in signed if sign > 0 and names_in(part)]) > 1:
        raise FormulaError(
            "several_responses",
            N_(
                "A formula needs one response, then ~, then the predictors. To model a sum, write "
                "I({expression}) ~ …"
            ),
            expression=to_text(left),
        )
    response = calculation(left, columns, across_rows=across_rows)
    if not names_in(response):
        raise FormulaError(
            "no_response",
            N_(
                "The left of ~ must name the response's column. Put a name that is a number between "
                "backticks, as in `2020`."
            ),
        )
    return response


def text_response(column: str) -> FormulaError:
    template = N_(
        "The response {column} holds words, and least squares needs numbers. For a yes or a no, use "
        "`logistic`. Otherwise choose a numeric column; `ridgelab describe` lists them."
    )
    return FormulaError("text_response", template, column=column)


def _inputs(variables: Iterable[Variable], columns: Columns, weights: Sequence[str] = ()) -> dict[str, Input]:
    """The columns to read. One that is only ever a factor is read as text, so that `3+` can be a level."""
    numeric = set(weights)
    names: dict[str, None] = {}
    for variable in variables:
        expression = expression_of(variable)
        names.update(dict.fromkeys(held := names_in(expression)))
        if not (isinstance(variable, Factor | Level) and isinstance(expression, Name)):
            numeric.update(held)
    inputs = {}
    for name in names:
        column = columns.exact[name]
        kind: Kind = "text" if column.kind == "number" and name not in numeric else column.kind
        inputs[name] = Input(kind, column.rounding, column.value_labels)
    return inputs


def date_findings(variables: Iterable[Variable], columns: Columns) -> list[Finding]:
    """A finding for each column of dates that is used as a number."""
    names = (name for v in variables if not isinstance(v, Factor | Level) for name in names_in(v))
    return [DateAsDays(column=name) for name in dict.fromkeys(names) if columns.exact[name].kind == "date"]


def _labelled_findings(
    variables: Sequence[Variable], right: Expression | None, columns: Columns
) -> list[Finding]:
    """How the columns with value labels were taken, where the formula does not say."""
    calls = calls_in(right or Dot(), "factor")
    asked = {columns.find(a.name).name for call in calls if isinstance(a := call.arguments[0], Name)}
    bare = (v.expression if isinstance(v, Factor) else v for v in variables)
    named = (columns.exact[v.name] for v in bare if isinstance(v, Name) and v.name not in asked)
    labelled = [c for c in named if c.kind == "number" and (c.value_labels or c.categorical)]
    return [
        LabelledPredictors(taken_as="factor" if categorical else "number", columns=names)
        for categorical in (True, False)
        if (names := [column.name for column in labelled if column.categorical == categorical])
    ]


def _removed(right: Expression | None, columns: Columns) -> set[str]:
    """The columns that the user left out with a minus, and so needs no word about."""
    if not isinstance(right, Sum):
        return set()
    signed = zip(right.arguments, right.signs, strict=True)
    return {columns.find(node.name).name for node, sign in signed if sign < 0 and isinstance(node, Name)}


def _starts_with_its_only_dot(right: Expression | None) -> bool:
    dots = [node for node in walk(right or Dot()) if isinstance(node, Dot)]
    return len(dots) == 1 and isinstance(right, Sum) and isinstance(right.arguments[0], Dot)


def _is_among(term: Term, columns: Collection[str]) -> bool:
    """Whether it is the factor of one of these columns."""
    return len(term) == 1 and isinstance(term[0], Factor) and term[0].expression in [*map(Name, columns)]


def _factor(variable: Factor | Level) -> Factor:
    return variable.factor if isinstance(variable, Level) else variable


def _with_levels(terms: list[Term], surveyed: list[Factor]) -> list[Term]:
    complete = {factor: factor for factor in surveyed}

    def completed(variable: Variable) -> Variable:
        if isinstance(variable, Level):
            factor = complete[variable.factor]
            return Level(factor, find_level(factor, variable.level))
        return complete[variable] if isinstance(variable, Factor) else variable

    return [tuple(map(completed, term)) for term in terms]


def _baseline_findings(design: Design) -> list[Finding]:
    """For each factor whose other levels are all measured against its first."""
    shown: dict[tuple[str, Factor], set[str]] = {}
    for feature in design.features:
        for part in feature.parts:
            if isinstance(part, Level):
                shown.setdefault((feature.group, part.factor), set()).add(part.level)
    factors = dict.fromkeys(
        factor for (_, factor), levels in shown.items() if levels == set(factor.levels[1:])
    )
    return [FactorBaseline(column=factor.name, baseline=factor.levels[0]) for factor in factors]


def _check_response_is_apart(response: Expression, variables: list[Variable]) -> None:
    """A predictor may share a column with `I(y - x)`, but not with `y` or `log(y)`, unless it is lagged."""
    own, bare = names_in(response), without_identity(response)
    for variable in variables:
        shares_its_column = len(own) == 1 and Lag(own[0], 0) in lags_in(expression_of(variable))
        if without_identity(variable) == bare or shares_its_column:
            raise FormulaError(
                "response_as_predictor",
                N_("The response {response} is also among the predictors. Remove it from the right of ~."),
                response=to_text(response, backticks=False),
            )


def _check_response_lags(response: Expression, variables: list[Variable], defined: Definitions) -> None:
    """Tests and forecasts must know which terms are the response's own earlier values."""
    own = names_in(response)
    used = {name for variable in variables for name in names_in(expression_of(variable))} - {*own}
    for name, each in behind(used, defined).items():
        if any(lag.column in own for lag in each.lags):
            raise FormulaError(
                "lag_in_definition",
                N_(
                    "{variable} holds an earlier value of the response, which the tests have to know. Write "
                    "{expression} in the formula itself."
                ),
                variable=name,
                expression=to_text(each.left, backticks=False),
            )

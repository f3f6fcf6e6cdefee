"""The choices that give the study of a file which was written by hand. What they cannot give is refused."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ridgelab.common import lists
from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import names_listed
from ridgelab.estimators.registry import estimator_name
from ridgelab.model import Model
from ridgelab.model.formula.design import Feature, expression_of, identity
from ridgelab.model.formula.factors import Level
from ridgelab.model.formula.lowering import lags_in
from ridgelab.model.formula.tree import MEAN, SUM, Call, Expression, Name, calls_in, names_in, to_text
from ridgelab.study.forecasting.grid import is_grid
from ridgelab.study.options import columns_called
from ridgelab.study.panel import without_effects
from ridgelab.study_file.plan import StudyPlan
from ridgelab.web import methods
from ridgelab.web.choices import TICKED, Choices, Named, TermKey, Variables
from ridgelab.web.formulas import definition_of, terms_by_name
from ridgelab.web.work import Work

_LISTED_IN = {"log": "logs", "ln": "logs", "diff": "differences", "center": "centred", "^": "squares"}
"""The list of the variables that has the columns to which a function is applied."""

_TEXTS = ("weights", "frequencies", "time", "group", "where", "family", "event", "cluster")


def as_typed(value: object) -> str:
    """An option's value as its field has it."""
    if isinstance(value, Mapping):
        return lists.joined(f"{name}={low}:{high}" for name, (low, high) in value.items())
    if isinstance(value, list | tuple):
        return lists.joined(map(str, value))
    return "yes" if value is True else "" if value is None or value is False else str(value)


def choices_of(plan: StudyPlan, work: Work) -> Choices:
    """`work` has the data, and says how they are read."""
    keywords: dict[str, Any] = {name: plan.modelling.get(name) for name in (*_TEXTS, "absorb", "define")}
    model = Model(work.source, plan.formula, absorb_factors=True, **keywords)
    options = without_effects(plan.options, model)
    texts: dict[str, Any] = {name: as_typed(keywords[name]) for name in _TEXTS}
    variables = replace(_variables_of(model), **texts)
    if model.design.event:  # The page takes two values for a yes or a no by itself.
        variables = replace(variables, family="")
    variables = _absorbing(variables, keywords["absorb"], model)
    term_at = _terms_on_the_page(model, Work(replace(work.choices, variables=variables), work.data).typed)

    def terms(names: Iterable[str] | str) -> tuple[TermKey, ...]:
        """The page has one switch for all the levels of a factor."""
        columns = {at for name in names_listed(names) for at in columns_called(model, name)}
        found = dict.fromkeys(term_at[at] for at in sorted(columns))
        if any(term in found and at not in columns for at, term in enumerate(term_at)):
            raise _cannot_show(names_listed(names))
        return tuple(found)

    tuning = {name: value for name, value in options.tuning.items() if name != "signs"}
    method = estimator_name(options.method) if options.method else "logistic" if "firth" in tuning else ""
    tuning |= {"seed": options.seed} if "seed" in options.keywords else {}
    signs = {terms([name])[0]: sign for name, sign in options.tuning.get("signs", {}).items()}
    strange = [name for name in tuning if name not in methods.options_of(method or "ridge")]
    if strange := strange + ["signs"] * any(len(term) > 1 for term in signs):
        raise _cannot_show(strange)
    columns = {column.name for column in model.source.columns} if model.source else set()
    if strange := [name for name in names_listed(options.mediators) if name not in columns]:
        raise _cannot_show(strange)
    look = {name: as_typed(getattr(plan.look, name)) for name in ("digits", "stars", "standardized")}
    return replace(
        work.choices,
        variables=replace(
            variables,
            focus=options.focus_in(model),
            mediators=tuple(names_listed(options.mediators)),
            blocks=tuple(map(terms, options.blocks or ())),
            by=options.by or "",
            also=tuple(names_listed(options.also)),
            errors=options.errors or "",
        ),
        off=terms(options.drop),
        keep=terms(options.keep),
        select=options.select,
        signs=tuple((term[0], sign) for term, sign in signs.items()),
        method=method,
        tuning={method or "ridge": {name: as_typed(value) for name, value in tuning.items()}},
        symbols=tuple(plan.look.symbols.items()),
        look=look | {"detail": "" if plan.look.detail == "chapter" else plan.look.detail},
        scenarios=tuple(map(tuple, options.scenarios)) if is_grid(options.scenarios) else (),
        forecast={name: options.keywords[name] for name in ("holds", "anchor") if name in options.keywords},
        written="",
    )


def _variables_of(model: Model) -> Variables:
    """The nearest that the page has to the model's terms. It is checked afterwards."""
    design, response = model.design, model.design.sources[-1][0]
    listed: dict[str, dict[str, None]] = {name: {} for name in (*_LISTED_IN.values(), "numbers")}
    lags, define = {}, model.spec.define or {}

    def note(expression: Expression) -> None:
        name = names_in(expression)[0]
        for call in calls_in(expression, *_LISTED_IN):
            listed[_LISTED_IN[call.function]][name] = None
        if expression == Call("I", (Name(name),)):
            listed["numbers"][name] = None
        for call in calls_in(expression, "lag"):
            lags[name] = str(min(use.periods for use in lags_in(call)))

    for expression in (design.left, *(part for part in design.parts if not isinstance(part, Level))):
        note(expression)
    behind = [tuple(dict.fromkeys(names)) for names in design.sources[:-1]]
    factors = {names_in(expression_of(each))[0]: each for each in design.factors}
    absorbed = sorted(model.typed_factors - factors.keys())
    return Variables(
        response,
        tuple(dict.fromkeys([*(name for names in behind for name in names if name != response), *absorbed])),
        categories=(*(name for name, each in factors.items() if each.kind != "text"), *absorbed),
        products=tuple(dict.fromkeys((names[0], names[1]) for names in behind if len(names) > 1)),
        lags=tuple(lags.items()),
        baselines=tuple((name, each.baseline) for name, each in factors.items() if each.baseline),
        named=tuple(_named(name, text, design.definitions[name].left) for name, text in define.items()),
        logs=tuple(listed["logs"]),
        differences=tuple(listed["differences"]),
        centred=tuple(listed["centred"]),
        squares=tuple(listed["squares"]),
        numbers=tuple(listed["numbers"]),
    )


def _named(name: str, text: str, expression: Expression) -> Named:
    """As a scale of ticked items, if it is no more than that."""
    reversals = list(calls_in(expression, "reverse"))
    ends = [to_text(end) for end in reversals[0].arguments[1:]] if reversals else ["", ""]
    turned = tuple(names_in(each)[0] for each in reversals)
    if isinstance(expression, Call) and expression.function in (MEAN, SUM):
        scale = Named(name, expression.function, names_in(expression), turned, ends[0], ends[1])
        with suppress(OptionError):  # An end that is no plain number.
            if len(scale.items) > 1 and definition_of(scale, ()) == to_text(expression):
                return scale
    return Named(name, calculation=text)


def _absorbing(variables: Variables, absorb: str | None, model: Model) -> Variables:
    names = tuple(lists.items(absorb))
    if names and set(names) <= {name for name in model.absorbed if ":" not in name}:
        return replace(variables, absorb=TICKED, absorbed=names)
    return replace(variables, absorb=absorb or "")


def _terms_on_the_page(model: Model, on_the_page: Model) -> list[TermKey]:
    """The page's term for each column of `model`, if the two have the same response and the same columns."""

    def columns(each: Model) -> dict[tuple[str, ...], str]:
        design = each.design
        response = Feature("", "", (design.left,))
        return {("~", *identity(response)): design.response} | {identity(f): f.group for f in design.features}

    written, made = columns(model), columns(on_the_page)
    lacking = [name for column, name in written.items() if column not in made]
    if not model.intercept:
        raise _cannot_show(["- 1"])
    if written.keys() != made.keys():
        raise _cannot_show(lacking or [model.formula])
    terms = terms_by_name(on_the_page.design)
    return [terms[made[identity(feature)]] for feature in model.design.features]


def _cannot_show(parts: Iterable[str]) -> OptionError:
    template = N_(
        "The page has no control for this part of the study: {parts}. So it shows none of it. Run the file "
        "with {command}, or choose the variables afresh here."
    )
    return OptionError("not_on_the_page", template, parts=list(dict.fromkeys(parts)), command="ridgelab run")

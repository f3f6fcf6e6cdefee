"""REGRESSION, and the variables that its /SAVE adds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import cast

import numpy as np

import ridgelab as rl
from ridgelab.common.errors import FitError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data import Column
from ridgelab.fitting.diagnostics.correlations import Correlations
from ridgelab.fitting.diagnostics.pairwise import PairwiseCorrelations
from ridgelab.fitting.diagnostics.residuals import Residuals
from ridgelab.fitting.selection.stepwise import StepwiseFit, TermBlock, select_in_blocks
from ridgelab.fitting.selection.thresholds import Thresholds
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.spss_syntax.dataset import Dataset, Variable, named_twice, new_names
from ridgelab.spss_syntax.grammar import parse_expression
from ridgelab.spss_syntax.keywords import (
    Items,
    keyword_of,
    one_number,
    options,
    required,
    spelled,
    subcommands,
    unsupported,
)
from ridgelab.spss_syntax.pairwise_model import PairwiseModel
from ridgelab.spss_syntax.procedures import formula_of, model_of
from ridgelab.spss_syntax.results import Analysis
from ridgelab.spss_syntax.session import Session

_METHODS = {
    "ENTER": "enter",
    "REMOVE": "remove",
    "FORWARD": "forward",
    "BACKWARD": "backward",
    "STEPWISE": "both",
}
_CRITERIA = {
    "PIN": "p_enter",
    "POUT": "p_remove",
    "FIN": "f_enter",
    "FOUT": "f_remove",
    "TOLERANCE": "tolerance",
}
_SHOWN = ("COEFFICIENTS", "OUTS", "R", "ANOVA", "COLLIN", "TOLERANCE", "CHANGE", "ZPP", "CI")
_NOT_SHOWN = ("BCOV", "XTX", "SES", "F", "SELECTION", "HISTORY", "LINE", "END")
_STATISTICS = (*_SHOWN, "DEFAULTS", "ALL", *_NOT_SHOWN)
_DISPLAYS = {
    "DESCRIPTIVES": r"\b(MEA\w*|STD\w*|COR\w*|SIG|N|DEF\w*)\b",
    "RESIDUALS": r"\b(DUR|DEF|HIS|NOR)\w*( \(\w*RES\w*\))?",
    "CASEWISE": r"\b(DEF|PLO)\w*( \(\w*RES\w*\))?|\bOUT\w* \(3\)",
    "SCATTERPLOT": r"\(\* \w*RES\w* \* \w*PRE\w*\)",
}
"""What the report has of each of these subcommands."""
_ONCE = ("VARIABLES", "DEPENDENT", "REGWGT", "ORIGIN", "NOORIGIN")
_REPEATABLE = ("CRITERIA", "STATISTICS", "MISSING", *_DISPLAYS, "SAVE")
_SKIPPED = ("PARTIALPLOT", "OUTFILE", "WIDTH", "TEMPLATE")
_SELECT = re.compile(
    r"""'[^']*'|"[^"]*"|(?:^|/)\s*SEL(?:E|EC|ECT)?\b\s*=?((?:'[^']*'|[^/])*)""", re.IGNORECASE
)
_CHOSEN = "$SELECT"

_SAVED_AS = {
    **{word: word[:3] for word in ("PRED", "RESID", "ZPRED", "ZRESID", "SRESID", "SDRESID", "DRESID")},
    **{word: word[:3] for word in ("ADJPRED", "COOK", "LEVER", "MAHAL", "SEPRED", "COVRATIO")},
    **{"DFBETA": "DFB", "SDBETA": "SDB", "DFFIT": "DFF", "SDFIT": "SDF", "MCIN": "LMCI", "ICIN": "LICI"},
}
"""Each keyword of /SAVE, and what the name of its variable starts with."""


@dataclass
class _Request:
    given: dict[str, Items] = field(default_factory=dict)
    methods: list[tuple[str, Items]] = field(default_factory=list)
    select: str | None = None
    """The test of /SELECT, as typed."""

    def options(self, keyword: str, known: tuple[str, ...]) -> dict[str, Items]:
        return options(self.given.get(keyword, ()), known, keyword)


def regression(session: Session, text: str) -> list[Analysis]:
    request, dataset = _request(session, text), session.dataset
    _list_skipped(session, request)
    responses = dataset.numeric(request.given["DEPENDENT"])
    variables, blocks = _blocks(dataset, request, responses)
    return [
        _outcome(session, request, [name, *(other for other in variables if other != name)], blocks)
        for name in responses
    ]


def _list_skipped(session: Session, request: _Request) -> None:
    """The output that was asked for and will not be given."""
    statistics = request.options("STATISTICS", _STATISTICS)
    session.skip(*(f"REGRESSION /STATISTICS {keyword}" for keyword in _NOT_SHOWN if keyword in statistics))
    for keyword, given in _DISPLAYS.items():
        shown = re.compile(given, re.IGNORECASE)
        asked = " ".join(map(spelled, request.given.get(keyword, ())))
        if left := " ".join(shown.sub("", asked).split()):
            session.skip(f"REGRESSION /{keyword} {left}")


def _request(session: Session, text: str) -> _Request:
    request, late_criteria = _Request(), False
    if tests := [match[1] for match in _SELECT.finditer(text) if match[1] is not None]:
        if tests[1:]:
            raise unsupported("/SELECT … /SELECT")
        request.select = None if tests[0].strip("() \n").upper() == "ALL" else tests[0]
        text = _SELECT.sub(lambda match: match[0] if match[1] is None else "", text)
    for keyword, items in subcommands(text, (*_ONCE, *_REPEATABLE, "METHOD", *_METHODS, *_SKIPPED)):
        if keyword == "METHOD":
            if not items or not (method := keyword_of(items[0], _METHODS)):
                raise unsupported(f"/METHOD {spelled(*items[:1])}")
            keyword, items = method, items[1:]
        if keyword in _METHODS:
            if late_criteria:
                raise unsupported("/METHOD … /CRITERIA … /METHOD")
            request.methods.append((_METHODS[keyword], items))
        elif keyword in _SKIPPED:
            session.skip(f"REGRESSION /{keyword}")
        elif keyword in _ONCE and keyword in request.given:
            raise unsupported(f"/{keyword} … /{keyword}")
        elif keyword.endswith("ORIGIN") and items:
            raise unsupported(f"/{keyword} {spelled(*items)}")
        else:
            request.given[keyword] = (*request.given.get(keyword, ()), *items)
            late_criteria |= keyword == "CRITERIA" and bool(request.methods)
    if not request.given.get("DEPENDENT"):
        raise required("/DEPENDENT")
    request.methods = request.methods or [("enter", ())]
    return request


def _blocks(dataset: Dataset, request: _Request, responses: list[str]) -> tuple[list[str], list[TermBlock]]:
    """Every variable that decides which cases are complete, and the blocks.

    TO follows the order of /VARIABLES, where that is given. A method with no list takes all the predictors.
    """
    declared, variables = request.given.get("VARIABLES", ()), []
    if declared and spelled(*declared).upper() != "(COLLECT)":
        variables = dataset.numeric(declared)
        dataset = dataset.keeping(variables)
    lists = [dataset.numeric(items) if items else None for _, items in request.methods]
    named = [name for names in lists for name in names or ()]
    variables = list(dict.fromkeys([*named, *variables, *responses]))
    if not (predictors := [name for name in variables if name not in responses]):
        raise required("/METHOD=ENTER x1 x2 …")
    blocks = [
        TermBlock(method, [name for name in names or predictors if name not in responses])
        for (method, _), names in zip(request.methods, lists, strict=True)
    ]
    return variables, blocks


def _thresholds(request: _Request) -> Thresholds:
    given = request.options("CRITERIA", (*_CRITERIA, "CIN", "DEFAULTS"))
    limits = {
        _CRITERIA[word]: one_number(items, word)
        for word, items in given.items()
        if word in _CRITERIA and items
    }
    by_f = bool(given.keys() & {"FIN", "FOUT"})
    if by_f and given.keys() & {"PIN", "POUT"}:
        raise OptionError(
            "mixed_criteria", N_("/CRITERIA takes PIN and POUT, or FIN and FOUT, but not both kinds.")
        )
    return Thresholds.of("f" if by_f else "p", **limits)


def _selected(session: Session, test: str | None) -> Dataset:
    """With the filter narrowed to the cases of /SELECT."""
    dataset = session.dataset
    if test is None:
        return dataset
    chosen = session.test(parse_expression(test), dataset.active) == 1
    if not chosen.any():
        raise FitError("no_cases_selected", N_("/SELECT has left no cases. Check its test."))
    variable = Variable(Column(_CHOSEN, "number"), chosen.astype(float))
    return replace(dataset.changed(_CHOSEN, variable), filter=_CHOSEN)


def _model(dataset: Dataset, request: _Request, names: list[str]) -> Model:
    """Pairwise deletion is listwise where every case has all of the variables or none."""
    given = request.given
    weights = dataset.one_numeric(given["REGWGT"]) if "REGWGT" in given else None
    if "PAIRWISE" in request.options("MISSING", ("LISTWISE", "PAIRWISE")):
        cases = dataset.cases(names)
        lacking = np.isnan([cases.values[name] for name in names])
        if (lacking != lacking[0]).any():
            if clash := next((word for word in ("REGWGT", "ORIGIN") if word in given), None):
                raise unsupported(f"/MISSING PAIRWISE /{clash}")
            return PairwiseModel.of(cases, formula_of(names[0], names[1:]), dataset.weight)
    return model_of(dataset, names, weights=weights, intercept="ORIGIN" not in given)


def _outcome(session: Session, request: _Request, names: list[str], blocks: list[TermBlock]) -> Analysis:
    dataset = _selected(session, request.select)
    model = _model(dataset, request, names)
    statistics = request.options("STATISTICS", _STATISTICS)
    percent = one_number(statistics["CI"], "CI") if statistics.get("CI") else 95
    named = {term for block in blocks for term in block.terms}
    candidates = model.keep([index for index, name in enumerate(model.names) if name in named])
    fit = cast(StepwiseFit, select_in_blocks(candidates, blocks, _thresholds(request), level=percent / 100))
    diagnoses = statistics.keys() & {"COLLIN", "ALL"} and fit.model.names
    residuals, saved = _casewise(session, request, fit)
    return Analysis(
        fit,
        correlations=_correlations(model) if "DESCRIPTIVES" in request.given else None,
        collinearity=rl.collinearity(fit.model) if diagnoses else None,
        residuals=residuals,
        shows_partials=bool(statistics.keys() & {"ZPP", "ALL"}),
        saved=saved,
        cases=None if request.select is None else int(dataset.active.sum()),
    )


def _correlations(model: Model) -> Correlations | PairwiseCorrelations:
    return model.correlations if isinstance(model, PairwiseModel) else rl.correlations(model, one_tailed=True)


def _casewise(
    session: Session, request: _Request, fit: StepwiseFit
) -> tuple[Residuals | None, dict[str, Array]]:
    """The residuals to show, and the variables of /SAVE.

    SPSS also gives leverage and the like to cases that were not fitted whole, by other formulas. So after
    /SELECT or pairwise deletion, only what follows from the predictions is saved.
    """
    to_save, has_rows = request.options("SAVE", tuple(_SAVED_AS)), fit.model.has_rows
    shown = [word for word in ("RESIDUALS", "CASEWISE", "SCATTERPLOT") if word in request.given]
    if not has_rows:
        session.skip(*(f"REGRESSION /{word}" for word in shown))
    residuals = rl.residuals(fit, all_rows=bool(to_save)) if has_rows and (shown or to_save) else None
    available = _predictions(session.dataset, fit) if to_save else {}
    if to_save and residuals and request.select is None:
        available |= _measures_of_cases(session.dataset, residuals)
    return residuals if shown else None, _save_variables(session, to_save, available)


def _save_variables(
    session: Session, asked: Mapping[str, Items], available: Mapping[str, Array]
) -> dict[str, Array]:
    """Add the variables to the dataset, and give them. Those that cannot be had are listed as skipped."""
    saved = {}
    for keyword, items in asked.items():
        if keyword not in available:
            session.reserved.add(_free_name(session, _SAVED_AS[keyword]))
            session.skip(f"REGRESSION /SAVE {keyword}")
            continue
        name = new_names(items)[0] if items else _free_name(session, _SAVED_AS[keyword])
        if session.dataset.lookup(name):
            raise named_twice()
        saved[name] = available[keyword]
        if session.permanent is None:
            session.dataset = session.dataset.assigned(name, saved[name])
        else:
            # The values belong to cases that TEMPORARY has selected, so they are shown but not kept.
            session.reserved.add(name)
    return saved


def _free_name(session: Session, root: str) -> str:
    names = (f"{root}_{number}" for number in count(1))
    return next(name for name in names if name not in session.reserved and not session.dataset.lookup(name))


def _predictions(dataset: Dataset, fit: StepwiseFit) -> dict[str, Array]:
    """A value for each case. A prediction needs only the predictors, so cases outside the fit get one."""
    model = fit.model
    predictors = np.reshape([dataset.valid(name) for name in model.names], (-1, dataset.size)).T
    predicted = np.where(dataset.active, fit.values_at(predictors), np.nan)
    measures = {"PRED": predicted, "RESID": dataset.valid(model.response) - predicted}
    if _is_plain(model):
        deviation = np.sqrt(fit.anova[0].sum_of_squares / (model.n - 1)) or np.nan
        measures["ZRESID"] = measures["RESID"] / (fit.summary.sigma or np.nan)
        measures["ZPRED"] = (predicted - model.summary.mean.hi[-1]) / deviation
    return measures


def _measures_of_cases(dataset: Dataset, residuals: Residuals) -> dict[str, Array]:
    """Leverage and influence, which only the cases of the fit have."""
    rows, model = residuals.rows, residuals.model
    used = np.flatnonzero(dataset.active)[rows.row - 1]

    def spread(values: Array) -> Array:
        full = np.full(dataset.size, np.nan)
        full[used] = np.where(np.isfinite(values), values, np.nan)
        return full

    measures = {
        "SRESID": spread(rows.studentized_internal),
        "SDRESID": spread(rows.studentized_external),
        "DRESID": spread(rows.deleted),
        "ADJPRED": spread(rows.observed - rows.deleted),
        "COOK": spread(rows.cooks_distance),
        "DFFIT": spread(rows.deleted - rows.residual),
        "SDFIT": spread(rows.dffits),
    }
    if _is_plain(model):
        centred = spread(rows.leverage - 1 / model.n)
        measures |= {"LEVER": centred, "MAHAL": centred * (model.n - 1)}
    return measures


def _is_plain(model: Model) -> bool:
    """Whether it is unweighted, with an intercept and predictors, as the standardized measures assume."""
    return model.weighting.weights is None and model.intercept and bool(model.names)

"""LOGISTIC REGRESSION, with its terms entered in blocks."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

import ridgelab as rl
from ridgelab.common.options import checked_number
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.selection.stepwise import TermBlock, select_in_blocks
from ridgelab.fitting.selection.thresholds import Thresholds
from ridgelab.model import Model
from ridgelab.model.formula.tree import Name, Text, number_text, quoted, to_text
from ridgelab.model.problem.firth import Firth
from ridgelab.model.problem.working import is_firths, scores_of
from ridgelab.numerics.distributions import chi2_upper
from ridgelab.spss_syntax.dataset import Dataset
from ridgelab.spss_syntax.grammar import Item
from ridgelab.spss_syntax.keywords import (
    Items,
    before_and_after,
    is_text,
    keyword_of,
    one_number,
    options,
    required,
    spelled,
    subcommands,
    unsupported,
)
from ridgelab.spss_syntax.results import Analysis, Classification, JointTest
from ridgelab.spss_syntax.session import Session

_RUN = ("VARIABLES", "METHOD", "ENTER", "CATEGORICAL", "CONTRAST", "PRINT", "CRITERIA", "MISSING")
_SKIPPED = ("CLASSPLOT", "CASEWISE", "ID", "EXTERNAL", "OUTFILE")
_SHOWN, _NOT_SHOWN = ("DEFAULT", "SUMMARY", "GOODFIT", "CI"), ("CORR", "ITER", "ALL")
_CRITERIA = ("CUT", "PIN", "POUT", "ITERATE", "BCON", "LCON", "EPS")
"""The fit goes on to the maximum and selects nothing, so only CUT has anything to set."""

Term = tuple[str, ...]
"""A variable, or those of an interaction."""


def logistic_regression(session: Session, text: str) -> list[Analysis]:
    dataset, given, lists, references = session.dataset, dict[str, Items](), list[Items](), dict[str, Items]()
    for keyword, items in subcommands(text, (*_RUN, "ORIGIN", "NOORIGIN", *_SKIPPED), "VARIABLES"):
        if keyword == "METHOD" and not (items and keyword_of(items[0], ["ENTER"])):
            raise unsupported(f"/METHOD {spelled(*items[:1])}")
        if keyword in ("METHOD", "ENTER"):
            lists.append(items[keyword == "METHOD" :])
        elif keyword == "CONTRAST":
            references |= _contrast(dataset, items)
        elif keyword in _SKIPPED:
            session.skip(f"LOGISTIC REGRESSION /{keyword}")
        else:
            given[keyword] = (*given.get(keyword, ()), *items)
    options(given.get("MISSING", ()), ("EXCLUDE",), "MISSING")
    printed = options(given.get("PRINT", ()), _SHOWN + _NOT_SHOWN, "PRINT")
    session.skip(*(f"LOGISTIC REGRESSION /PRINT {keyword}" for keyword in _NOT_SHOWN if keyword in printed))
    level = one_number(printed["CI"], "CI") / 100 if printed.get("CI") else 0.95
    cut = options(given.get("CRITERIA", ()), _CRITERIA, "CRITERIA").get("CUT")

    before, after = before_and_after(given.get("VARIABLES", ()), "WITH")
    declared = list(_terms(dataset, after or ()))
    blocks = [list(_terms(dataset, items)) or declared for items in lists or [()]]
    if not before or len(responses := dataset.listed(before)) > 1 or not all(blocks):
        raise required("VARIABLES y /METHOD=ENTER x1 x2 …")
    if categorical := given.get("CATEGORICAL"):
        references = dict.fromkeys(dataset.listed(categorical), ()) | references
    terms = list({frozenset(term): term for block in blocks for term in block}.values())
    model = _model(dataset, responses[0], terms, declared, references, intercept="ORIGIN" not in given)
    fit = rl.logistic(model, level=level) if len(blocks) == 1 else _in_blocks(model, blocks, level)
    cutoff = checked_number("CUT", one_number(cut, "CUT"), 0, 1) if cut else 0.5
    return [Analysis(fit, classification=_classification(fit, cutoff), joint_tests=tuple(_joint_tests(fit)))]


def _contrast(dataset: Dataset, items: Items) -> dict[str, Items]:
    """As in `(race)=Indicator(1)`: the variable, and the place of its reference category if it is given."""
    if not items or not isinstance(items[0], tuple):
        raise required("/CONTRAST (x)=INDICATOR")
    reference = options(items[1:], ("INDICATOR",), "CONTRAST").get("INDICATOR", ())
    return dict.fromkeys(dataset.listed(items[0]), reference)


def _terms(dataset: Dataset, items: Items) -> Iterator[Term]:
    """BY or * joins the variables on each side of it."""
    runs: list[list[Item]] = [[]]
    for item in items:
        if isinstance(item, Name) and item.name.upper() in ("BY", "*"):
            runs.append([])
        else:
            runs[-1].append(item)
    term: Term = ()
    for run in runs if items else ():
        # A list has each variable once, but one may come again to open an interaction.
        spans = any(keyword_of(item, ["TO"]) for item in run) or not run
        first, *others = (
            dataset.listed(run) if spans else [name for each in run for name in dataset.listed([each])]
        )
        term = (*term, first)
        for name in others:
            yield term
            term = (name,)
    if term:
        yield term


def _model(
    dataset: Dataset,
    response: str,
    terms: Sequence[Term],
    declared: Sequence[Term],
    references: Mapping[str, Items],
    *,
    intercept: bool,
) -> Model:
    """As in SPSS, the event is the later of the two values, and a text variable is categorical."""
    names = list(dict.fromkeys([response, *(name for term in (*terms, *declared) for name in term)]))
    cases = dataset.cases(names)
    values = {name: cases.values[name] for name in names}
    present = [each.astype(bool) if is_text(each) else ~np.isnan(each) for each in values.values()]
    counted = [cases.values[dataset.weight] > 0] if dataset.weight else []
    complete = np.all([*present, *counted], axis=0)
    levels = {
        name: [each if isinstance(each, str) else number_text(each) for each in np.unique(cells[complete])]
        for name, cells in values.items()
        if name in (response, *references) or is_text(cells)
    }
    # A variable that is declared and not entered still decides which cases are complete.
    masked = values[response].copy()
    masked[~complete] = None if is_text(masked) else np.nan
    cases = cases.holding({**cases.values, response: masked})

    def written(name: str) -> str:
        if not levels.get(name):
            return quoted(name)
        place = one_number(given, "INDICATOR") if (given := references.get(name)) else len(levels[name])
        if place not in range(1, len(levels[name]) + 1):
            raise unsupported(f"/CONTRAST ({name})=INDICATOR({number_text(place)})")
        exact = ", exact=1" * is_text(values[name])
        return f"factor({quoted(name)}, {to_text(Text(levels[name][int(place) - 1]))}{exact})"

    right = " + ".join(":".join(map(written, term)) for term in terms)
    formula = f"{quoted(response)} ~ {right}{'' if intercept else ' - 1'}"
    event = levels[response][-1] if levels[response] else None
    model = Model(cases, formula, family="binomial", event=event, frequencies=dataset.weight, time="none")
    for term, name in zip(terms, _names(model, terms), strict=True):
        # SPSS leaves out the reference category even where no lower term or constant stands for it.
        if len(model.design.groups[name]) > math.prod(
            len(levels[each]) - 1 for each in term if each in levels
        ):
            raise unsupported(" BY ".join(term) + " /ORIGIN" * (not intercept))
    return model


def _names(model: Model, terms: Sequence[Term]) -> list[str]:
    design = model.design
    by_variables = {frozenset(design.sources[first]): name for name, (first, *_rest) in design.groups.items()}
    return [by_variables[frozenset(term)] for term in terms]


def _in_blocks(model: Model, blocks: Sequence[Sequence[Term]], level: float) -> Fit:
    entered = [TermBlock("enter", _names(model, block)) for block in blocks]
    return select_in_blocks(model, entered, Thresholds.of("p", tolerance=0), level=level)


def _joint_tests(fit: Fit) -> Iterator[JointTest]:
    """Firth's fit has its penalized likelihood ratio in place of Wald's test."""
    assert fit.covariance_factor is not None
    for term, columns in fit.design.groups.items():
        if len(own := [index + 1 for index in columns if fit.in_fit[index]]) < 2:
            continue
        if is_firths(fit.model):
            yield JointTest(term, *Firth.of(fit.model).test(np.eye(len(fit.slopes) + 1)[own]))
        else:
            factor, slopes = fit.covariance_factor[own], fit.columns.estimate[own]
            chi_squared = float(slopes @ np.linalg.solve(factor @ factor.T, slopes))
            yield JointTest(term, chi_squared, len(own), chi2_upper(chi_squared, len(own)))


def _classification(fit: Fit, cutoff: float) -> Classification:
    scores = scores_of(fit.model, fit.plane)
    predicted = fit.family.mean(scores.log_odds) >= cutoff
    others, events = (
        (float(n[~predicted].sum()), float(n[predicted].sum())) for n in (scores.others, scores.events)
    )
    return Classification(cutoff, others, events)

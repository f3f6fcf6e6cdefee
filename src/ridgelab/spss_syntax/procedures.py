"""CORRELATIONS, RIDGEREG, CURVEFIT and NLR."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import ridgelab as rl
from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import folded
from ridgelab.fitting.diagnostics.correlations import Correlations
from ridgelab.fitting.diagnostics.pairwise import PairwiseCorrelations
from ridgelab.model import Model
from ridgelab.model.formula.tree import names_in, quoted, to_text
from ridgelab.spss_syntax.dataset import Dataset
from ridgelab.spss_syntax.keywords import (
    Items,
    before_and_after,
    each_once,
    one_number,
    options,
    required,
    spelled,
    subcommands,
    unsupported,
)
from ridgelab.spss_syntax.model_program import ModelProgram
from ridgelab.spss_syntax.results import Analysis
from ridgelab.spss_syntax.script import misplaced
from ridgelab.spss_syntax.session import Session

_NO_K = 999
"""The default of the macro's /K, which asks for the trace."""
_FAMILIES = (
    *("LINEAR", "LOGARITHMIC", "INVERSE", "QUADRATIC", "CUBIC", "COMPOUND"),
    *("POWER", "S", "GROWTH", "EXPONENTIAL", "LGSTIC"),
)


def formula_of(response: str, predictors: Sequence[str], *, intercept: bool = True) -> str:
    return f"{quoted(response)} ~ {' + '.join(map(quoted, predictors)) or 1}{'' if intercept else ' - 1'}"


def model_of(
    dataset: Dataset, names: Sequence[str], *, weights: str | None = None, intercept: bool = True
) -> Model:
    """The first of `names` on the others, with listwise deletion and the case weights."""
    formula = formula_of(names[0], names[1:], intercept=intercept)
    return Model(
        dataset.cases(names, weights), formula, weights=weights, frequencies=dataset.weight, time="none"
    )


def correlations(session: Session, text: str) -> list[Analysis]:
    lists: list[Items] = []
    printed: dict[str, Items] = {}
    missing: dict[str, Items] = {}
    for keyword, items in subcommands(
        text, ("VARIABLES", "PRINT", "MISSING", "STATISTICS", "CI"), "VARIABLES"
    ):
        if keyword == "VARIABLES":
            lists.append(items)
        elif keyword == "PRINT":
            printed |= options(
                items, ("TWOTAIL", "ONETAIL", "SIG", "NOSIG", "FULL", "LOWER", "LNODIAG"), keyword
            )
        elif keyword == "MISSING":
            missing |= options(items, ("PAIRWISE", "LISTWISE", "EXCLUDE"), keyword)
        elif keyword == "CI":
            session.skip("CORRELATIONS /CI")
        elif options(items, ("DESCRIPTIVES", "XPROD", "ALL"), keyword).keys() - {"DESCRIPTIVES"}:
            session.skip("CORRELATIONS /STATISTICS XPROD")
    return [
        _correlations_of(session.dataset, items, "LISTWISE" in missing, "ONETAIL" in printed)
        for items in lists or [()]
    ]


def _correlations_of(dataset: Dataset, items: Items, listwise: bool, one_tailed: bool) -> Analysis:
    before, after = before_and_after(items, "WITH")
    rows = dataset.numeric(before)
    columns = rows if after is None else dataset.numeric(after)
    names = list(dict.fromkeys([*rows, *columns]))
    if len(names) < 2:
        raise FormulaError("one_variable", N_("A correlation needs two variables."))
    result: Correlations | PairwiseCorrelations
    if listwise:
        result = rl.correlations(model_of(dataset, names), one_tailed=one_tailed)
    else:
        cases, formula = dataset.cases(names), formula_of(names[0], names[1:])
        result = rl.pairwise_correlations(cases, formula, one_tailed=one_tailed, frequencies=dataset.weight)
    down, across = set(rows), set(columns)
    asked = (p for p in result.pairs if (p.a in down and p.b in across) or (p.b in down and p.a in across))
    return Analysis(replace(result, pairs=tuple(asked)))


def ridgereg(session: Session, text: str) -> list[Analysis]:
    known = ("DEPENDENT", "ENTER", "START", "STOP", "INC", "K", "DEBUG")
    given, dataset = each_once(text, known), session.dataset
    for keyword, typed in (("DEPENDENT", "DEP"), ("ENTER", "ENTER")):
        if not given.get(keyword):
            raise required(typed)
    model = model_of(dataset, [dataset.one_numeric(given["DEPENDENT"]), *dataset.numeric(given["ENTER"])])
    numbers = {"START": 0.0, "STOP": 1.0, "INC": 0.05, "K": _NO_K}
    numbers |= {keyword: one_number(given[keyword], keyword) for keyword in numbers if keyword in given}
    if numbers["K"] != _NO_K:
        return [Analysis(rl.ridge(model, numbers["K"]))]
    return [Analysis(rl.trace(model, start=numbers["START"], stop=numbers["STOP"], step=numbers["INC"]))]


def curvefit(session: Session, text: str) -> list[Analysis]:
    known = ("VARIABLES", "MODEL", "CONSTANT", "NOCONSTANT", "UPPERBOUND", "CIN", "PLOT", "PRINT")
    display = ("ID", "SAVE", "TEMPLATE")
    given, dataset = each_once(text, known + display, "VARIABLES"), session.dataset
    session.skip(*(f"CURVEFIT /{keyword}" for keyword in display if keyword in given))
    before, after = before_and_after(given.get("VARIABLES", ()), "WITH")
    responses = dataset.numeric(before)
    dataset, predictor = _with_time(dataset) if after is None else (dataset, dataset.one_numeric(after))
    families = list(options(given.get("MODEL", ()), (*_FAMILIES, "ALL"), "MODEL")) or ["LINEAR"]
    bound = given.get("UPPERBOUND")
    curve = partial(
        rl.curve,
        families=_FAMILIES if "ALL" in families else families,
        upper_bound=one_number(bound, "UPPERBOUND") if bound and spelled(*bound).upper() != "NO" else None,
        intercept="NOCONSTANT" not in given,
        frequencies=dataset.weight,
    )
    lacking = np.isnan([dataset.valid(name) for name in responses]).any(axis=0)
    for name in responses:  # SPSS leaves out a case that lacks any of the responses.
        dataset = dataset.assigned(name, np.where(lacking, np.nan, dataset.stored(name)))
    cases = dataset.cases([*responses, predictor])
    return [Analysis(curve(cases, formula_of(name, [predictor]))) for name in responses]


def _with_time(dataset: Dataset) -> tuple[Dataset, str]:
    """With a variable that numbers the cases in use."""
    name = "case"
    while dataset.lookup(name):
        name += "_"
    return dataset.assigned(name, np.cumsum(dataset.active, dtype=float)), name


def model_program(session: Session, text: str) -> None:
    session.program = ModelProgram.of(text)


def derivatives(session: Session, text: str) -> None:
    if session.program is None:
        raise misplaced("DERIVATIVES", "MODEL PROGRAM")
    session.program.in_derivatives = True
    session.skip("DERIVATIVES")


def nlr(session: Session, text: str) -> list[Analysis]:
    """The fit goes on to the minimum, so /CRITERIA has nothing to set."""
    program, session.program, dataset = session.program, None, session.dataset
    if program is None:
        raise misplaced("NLR", "MODEL PROGRAM")
    display = ("CRITERIA", "OUTFILE", "SAVE")
    given = each_once(text, ("PRED", *display), "DEPENDENT")
    session.skip(*(f"NLR /{keyword}" for keyword in display if keyword in given))
    response = dataset.one_numeric(before_and_after(given.get("DEPENDENT", ()), "WITH")[0])
    if folded(response) in program.defined:
        raise unsupported(f"MODEL PROGRAM … COMPUTE {response}")
    predicted = spelled(*given.get("PRED", ())) or "PRED"
    if (expression := program.defined.get(folded(predicted))) is None:
        raise misplaced("NLR", f"COMPUTE {predicted} = …")
    cases = dataset.cases([response, *(name for name in names_in(expression) if name not in program.start)])
    program.check_conditions(expression, cases)
    formula = f"{quoted(response)} ~ {to_text(expression)}"
    return [Analysis(rl.nonlinear(cases, formula, start=program.start, frequencies=dataset.weight))]

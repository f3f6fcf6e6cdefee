"""For one predictor: the scatter plot with the curve families, and a model that the user types."""

from typing import Any

from ridgelab.common import lists
from ridgelab.common.errors import Option
from ridgelab.data import Source
from ridgelab.fitting.nonlinear.curve import Curves, curve
from ridgelab.fitting.nonlinear.fit import NonlinearFit
from ridgelab.fitting.nonlinear.fit import nonlinear as fit_nonlinear
from ridgelab.model.formula.columns import Columns
from ridgelab.model.where import selected
from ridgelab.report import curve as curve_report
from ridgelab.report import nonlinear as nonlinear_report
from ridgelab.report.document import Block, Bullets, Figure, Table
from ridgelab.report.wording import page_wording
from ridgelab.web.choices import as_ascii, typed_value
from ridgelab.web.formulas import plainest
from ridgelab.web.markup import markup
from ridgelab.web.views.reports import download
from ridgelab.web.work import Work


@page_wording()
def families(work: Work) -> object:
    """The picture, the ranking and the best equation, and the `more` that stays folded away."""
    fitted = _families(work)
    blocks = curve_report.body(fitted)
    if not (tables := [block for block in blocks if isinstance(block, Table)]):
        return {"html": markup(blocks), "more": ""}
    more: list[Block] = [*(block for block in blocks if isinstance(block, Bullets)), *tables[1:]]
    return {"html": _shown([block for block in blocks if block not in more]), "more": markup(more)}


def nonlinear(work: Work) -> object:
    return {"html": _shown(nonlinear_report.body(_nonlinear(work)))}


def families_file(work: Work) -> object:
    return download(work, "curves.docx", _families(work))


def nonlinear_file(work: Work) -> object:
    return download(work, "nonlinear.docx", _nonlinear(work))


def _shown(blocks: list[Block]) -> str:
    """The picture comes first."""
    first = [block for block in blocks if isinstance(block, Figure)][:1]
    return markup([*first, *(block for block in blocks if block not in first)], figures=True)


def _families(work: Work) -> Curves:
    """Of the columns as they are, since the families take their own logarithms."""
    chosen, refit = work.variables, bool(work.choices.curve.get("refit"))
    formula = plainest(
        lambda spell: f"{spell(chosen.response)} ~ {' + '.join(map(spell, chosen.predictors))}", work.source
    )
    key = (curve, work.source, chosen, refit)
    return work.data.results.get(key, lambda: curve(_rows(work), formula, refit=refit, **_weighting(work)))


def _nonlinear(work: Work) -> NonlinearFit:
    texts = work.choices.curve
    formula = _with_response(texts.get("model", ""), work)
    options = {
        "start": lists.values(Option("start"), as_ascii(texts.get("start", ""))),
        "fixed": lists.values(Option("fixed"), as_ascii(texts.get("fixed", ""))),
        "bounds": typed_value("bounds", "bounds", texts.get("bounds", "")),
        **_weighting(work),
    }
    key = (formula, work.source, work.variables, repr(options))
    return work.data.results.get(key, lambda: fit_nonlinear(_rows(work), formula, **options))


def _with_response(typed: str, work: Work) -> str:
    """It may be left out of what is typed."""
    if Columns(work.source).parse(typed)[1] is not None:
        return typed
    return f"{plainest(lambda spell: spell(work.variables.response), work.source)} ~ {typed}"


def _rows(work: Work) -> Source:
    return selected(work.source, work.variables.where or None)


def _weighting(work: Work) -> dict[str, Any]:
    return {"weights": work.variables.weights or None, "frequencies": work.variables.frequencies or None}

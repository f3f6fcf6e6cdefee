"""The terms, their curves, the rules' marks and the suggested drops: all that stays as k moves."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from ridgelab.common.i18n import _
from ridgelab.estimators.trace import trace_span
from ridgelab.fitting.selection.k_rules import k_rules
from ridgelab.report import k_rules as rules_report
from ridgelab.report.document import Bullets, Paragraph
from ridgelab.report.layout import MAX_ACROSS, largest, largest_first
from ridgelab.report.method_names import rule_description
from ridgelab.report.numbers import k_value
from ridgelab.report.phrases import joined, paragraph
from ridgelab.report.trace import readings
from ridgelab.report.wording import sentence, worded
from ridgelab.web import limits, methods
from ridgelab.web.markup import markup
from ridgelab.web.work import Work


def listed_columns(work: Work) -> list[str]:
    """The columns of the design that have a row beside the trace. Of many, the largest come first."""
    model = work.model.as_sample

    def columns() -> list[str]:
        sizes = dict(zip(model.names, np.abs(work.of_all_terms.trace.standardized).max(axis=0), strict=True))
        return list(largest_first(model.names, sizes.__getitem__)[: limits.MAX_LISTED_TERMS])

    return model.remembered(listed_columns, columns)


def terms(work: Work) -> object:
    """The switches. A factor has one, for all of its columns."""
    model, names, listed, behind = work.model.as_sample, work.names, listed_columns(work), work.terms
    term_of = {model.names[index]: term for term, indices in model.design.groups.items() for index in indices}
    columns = defaultdict(list)
    for column in listed:
        columns[term_of[column]].append(column)
    switches = [
        {"name": name, "term": behind[name], "label": names.cell(name), "columns": own}
        for name, own in columns.items()
    ]
    note = _(
        "The {shown} terms with the largest coefficients are listed, of {total}.",
        shown=len(listed),
        total=len(model.names),
    )
    return {"switches": switches, "note": note if len(listed) < len(model.names) else ""}


def curves(work: Work) -> object:
    model, listed = work.traced, set(listed_columns(work))
    span = trace_span(model)
    columns = [index for index, name in enumerate(model.names) if name in listed]
    paths = span.trace.standardized[:, columns]
    drawn = largest(np.abs(paths).max(axis=0))
    note = _("The {shown} largest curves are drawn.", shown=MAX_ACROSS)
    return {
        "bend": span.bend,
        "end": span.end,
        "cap": span.cap,
        "k": span.trace.k,
        "html": markup(readings(span.trace)),
        "curves": [{"column": model.names[columns[each]], "values": paths[:, each]} for each in drawn],
        "note": note if len(drawn) < len(model.names) else "",
        "left": list(model.design.groups),
    }


def rules(work: Work) -> object:
    """With the expectations that the fit has, so that a mark stands where a click on it leads."""
    model, typed = work.traced, work.choices.tuning.get("ridge", {})
    options: dict[str, Any] = methods.tuning("ridge", {**typed, "k": ""}) | {"signs": work.signs}
    left = {*model.names, *model.design.groups}
    for name in options.keys() & {"signs", "bounds"}:
        options[name] = {term: value for term, value in options[name].items() if term in left} or None
    found = model.remembered((k_rules, repr(options)), lambda: k_rules(model, **options))
    marks = [
        {
            "rule": row.rule,
            "k": row.k,
            "text": f"{rule_description(row.rule)}, k = {k_value(row.k)}",
            "recommended": row.recommended,
        }
        for row in found.rules
        if math.isfinite(row.k)
    ]
    blocks = [block for block in rules_report.body(found) if not isinstance(block, Paragraph)]
    apart = _(
        "So it can differ from the prediction error beside the trace, for which each fold is fitted afresh."
    )
    return {"marks": marks, "html": markup([blocks[0], *paragraph(apart), *blocks[1:]])}


def suggestion(work: Work) -> object:
    """What the trace would drop from the terms that are switched on or, once accepted, what it has."""
    study, names = work.at_any_k(select=True), work.names
    dropped = [drop.term for drop in study.drops]
    if not dropped:
        return {"count": 0, "text": joined(*worded(study.selection, names)), "html": ""}
    if work.choices.select:
        text = _("Reading the ridge trace led to dropping {terms}.", terms=names.listed(dropped))
        reasons = worded(study.selection, names, limit=len(study.selection))
    else:
        text = _("The trace suggests dropping {terms}.", terms=names.listed(dropped))
        reasons = [sentence(drop, names, drop.suggestion()) for drop in study.drops]
    return {"count": len(dropped), "text": text, "html": markup([Bullets(reasons)])}

"""The variables that were made from the data's columns: their definitions, and the scales' reliability."""

from ridgelab.common.i18n import N_, _
from ridgelab.model.formula.tree import EVERY_ITEM, Call, Expression
from ridgelab.report import reliability
from ridgelab.report.calculations import in_words
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Paragraph
from ridgelab.report.layout import Field, table
from ridgelab.report.study.notation import Notation
from ridgelab.study.reliability import reliability_of
from ridgelab.study.study import Study

_SCORING = {
    "mean": N_("Each scale's score is the mean of its items."),
    "sum": N_("Each scale's score is the sum of its items."),
}


def title(study: Study) -> str:
    return (
        _("Variables and reliability") if reliability_of(study.model) else _("Definitions of the variables")
    )


def defined(study: Study, notation: Notation) -> list[Block]:
    result, blocks = reliability_of(study.model), list[Block]()
    definitions, typed = study.model.design.definitions, study.model.spec.define or {}
    rows = [(name, definitions[name].left) for name in typed]
    scoring = {_SCORING.get(_plain_scale(expression)) for _name, expression in rows}
    if result and len(scoring) == 1 and (alike := scoring.pop()):  # The table of the items says the rest.
        return reliability.body(result, notation.variables, lead=_(alike))
    if rows:
        fields: list[Field[tuple[str, Expression]]] = [
            Field(_("Variable"), lambda row: notation.title(row[0])),
            Field(_("Definition"), lambda row: in_words(row[1]) or typed[row[0]]),
        ]
        listing = table(_("Definitions of the variables"), rows, fields, stubs=2)
        lead = _("{table} defines the variables that were calculated from the data.", table=cite(listing))
        blocks += [Paragraph(lead), listing]
    return [*blocks, *(reliability.body(result, notation.variables) if result else ())]


def _plain_scale(expression: Expression) -> str:
    """Its function, if it is a mean or a sum that needs every item."""
    return expression.function if isinstance(expression, Call) and EVERY_ITEM in expression.arguments else ""

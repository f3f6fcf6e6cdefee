"""The report of a nonlinear fit or a curve that was loaded from a file, and so has no rows to draw."""

from collections.abc import Mapping
from typing import Any

from ridgelab.common.i18n import _
from ridgelab.fitting.saved.curves import SavedCurve
from ridgelab.report.document import Block, Code, Document, Paragraph
from ridgelab.report.layout import Field, table
from ridgelab.report.method_names import family_name
from ridgelab.report.nonlinear import ParameterRow, parameter_fields
from ridgelab.report.numbers import count, estimate, r_squared
from ridgelab.report.page import page, rows_sentence, weighting_sentence
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.wording import bullets

Row = Mapping[str, Any]


def document(fit: SavedCurve) -> Document:
    record, data = fit.record, fit.record["data"]
    families = sorted(record.get("families", ()), key=lambda row: row["rank"])
    parameters = parameter_fields(record["summary"]["level"])
    summary = table(_("Model summary"), [record["summary"]], _goodness(), stubs=0)
    blocks: list[Block] = [
        *paragraph(
            rows_sentence(data["rows_used"], data["rows_left_out"]),
            weighting_sentence(data["weights"], data["frequencies"], record["summary"]["n"]),
        ),
        Paragraph(_("The model is:")),
        Code(data["formula"]),
        *bullets(fit.findings, Names(data["labels"])),
        *(_families(record, families) if families else [summary]),
        table(_("Parameter estimates"), list(map(ParameterRow, fit.terms)), parameters),
    ]
    return page(_("Curve estimation") if families else _("Nonlinear regression"), blocks)


def _families(record: Row, families: list[Row]) -> list[Block]:
    fields: list[Field[Row]] = [
        Field(_("Rank"), lambda row: count(row["rank"])),
        Field(_("Family"), lambda row: family_name(row["family"])),
        Field(_("Equation"), lambda row: row["equation"]),
        *_goodness(),
    ]
    rows: list[Row] = [{**row, **row["original_scale"]} for row in families]
    return [
        table(_("The families, best first"), rows, fields, stubs=3),
        *paragraph(
            _("The predictor t is {predictor}.", predictor=record["predictor"]),
            _("The best fit is by this family: {family}.", family=family_name(record["best"])),
        ),
    ]


def _goodness() -> list[Field[Row]]:
    return [
        Field("R²", lambda row: r_squared(row["r_squared"])),
        Field(_("Adjusted R²"), lambda row: r_squared(row["adj_r_squared"])),
        Field(_("Standard error of the estimate"), lambda row: estimate(row["sigma"])),
    ]

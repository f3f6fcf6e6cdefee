"""What each part of the page shows, as a function of the user's choices."""

from collections.abc import Callable
from functools import partial

from ridgelab.web.views import comparing, curves, data, diagnosis, export, fit, later, sections, trace
from ridgelab.web.work import Work

VIEWS: dict[str, Callable[[Work], object]] = {
    "readable": data.readable,
    "sheets": data.sheets,
    "columns": data.columns,
    "terms": trace.terms,
    "diagnosis": diagnosis.diagnosis,
    "families": curves.families,
    "nonlinear": curves.nonlinear,
    "trace": trace.curves,
    "rules": trace.rules,
    "suggestion": trace.suggestion,
    "fit": fit.fit,
    "path": fit.path,
    "tables": fit.tables,
    "cost": comparing.cost,
    "estimators": comparing.estimators,
    "effects": sections.effects,
    "accuracy": sections.accuracy,
    "residuals": sections.residuals,
    "chapter": sections.chapter,
    "blank": later.blank,
    "grid": later.grid,
    "forecast": later.forecast,
    "scenarios_csv": export.scenarios_file,
    "predictions": later.predictions,
    "code": export.code,
    "docx": partial(export.report, ".docx"),
    "xlsx": partial(export.report, ".xlsx"),
    "html": partial(export.report, ".html"),
    "json": partial(export.report, ".json"),
    "saved_fit": export.saved_fit,
    "saved_fit_with_rows": partial(export.saved_fit, with_rows=True),
    "families_docx": curves.families_file,
    "nonlinear_docx": curves.nonlinear_file,
    "predictions_xlsx": later.predictions_file,
}

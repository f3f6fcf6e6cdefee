"""What each part of the page shows, as a function of the user's choices."""

from collections.abc import Callable
from functools import partial

from ridgelab.web.views import curves, data, fit, kinds, later, reports, trace
from ridgelab.web.work import Work

VIEWS: dict[str, Callable[[Work], object]] = {
    "readable": data.readable,
    "sheets": data.sheets,
    "columns": data.columns,
    "written": reports.written,
    "scales": kinds.scales,
    "offers": kinds.offers,
    "terms": trace.terms,
    "diagnosis": data.diagnosis,
    "families": curves.families,
    "nonlinear": curves.nonlinear,
    "trace": trace.curves,
    "rules": trace.rules,
    "suggestion": trace.suggestion,
    "fit": fit.fit,
    "path": fit.path,
    "tables": fit.tables,
    "cost": fit.cost,
    "estimators": fit.estimators,
    "effects": reports.effects,
    "accuracy": reports.accuracy,
    "residuals": reports.residuals,
    "chapter": reports.chapter,
    "blank": later.blank,
    "pasted": later.pasted,
    "grid": later.grid,
    "forecast": later.forecast,
    "study_file": reports.study_file,
    "predictions": later.predictions,
    "code": reports.code,
    "docx": partial(reports.report_file, ".docx"),
    "xlsx": partial(reports.report_file, ".xlsx"),
    "html": partial(reports.report_file, ".html"),
    "json": partial(reports.report_file, ".json"),
    "saved_fit": reports.saved_fit,
    "saved_fit_with_rows": partial(reports.saved_fit, with_rows=True),
    "families_docx": curves.families_file,
    "nonlinear_docx": curves.nonlinear_file,
    "predictions_xlsx": later.predictions_file,
}

"""What the chosen fit costs in prediction, and the other estimators."""

from ridgelab.common.i18n import _
from ridgelab.fitting.resampling.compare import Entry, compare
from ridgelab.report import compare as compare_report
from ridgelab.report.layout import Field, table
from ridgelab.report.method_names import method_name
from ridgelab.report.numbers import k_value, number, r_squared
from ridgelab.web.markup import markup
from ridgelab.web.work import Work


def cost(work: Work) -> object:
    """The fit on the screen comes last, after those that it is judged against."""
    study = work.study
    own, rivals = study.own, [row for row in study.comparison if row is not study.own]
    stages = {False: _("All terms"), True: _("Without {terms}", terms=work.names.listed(study.dropped))}

    def name(row: Entry) -> str:
        text = method_name(row.fit.estimator, row.k if row.fit.method == "ridge" else None)
        return _("Your choice: {fit}", fit=text) if row is own else text

    fields: list[Field[Entry]] = [
        Field(_("Fit"), name),
        Field(_("Terms"), lambda row: stages[row.reduced] if study.dropped else None),
        Field("k", lambda row: k_value(row.fit.settings["k"]) if row.fit.method == "ridge" else None),
        Field("R²", lambda row: r_squared(row.fit.summary.r_squared)),
        Field(_("Largest VIF"), lambda row: number(row.largest_vif)),
        Field(_("Prediction error"), lambda row: number(row.rmse)),
    ]
    notes = [
        _("The prediction error is the root mean squared error on held-out rows. Lower is better."),
        compare_report.validation_sentence(study.validation),
        _(
            "A rule chooses its k afresh in each fold, and a k that you set stays fixed. So the same k can "
            "show two errors, and yours is optimistic if you chose it by looking at these data."
        ),
    ]
    compared = table(_("Fit, stability and prediction"), [*rivals, own], fields, notes)
    return {"html": markup([compared]), "rmse": str(number(own.rmse) or "")}


def estimators(work: Work) -> object:
    ridge, anchor = work.study.ridge.settings, work.study.options.anchor
    return {"html": markup(compare_report.body(compare(work.traced, ridge.rule or ridge.k, anchor=anchor)))}

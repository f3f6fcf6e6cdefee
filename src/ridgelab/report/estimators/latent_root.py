"""Latent root regression, and which vectors it dropped."""

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.latent_root import LatentRoot, LatentRootSettings, LatentRootTables
from ridgelab.fitting.fit import Fit
from ridgelab.report.estimators import Particulars
from ridgelab.report.layout import Field, table
from ridgelab.report.numbers import brief, count, fixed, number

NAME = N_("Latent root")


def particulars(fit: Fit[LatentRootSettings, LatentRootTables]) -> Particulars:
    cutoffs = {"root_cutoff": fit.settings.root_cutoff, "loading_cutoff": fit.settings.loading_cutoff}
    introduction = _(
        "A latent vector is dropped if its root is below {root} and its entry for the response is below "
        "{loading} in size. Vectors dropped: {dropped} of {total}.",
        root=brief(cutoffs["root_cutoff"]),
        loading=brief(cutoffs["loading_cutoff"]),
        dropped=fit.settings.vectors_dropped,
        total=len(fit.tables.latent_roots),
    )
    fields: list[Field[tuple[int, LatentRoot]]] = [
        Field(_("Vector"), lambda row: count(row[0])),
        Field(_("Latent root"), lambda row: number(row[1].root)),
        Field(_("Entry for the response"), lambda row: fixed(row[1].loading, 4)),
        Field(_("Decision"), lambda row: _("Dropped") if row[1].dropped else _("Kept")),
    ]
    note = _("The roots are the eigenvalues of the correlation matrix of the response and the predictors.")
    roots = table(_("Latent roots"), list(enumerate(fit.tables.latent_roots, 1)), fields, [note])
    tuning = _("Dropped: {count}", count=fit.settings.vectors_dropped)
    return Particulars(_("Latent root regression"), introduction, cutoffs, tuning, [roots])

"""What is worth knowing about direct and indirect effects, in a path table or a mediation."""

from typing import Annotated, Literal

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Phrase, Sentences, TermName, TermNames

_OnUnitScale = Annotated[float, "correlation"]


class IndirectOutweighs(ForReader):
    """Why a term's direct effect has not the sign of its correlation with the response."""

    term: TermName
    r: _OnUnitScale
    direct: _OnUnitScale
    indirect: _OnUnitScale
    through: TermName
    part: _OnUnitScale
    template = N_(
        "The direct effect of {term} ({direct}) and its correlation ({r}) differ in sign because its "
        "indirect effects, {indirect} in all, outweigh the direct one. The path through {through} adds most "
        "({part})."
    )


class DirectEffectsUnsteady(Finding):
    """By least squares, the direct effects of these terms have a severe VIF."""

    terms: TermNames

    def sentences(self) -> Sentences:
        template = N_(
            "The direct effects of {terms} are unsteady, since they have a VIF of 10 or more. For ridge's "
            "path coefficients, give a number or a rule, as in {option}."
        )
        yield Phrase(template, option=Option("k", "trace"))


_Reason = Literal["series", "trending_rows", "few_groups", "no_test"]

_NO_INTERVAL: dict[_Reason, str] = {
    "series": N_(
        "A series has no test of an indirect effect, since its periods cannot be resampled as if they were "
        "independent. A shared trend alone can give such figures."
    ),
    "trending_rows": N_(
        "The rows trend with their order as a series does, so the indirect effect has no test. If they are "
        "independent, give {option}."
    ),
    "few_groups": N_("There are too few groups to resample, so the indirect effect has no test."),
    "no_test": N_("These data allow no test of the indirect effect."),
}


class IndirectUntested(ForReader):
    """Why the indirect effects have no intervals."""

    reason: _Reason

    def sentences(self) -> Sentences:
        yield Phrase(_NO_INTERVAL[self.reason], option=Option("time", "none"))


class FewGroupsResampled(ForReader):
    groups: int
    template = N_(
        "With only {groups} groups the bootstrap's interval tends to be too narrow, so one that barely "
        "excludes 0 is weak evidence."
    )

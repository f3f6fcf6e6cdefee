"""What each curve of a ridge trace does."""

from collections.abc import Sequence
from typing import Self

from ridgelab.common.i18n import N_
from ridgelab.findings import ForReader
from ridgelab.findings.phrases import Digits, Phrase, Sentences, Styled
from ridgelab.numerics.significance import SIGNIFICANCE


class Curve(ForReader, abstract=True):
    """What a term's standardized coefficient does along the trace. Curves of one kind share a sentence."""

    term: str
    at_zero: float
    settled: float
    k: float
    """Where the whole trace has settled."""

    def course(self) -> Phrase:
        start, end = Styled(self.at_zero, Digits(2)), Styled(self.settled, Digits(2))
        return Phrase(
            N_("{term} (from {start} to {end})"), term=Styled(self.term, "term"), start=start, end=end
        )

    def sentences(self) -> Sentences:
        return self.sentences_for_all([self])

    def sentences_for_all(self, alike: Sequence[Self]) -> Sentences:
        yield Phrase(self.template, terms=[each.course() for each in alike])


class _FlatCurve(Curve, abstract=True):
    def course(self) -> Phrase:
        level = Styled(self.settled, Digits(2))
        return Phrase(N_("{term} ({value})"), term=Styled(self.term, "term"), value=level)


class _SmallCurve(Curve, abstract=True):
    p_value: float

    def sentences_for_all(self, alike: Sequence[Self]) -> Sentences:
        yield from super().sentences_for_all(alike)
        if stay := [each.term for each in alike if each.p_value < SIGNIFICANCE]:
            advice = N_("That is no reason to drop {terms}, whose classical p is below 0.05.")
            yield Phrase(advice, terms=Styled(stay, "term"))
        if go := [each.term for each in alike if each.p_value >= SIGNIFICANCE]:
            advice = N_("The classical p is 0.05 or more for {terms}, so the model may do without.")
            yield Phrase(advice, terms=Styled(go, "term"))


class CurveSteady(_FlatCurve):
    template = N_("The coefficient is steady for {terms}.")


class CurveTiny(_FlatCurve, _SmallCurve):
    template = N_("The coefficient is steady and tiny for {terms}.")


class CurveSinks(_SmallCurve):
    template = N_("The coefficient sinks to near zero for {terms}.")


class CurveGrows(Curve):
    template = N_(
        "The coefficient grows for {terms}, which suggests an association that least squares hides."
    )


class CurveChangesSign(Curve):
    template = N_("The coefficient changes sign for {terms}, so the least-squares sign may be wrong.")


class CurveGrowsFromMaximum(CurveGrows):
    template = N_(
        "The coefficient grows for {terms}, which suggests an association that maximum likelihood hides."
    )


class CurveLeavesSignOfMaximum(CurveChangesSign):
    template = N_("The coefficient changes sign for {terms}, so the sign by maximum likelihood may be wrong.")


class CurveSettles(Curve):
    template = N_("The coefficient moves but keeps its sign for {terms}.")


class CurveStandsIn(Curve):
    partner: str
    template = N_(
        "The coefficients of {terms} swing and make up for each other. The two terms stand in for each "
        "other, so one may be enough."
    )

    def sentences_for_all(self, alike: Sequence[Self]) -> Sentences:
        pairs: dict[frozenset[str], Phrase] = {}
        for each in alike:
            term, partner = Styled(each.term, "term"), Styled(each.partner, "term")
            pair = Phrase(N_("{term} with {partner}"), term=term, partner=partner)
            pairs.setdefault(frozenset((each.term, each.partner)), pair)
        if len(pairs) == 1 and len(alike) == 2:
            return super().sentences_for_all(alike)
        several = N_(
            "The coefficients swing in pairs that make up for each other: {pairs}. One term of each pair may "
            "be enough."
        )
        return [Phrase(several, pairs=list(pairs.values()))]


class TraceCalm(ForReader):
    template = N_("All the curves of the trace are calm: none moves far before the trace settles.")


class TraceWild(ForReader):
    template = N_("All the curves of the trace swing, so every coefficient depends heavily on k.")

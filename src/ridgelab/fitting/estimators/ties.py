"""The findings of the estimators that treat components with equal eigenvalues alike."""

from ridgelab.findings.estimators import TiedComponents
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.ties import ties


def tie_findings(spectrum: Spectrum) -> list[TiedComponents]:
    return [TiedComponents(first=first, last=last) for first, last in ties(spectrum.values)]

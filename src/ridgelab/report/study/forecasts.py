"""The forecasts, under the chapter's symbols."""

from dataclasses import replace

from ridgelab.report import forecast
from ridgelab.report.document import Block
from ridgelab.report.look import current_look, looking
from ridgelab.report.study.notation import Notation
from ridgelab.study.study import Study

_MAX_IN_SUMMARY = 3


def forecasts(study: Study, notation: Notation) -> list[Block]:
    if study.forecast is None:
        return []
    with looking(replace(current_look(), symbols=notation.defined)):
        return forecast.body(study.forecast)


def outlook(study: Study) -> list[str]:
    """For the summary: the first scenarios' peaks, and whether they leave the data."""
    if (result := study.forecast) is None:
        return []
    caution = list(forecast.extrapolation_sentences(result))[:1]
    return [*forecast.peak_sentences(result)[:_MAX_IN_SUMMARY], *caution]

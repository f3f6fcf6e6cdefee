"""A nonlinear fit or a curve that has been read back from its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from ridgelab.common.result import Result
from ridgelab.findings import Finding
from ridgelab.fitting.nonlinear.curve import Curves
from ridgelab.fitting.nonlinear.predictor import CurvePredictor, CurveState, curve_predictor
from ridgelab.fitting.nonlinear.result import SampleResult
from ridgelab.fitting.nonlinear.tables import Parameter
from ridgelab.fitting.prediction.predict import PredictOptions, predict_with
from ridgelab.fitting.prediction.result import Prediction
from ridgelab.fitting.saved.migrations import Record
from ridgelab.fitting.saved.records import decoded, require


@dataclass(frozen=True, eq=False, repr=False)
class SavedCurve(Result):
    """A saved nonlinear fit or curve: its tables and its predictions, but no figure, which needs the rows."""

    kind = "saved_curve"

    record: Record
    state: CurveState
    predictor: CurvePredictor
    terms: tuple[Parameter, ...]
    findings: tuple[Finding, ...]

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.predictor.inputs

    @property
    def coefficients(self) -> dict[str, float]:
        return {row.term: row.estimate for row in self.terms}

    def content(self) -> dict[str, object]:
        return {key: value for key, value in self.record.items() if key not in _ENVELOPE}

    def predict(self, data: object, **options: Unpack[PredictOptions]) -> Prediction:
        """Predict each row of `data`, with the options of `ridgelab.predict`."""
        return predict_with(self.predictor, data, **options)


_ENVELOPE = ("format", "version", "written_by", "kind", "state")


def curve_state(result: Result) -> CurveState | None:
    """A `curve` whose families were all ruled out has its tables, and nothing to predict with."""
    assert isinstance(result, SampleResult | SavedCurve)
    return None if isinstance(result, Curves) and not result.fits else result.state


def restored_curve(record: Record, path: Path) -> SavedCurve:
    state: CurveState = decoded(CurveState, record["state"])
    terms: tuple[Parameter, ...] = decoded(tuple[Parameter, ...], record["terms"])
    require([row.term for row in terms] == list(state.estimates))
    require(state.inverse or [row.estimate for row in terms] == list(state.estimates.values()))
    inputs = path, Path(record["data"]["source"])
    return SavedCurve(
        record, state, curve_predictor(state, inputs), terms, decoded(tuple[Finding, ...], record["findings"])
    )

"""What a nonlinear fit and a set of curve families share as results."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from ridgelab.common.result import Result
from ridgelab.fitting.nonlinear.predictor import CurvePredictor, CurveState, curve_predictor
from ridgelab.fitting.nonlinear.sample import Sample
from ridgelab.fitting.prediction.predict import PredictOptions, predict_with
from ridgelab.fitting.prediction.result import Prediction


@dataclass(frozen=True, eq=False, repr=False)
class SampleResult(Result):
    sample: Sample

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.sample.source.origin.paths

    @property
    def state(self) -> CurveState:
        """All that prediction needs, which is also what is saved."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "data": self.sample.to_dict()}

    @cached_property
    def predictor(self) -> CurvePredictor:
        return curve_predictor(self.state, self.inputs)

    def predict(self, data: object, **options: Unpack[PredictOptions]) -> Prediction:
        """Predict each row of `data`, with the options of `ridgelab.predict`."""
        return predict_with(self.predictor, data, **options)

"""The recipe of docs/architecture.md: two files and a line of the registry make a whole estimator."""

import subprocess
import sys

from support import AVIATION

ESTIMATOR = """
from dataclasses import dataclass
import numpy as np
from ridgelab.estimators.estimator import Estimator, as_function
from ridgelab.estimators.estimator import Solution
from ridgelab.findings import Finding
from ridgelab.fitting.fit import Settings, Tables
from ridgelab.numerics.estimate import Estimate
from ridgelab.common.options import option

class Halved(Finding):
    share: float
    template = "Only {share} is left."

@dataclass(frozen=True)
class PartSettings(Settings):
    share: float

@dataclass(frozen=True)
class Part(Estimator[PartSettings, Tables]):
    name = "part"
    share: float = option(0.5, "How much of least squares to keep.", "number")

    def solve(self, problem):
        estimate = Estimate.filtered(problem.spectrum, np.full(problem.spectrum.rank, self.share))
        return Solution(self, problem, estimate, PartSettings(self.share))

    def findings(self, solution):
        return [Halved(share=self.share)]

part = as_function(Part)
"""

WORDING = """
from ridgelab.report.estimators import Particulars

NAME = "Part"

def particulars(fit):
    return Particulars("Part of least squares", "Some was kept.", {"share": fit.share})
"""

USE = """
import sys
import ridgelab as rl, ridgelab.estimators, ridgelab.report.estimators
from ridgelab.estimators.registry import ESTIMATORS, Registered, estimator_function
ridgelab.estimators.__path__.append("computing")
ridgelab.report.estimators.__path__.append("wording")
ESTIMATORS["part"] = Registered("estimators.part:Part", "A part of least squares.")

from ridgelab.cli import main
data = [sys.argv[1], "y ~ x2 + x4"]
assert main(["part", *data, "--share", "0.25", "--save", "fit.json"]) == 0
assert main(["analyze", *data, "--method", "part", "--share", "0.25"]) == 0
model, loaded = rl.Model(*data), rl.load("fit.json")
assert abs(loaded.coefficients["x2"] / rl.ols(model).coefficients["x2"] - 0.25) < 1e-12
fresh = estimator_function("part")(model, share=0.25)
assert loaded.predict(data[0]).tolist() == fresh.predict(data[0]).tolist()
assert "Only 0.25 is left." in loaded.text()
assert "Part" in rl.compare(model, methods="part").text()
assert rl.simulate(model, replications=10).to_dict()["estimators"][-1]["method"] == "part"
assert "Part" in rl.bootstrap(model, method="part", replications=10).text()
assert "Only" not in rl.residuals(model, method="part").text()
"""


def test_a_new_estimator_needs_its_file_its_wording_and_one_line(tmp_path):
    for folder, text in (("computing", ESTIMATOR), ("wording", WORDING)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "part.py").write_text(text, encoding="utf-8")
    run = subprocess.run([sys.executable, "-c", USE, AVIATION], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "Part of least squares" in run.stdout

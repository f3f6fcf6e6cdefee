"""Leave-one-out errors where one row decides the fit."""

import numpy as np
import pytest

from ridgelab.numerics.accumulate import summary_of
from ridgelab.numerics.decompose import decompose
from ridgelab.numerics.leave_one_out import Scored
from ridgelab.numerics.rows import Rows


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weight", [1e13, 1e17, 1e30])
def test_a_row_that_outweighs_the_rest_pins_the_others_errors(weight):
    x, y = np.array([1.0, 2, 4, 7, 8]), np.array([2.0, 1, 5, 6, 9])
    rows = Rows(x[:, None], y, range(1, 6), np.array([weight, 1, 1, 1, 1]))
    spectrum = decompose(summary_of(rows, np.full(2, 2.0**-53) / weight))
    errors = Scored.of(spectrum, rows).left_out_residuals(np.zeros(1))[:, 0]
    dx, dy = x - x[0], y - y[0]
    through_the_first = dy - dx * (dx @ dy - dx * dy) / (dx @ dx - dx**2)
    assert errors * spectrum.scaling.response_length == pytest.approx(through_the_first)

"""Levels among growth rates, shares that pass 100%, and units that stand apart from the header."""

from pathlib import Path

import numpy as np
import pytest
from support import codes

import ridgelab as rl
from ridgelab.data import open_source
from ridgelab.web.scenarios import grid_of

INPUTS = Path(__file__).parent / "inputs"
_rng = np.random.default_rng(0)
_RISING = np.linspace(30, 63, 20) + np.append(_rng.normal(0, 0.2, 19), 0)
_GDP = np.cumprod(_rng.normal(1.06, 0.01, 20))
COLUMNS = {
    "城镇化率(%)": _RISING,
    "服务业占比": _RISING / 100,
    "typed": [f"{each:.1f}%" for each in _RISING],
    "points": _RISING,
    "small": _RISING / 100,
    "exchange rate": _RISING,
    "price": _RISING / 12.6,
    "unemp": np.append(_rng.normal(5, 0.4, 19), 4.8),
    "growth(%)": np.append(_rng.normal(3, 3, 18), [-1, 4]),
    "R&D(%)": _RISING / 70,
    **dict.fromkeys(("U", "urban income", "share price", "wage rate"), _RISING),
}
DATA = {"year": range(2001, 2021), "gdp": 200 * _GDP / _GDP[-1], "y": _RISING + _rng.normal(size=20)}


def forecast(tmp_path, variable, text, **options):
    """`text` has | between its lines, and X for the variable."""
    fit = rl.ols(rl.Model(DATA | {variable: COLUMNS[variable]}, f"y ~ gdp + `{variable}`"))
    (path := tmp_path / "s.csv").write_text(text.replace("|", "\n").replace("X", variable), encoding="utf-8")
    return rl.forecast(fit, path, **options)


def urban(formula, table, **options):
    fit = rl.ols(rl.Model(INPUTS / "urban.csv", formula))
    return rl.forecast(fit, INPUTS / f"urban-{table}-scenarios.csv", **options)


def test_with_no_last_row_a_percentage_needs_data_that_had_the_sign():
    def level(variable):
        fit = rl.ols(rl.Model(DATA | {"x": COLUMNS[variable]}, "y ~ x", time="none"))
        return rl.forecast(fit, {"year": [2021], "x": "65%"}, holds="values").paths[0].values["x"]

    assert level("typed") == 0.65
    with pytest.raises(rl.DataError, match="own value"):
        level("points")


def test_a_symbol_that_passes_100_is_noted(tmp_path):
    assert "past_the_whole" in codes(forecast(tmp_path, "U", "period,gdp,X|2021-2050,5%,2%"))


def test_the_urban_tables():
    for holds, code in ((None, "level_or_growth"), ("values", "percent_for_a_value")):
        with pytest.raises(rl.DataError) as caught:
            urban("y ~ a + urban", "mixed", holds=holds)
        assert caught.value.code == code
    for holds in (None, "values"):
        last = urban("y ~ a + urban", "rate", holds=holds).paths[-1]
        assert last.values == {"a": 36, "urban": 0.67} and last.fitted == pytest.approx(77.3, abs=0.05)
    (row,) = urban("y ~ a + b", "units-row").to_dict()["assumptions"]
    assert row["rates"] == pytest.approx({"a": 0.0005, "b": 0.0008})
    assert grid_of(open_source(INPUTS / "urban-units-row-scenarios.csv"))[1] == (
        "A",
        "2025",
        "2030",
        "0.05%",
        "0.08%",
    )


@pytest.mark.parametrize(("variable", "text", "code"), [
    *((name, "period,gdp,X|2021-2022,5%,65%", "level_or_growth") for name in list(COLUMNS)[:5]),
    ("points", "year,gdp,X|2021,5%,65%", "level_or_growth"),
    ("unemp", "period,gdp,X|2021-2030,5%,3%", "level_or_growth"),
    ("typed", "period,gdp,X rate|2021-2022,5%,65%", "level_or_growth"),
    ("typed", "period,gdp,X|Unit,%,%|2021-2022,5,65", "level_or_growth"),
    ("typed", "variable,2021-2022|gdp,5%|X,80%", "level_or_growth"),
    ("unemp", "period,gdp,X|2021-2025,3%,5%", "level_or_growth"),
    ("growth(%)", "period,gdp,X|2021-2025,3%,5%", "level_or_growth"),
    *((name, "period,gdp,X growth|2021-2050,5%,2%", "share_past_whole") for name in list(COLUMNS)[:3]),
    ("城镇化率(%)", "year,gdp,X|2021,210,65|2050,400,105", "share_past_whole"),
    ("typed", "year,gdp,X|2021,210,65", "value_off_scale"),
    ("price", "scenario,period,gdp,X|A,2021-2022,5%左右,1%左右|B,2021-2022,4%,1%", "second_header_row"),
    ("small", "year,gdp,X|2021,210,65", "value_off_scale"),
])  # fmt: skip
def test_doubts_are_refused(tmp_path, variable, text, code):
    with pytest.raises(rl.DataError) as caught:
        forecast(tmp_path, variable, text)
    assert caught.value.code == code


@pytest.mark.parametrize(("variable", "text", "holds", "last"), [
    # Growth that only resembles a level, or a share.
    ("price", "period,gdp,X|2021-2022,5%,5%", None, 5 * 1.05**2),
    ("城镇化率(%)", "period,gdp,X|2021-2030,5%,1.5%", None, 63 * 1.015**10),
    ("exchange rate", "period,gdp,X|2021-2050,5%,2%", None, 63 * 1.02**30),
    *((name, "period,gdp,X|2021-2050,5%,2%", None, 63 * 1.02**30) for name in list(COLUMNS)[-3:]),
    ("unemp", "period,gdp,X|2021-2022,5%,-1%", None, 4.8 * 0.99**2),
    ("unemp", "period,gdp,X growth|2021-2022,5%,5%", None, 4.8 * 1.05**2),
    ("unemp", "period,gdp,X|2021-2022,5%,5%", "percents", 4.8 * 1.05**2),
    ("price", "year,gdp,X rate|2021,210,2%", None, 5.1),
    # Levels, on the data's own scale.
    ("城镇化率(%)", "year,gdp,X|2021,210,65%", None, 65),
    ("points", "year,gdp,X rate|2021,210,65%", "values", 65),
    ("typed", "year,gdp,X (%)|2021,210,65", None, 0.65),
    ("typed", "year,gdp,X|,bn,%|2021,210,65", None, 0.65),
    ("small", "year,gdp,X|2021,210,65%", None, 0.65),
    ("R&D(%)", "year,gdp,X|2021,210,0.95%", None, 0.95),
    ("unemp", "year,gdp,X rate|2021,210,5", "values", 5),
    ("growth(%)", "period,gdp growth,X|2021-2025,3%,-2%", "values", -2),
    ("typed", "period,gdp growth,X|2021-2025,3%,70%", "values", 0.7),
    # Units.
    ("price", "period,gdp,X|单位,％,‰|2021-2022,5,4", None, 5 * 1.004**2),
    ("price", "period,gdp,X|,(%/year),(%/year)|2021-2022,0.05,0.08", None, 5 * 1.0008**2),
    ("price", "period,gdp,X|Unit,%,%|2021-2022,0.05,0.08", "fractions", 5 * 1.08**2),
    ("price", "period,gdp,X|Unit,%,%|2021-2022,5%,8%", None, 5 * 1.08**2),
    ("price", "单位：%|period,gdp,X|2021-2022,0.05,0.08", None, 5 * 1.0008**2),
    ("price", "表1 情景设置（%）|period,gdp,X|2021-2022,5,8", None, 5 * 1.08**2),
    ("price", "Growth near 5%|period,gdp,X|2021-2022,0.05,0.08", None, 5 * 1.08**2),
    ("price", "variable,unit,2021-2022|gdp,%,0.05|X,%,0.08", None, 5 * 1.0008**2),
])  # fmt: skip
def test_what_is_clear_is_read(tmp_path, variable, text, holds, last):
    result = forecast(tmp_path, variable, text, holds=holds)
    assert result.paths[-1].values[variable] == pytest.approx(last)
    assert "past_the_whole" not in codes(result)


@pytest.mark.parametrize(("variable", "holds"), [("small", None), ("R&D(%)", None), ("typed", "percents")])
def test_what_may_pass_the_whole_is_noted(tmp_path, variable, holds):
    result = forecast(tmp_path, variable, "period,gdp,X|2021-2050,5%,2%", holds=holds)
    assert "past_the_whole" in codes(result) and "above 100%" in " ".join(result.text(lang="en").split())

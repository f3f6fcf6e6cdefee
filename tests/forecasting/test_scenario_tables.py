"""Scenario tables as people type them."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from support import ROOT, codes

import ridgelab as rl

_rng = np.random.default_rng(0)
POP, GDP = 1300 * np.cumprod(_rng.normal(1.01, 0.003, 20)), 80 * np.cumprod(_rng.normal(1.06, 0.03, 20))
DATA = {"year": range(1997, 2017), "人口(万人)": POP, "gdp": GDP, "y": POP + 3 * GDP + _rng.normal(size=20)}
FIT = rl.ols(rl.Model(DATA, "y ~ 人口(万人) + gdp"))
EXPECTED = FIT.predict({
    "人口(万人)": POP[-1] * np.array([1.003, 1.003**2, 1.003**2 * 0.998, 1.01, 1.01**2]),
    "gdp": GDP[-1] * np.array([1.05, 1.05**2, 1.05**2 * 1.035, 1.07, 1.07**2]),
}).fitted  # fmt: skip


def forecast(tmp_path, text, encoding="utf-8", **options):
    (path := tmp_path / "scenarios.csv").write_text(text.replace("|", "\n") + "\n", encoding=encoding)
    return rl.forecast(FIT, path, **options)


def fitted(result):
    return [point.fitted for point in result.paths]


@pytest.mark.parametrize(("text", "encoding"), [
    ("scenario,from,to,人口(万人),gdp|A,2017,2018,0.3%,5%|"
     "A,2019,2019,-0.2%,3.5%|B,2017,2018,1%,7%", "utf-8"),
    ("Scenario,Start year,End year,人口,GDP growth|A,2019,2019,-0.002,0.035|"
     "A,2017,2018,0.003,5%|B,2017,2018,0.01,0.07", "utf-8"),
    ("表1 情景设置|情景,起始年,终止年,人口（万人）,GDP|"
     "低碳,2017年,2018年,０.３％,５％|,2019年,2019年,－0.2％,3.5％|"
     "基准,2017年,2018年,1％,7％|注：假设值", "gb18030"),
    ("情景,时期,人口增长率(%),GDP年均增速(%)|低碳,2017—2018年,0.3,5|"
     ",2019年,-0.2,3.5|基准,十三五(2017至2018),1,7", "utf-8-sig"),
    ("シナリオ,開始,終了,人口,gdp|低位,平成29年,平成30年,0.3%,5%|"
     "〃,令和元年,令和元年,▲0.2%,3.5%|高位,2017,2018,1%,7%", "cp932"),
    ("ケース,期間,人口の伸び率,gdp|低位,2017年度～2018年度,0.3%,5%|"
     "低位,2019,-0.2%,3.5%|高位,2011-18,1%,7%", "utf-8"),
    ("scenario;from;to;人口;gdp|A;2017;2018;0,3%;5%|"
     "A;2019;2019;-0,2%;3,5%|B;2017;2018;1%;7%", "utf-8"),
    ("scenario,year,人口,gdp|A,2017,0.003,0.05|"
     "A,2018,0.003,0.05|A,2019,-0.002,0.035|B,2017,0.01,0.07|B,2018,0.01,0.07", "utf-8"),
    ("规划期,发展路径,人口,gdp|2017-2018,A,0.3%,5%|,B,1%,7%|2019,A,-0.2%,3.5%", "utf-8"),
    ("情景,变量,2017—2018年,2019年|低碳,人口,0.3%,-0.2%|,gdp,5%,3.5%|基准,人口,1%,|,gdp,7%,", "utf-8"),
    ("要因,想定,単位,2017,2018,2019|人口伸び率(%),低位,%,0.3,0.3,-0.2|,高位,%,1,1,|"
     "gdp伸び率(%),低位,%,5,5,3.5|,高位,%,7,7,", "utf-8"),
    ("variable,from,to,A,B|人口,2017,2018,0.3%,1%|,2019,2019,-0.2%,|"
     "gdp,2017,2018,5%,7%|,2019,2019,3.5%,", "utf-8"),
    ("scenario,period,variable,growth (%)|A,2017-2018,人口,0.3|,,gdp,5|,2019,人口,-0.2|,,gdp,3.5|"
     "B,2017-2018,人口,1|,,gdp,7", "utf-8"),
])  # fmt: skip
def test_typed_tables_agree(tmp_path, text, encoding):
    assert fitted(forecast(tmp_path, text, encoding)) == pytest.approx(EXPECTED, rel=1e-12)


def test_a_workbook_with_merged_scenarios_and_percent_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "s.xlsx") as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0.0%"})
        sheet.write_row(0, 0, ["情景", "时间段", "人口(万人)", "gdp"])
        sheet.merge_range(1, 0, 2, 0, "低碳")
        sheet.write(3, 0, "基准")
        sheet.write_column(1, 1, ["2017-2018", 2019, "2017-2018"])
        sheet.write_column(1, 2, [0.003, -0.002, 0.01], percent)
        sheet.write_column(1, 3, [0.05, 0.035, 0.07], percent)
    result = rl.forecast(FIT, tmp_path / "s.xlsx")
    assert fitted(result) == pytest.approx(EXPECTED, rel=1e-12)
    assert [peak.scenario for peak in result.peaks] == ["低碳", "基准"]


@pytest.mark.parametrize(("text", "code"), [
    ("from,to,人口,gdp|2017,2020,0.3%,5", "ambiguous_rate"),
    ("from,to,人口,gdp|2017,2020,0.3,0.05", "ambiguous_rate"),
    ("from,to,人口增长率(%),gdp|2017,2020,0.003,5%", "ambiguous_rate"),
    ("year,人口,gdp|2017,0.3,5|2018,0.3,5", "rates_or_values"),
    ("year,人口,gdp|2017,1600,5%|2018,1610,5%", "rates_or_values"),
    ("from,to,人口|2017,2020,1%", "missing_columns"),
    ("variable,2017-2020|人口,1%", "missing_columns"),
    ("variable,2017-2020|人口,1%|gdp,5", "ambiguous_rate"),
    ("variable,2017-2020|人口,1%|gdp,5%|gdp,6%", "periods_overlap"),
    ("variable,2017-2020,2020-2025|人口,1%,1%|gdp,5%,5%", "periods_overlap"),
    ("variable,2017-2020,2022-2025|人口,1%,1%|gdp,5%,5%", "periods_gap"),
    ("scenario,variable,2017-2020|A,人口,1%|,gdp,5%|B,gdp,6%", "missing_value"),
    ("year,人口(亿人),gdp|2017,0.16,260", "missing_columns"),
    ("from,to,人口,gdp|2017,2020,1%,5%|2022,2025,1%,5%", "periods_gap"),
    ("from,to,人口,gdp|2018,2020,1%,5%", "periods_gap"),
    ("period,人口,gdp|2017-2020,1%,5%|2020-2025,1%,5%", "periods_overlap"),
    ("from,to,人口,gdp|2020,2017,1%,5%", "bad_period"),
    ("from,to,人口,gdp|2017,2020,1%,5%|2021,,1%,5%", "bad_period"),
    ("from,to,人口,gdp|2010,2015,1%,5%", "scenario_in_the_past"),
    ("from,to,人口,gdp|2017,2020,1%,5%|2021,2025,,5%", "missing_value"),
    ("from,to,人口,gdp|2017,2020,1%,5%|2021,2025,1%,high", "not_a_number"),
    ("from,to,人口,gdp|2017,2020,1%,-100%", "impossible_rate"),
    ("from,to,人口,gdp|2017,20200,1%,1%", "bad_period"),
    ("scenario,人口,gdp|A,1%,5%", "scenarios_without_time"),
])  # fmt: skip
def test_doubtful_tables_are_refused(tmp_path, text, code):
    with pytest.raises(rl.RidgelabError) as caught:
        forecast(tmp_path, text)
    assert caught.value.code == code


def test_a_cell_shown_as_a_percentage_is_never_in_doubt(tmp_path):
    for name, shown in (("percent", "0.00%"), ("plain", '0.00"%"')):
        with xlsxwriter.Workbook(tmp_path / f"{name}.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(2, 1, ["period", "人口(万人)", "GDP增长率(%)"])
            sheet.write(3, 1, "2017-2020")
            sheet.write_row(3, 2, [0.3, 1.2], book.add_format({"num_format": shown}))
    (row,) = rl.forecast(FIT, tmp_path / "percent.xlsx").to_dict()["assumptions"]
    assert row["rates"] == {"人口(万人)": 0.3, "gdp": 1.2}
    with pytest.raises(rl.DataError, match=r"0\.3% or 30%"):
        rl.forecast(FIT, tmp_path / "plain.xlsx")


def test_frames_and_dicts():
    first = {"period": ["2017-2018", 2019], "人口": [0.003, -0.002], "gdp": ["5%", "3.5%"]}
    second = {"period": "2017-2018", "人口": 0.01, "gdp": 0.07}
    frame = pd.concat([pd.DataFrame(first).assign(scenario="A"), pd.DataFrame([second]).assign(scenario="B")])
    for table in (frame, frame.set_index("scenario"), frame.to_dict("records"), {"A": first, "B": [second]}):
        assert fitted(rl.forecast(FIT, table)) == pytest.approx(EXPECTED)


def test_a_fit_in_the_first_format_takes_future_values():
    saved, rows = (
        ROOT / "tests/prediction/fixtures/version-1-ridge.json",
        {"year": [2030, 2031], "a": [3, 4], "b": [2, 5]},
    )
    assert fitted(rl.forecast(saved, rows)) == pytest.approx(rl.predict(saved, rows).fitted)
    with pytest.raises(rl.FitError, match="Fit it again"):
        rl.forecast(saved, {"period": "2030-2035", "a": "1%", "b": "2%"})


def test_bare_percentages_on_request(tmp_path):
    result = forecast(tmp_path, "from,to,人口,gdp|2015,2018,0.3,5", holds="percents")
    assert fitted(result) == pytest.approx(EXPECTED[:2]) and "observed_periods_skipped" in codes(result)


def test_growth_of_a_column_that_is_already_a_logarithm_is_refused():
    fit = rl.ols(rl.Model(DATA | {"lnGDP": np.log(1e4 * GDP)}, "y ~ lnGDP"))
    with pytest.raises(rl.DataError, match="logarithm"):
        rl.forecast(fit, [{"period": "2017-2020", "lnGDP": "5%"}])

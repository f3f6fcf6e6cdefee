import io
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from babel.core import Locale, get_global
from support import column
from tables import contents, noticed, refusal, written

import ridgelab as rl
from ridgelab.data import open_source
from ridgelab.data.aggregates import aggregates_among

ROWS = ["A,12.3,410,5.5", "B,45.1,220,7.1", "C,33.3,735,6.0", "D,8.9,198,4.2", "E,27.5,564,9.9"]
Y = [410, 220, 735, 198, 564]


def opened(folder, rows, header="region,a,y,rate", **options):
    return open_source(written(folder, "\n".join([header, *rows])), **options)


@pytest.mark.parametrize("at_top", [False, True])
@pytest.mark.parametrize(
    ("row", "statistic"),
    [
        ("合计,127.1,2127,32.7", "sum"),
        ("00 全 国,127.2,2126,6.4", "sum"),
        ("World,123,2050,", "sum"),
        ("Total,,2130,", "sum"),
        ("Mean,25.4,425,6.5", "mean"),
    ],
)
def test_a_summary_row_is_left_out_and_reported(tmp_path, row, statistic, at_top):
    source = opened(tmp_path, [row, *ROWS] if at_top else [*ROWS, row])
    assert contents(source)["y"] == Y
    assert noticed(source) == {
        "totals_row": {"line": 2 if at_top else 7, "label": row.split(",")[0], "statistic": statistic}
    }


def doubted(data, **options):
    error = refusal(data, **options)
    assert error.code == "doubtful_totals"
    return [row["line"] for row in error.details["rows"]]


@pytest.mark.parametrize("place", [0, 5])
@pytest.mark.parametrize("row", ["ºÏ¼Æ,127.1,2127,6.4", ",127.2,2126,"])
def test_no_row_is_left_out_on_arithmetic_alone(tmp_path, row, place):
    path = written(tmp_path, "\n".join(["region,a,y,rate", *ROWS[:place], row, *ROWS[place:]]))
    error = refusal(path)
    assert error.details["rows"] == [{"row": place + 1, "line": place + 2, "label": row.split(",")[0]}]
    assert error.options == ("--totals drop", "--totals keep", "--leave-out")
    assert contents(path, totals="drop")["y"] == contents(path, leave_out=place + 2)["y"] == Y
    assert len(contents(path, totals="keep")["y"]) == 6


def test_keeping_a_row_in_doubt_does_not_bring_back_a_certain_total(tmp_path):
    path = written(tmp_path, "\n".join(["region,a,y,rate", "全区,30,500,6", *ROWS, "合计,127.1,2127,"]))
    assert refusal(path).details["keep"].value == "certain"
    assert contents(path, totals="certain")["y"] == [500, *Y]


def test_rows_named_by_line_or_label(tmp_path):
    source = opened(tmp_path, ROWS, leave_out="2-3, e")
    assert contents(source)["y"] == [735, 198]
    assert noticed(source)["named_rows"]["lines"] == [2, 3, 6]
    assert source.line_of(1) == 4
    assert contents({"y": Y}, leave_out=[1, 5])["y"] == Y[1:4]
    assert refusal({"y": Y}, leave_out=2020).code == "unknown_row"


def test_several_summary_rows_and_a_note(tmp_path):
    source = opened(
        tmp_path, [*ROWS, "", "Sum,127.1,2127,", "Mean,25.42,425.4,6.54", "SD,15,228,2.1", "Source: NBS"]
    )
    assert contents(source)["y"] == Y
    assert [finding.details.get("statistic") for finding in source.findings] == [None, "sum", "mean", "other"]


def test_a_label_in_a_column_of_years(tmp_path):
    assert contents(opened(tmp_path, ["2001,3", "2002,4", "2003,8", "Total,15"], "year,y"))["y"] == [3, 4, 8]
    assert doubted(written(tmp_path, "year,y\n2001,31\n2002,4007\n2003,6550\n2004,2112\nYht.,12700\n")) == [6]


@pytest.mark.parametrize(
    "rows",
    [
        ["1,2", "2,4", "3,6", "6,12"],
        ["1,2", "2,1", "3,5", "0,3"],
        [f"{2**n},{3 * 2**n}" for n in range(14)],
        ["0,0", "0,0", "1500,2500", "0,0", "0,0", "1500,2500"],
        ["10,20", "30,20", "10,40", "30,40", "20,30"],
        [f"{dose},{10 * dose}" for dose in [1000, 2000, 3000] * 100],
        [f"{n * np.pi},{n * np.e}" for n in range(1, 300)],
        [f"{2**n},{3 * 2**n}" for n in range(50)],
        ["100,200", "200,400", "300,600", "600,1200"],
        ["1.25,2.11", "3.31,4.52", "4.56,6.63"],
        ["1,5", "2,3", "3,9", "4,7", "1000,5000"],
    ],
)
def test_genuine_rows_are_kept(tmp_path, rows):
    assert len(contents(opened(tmp_path, rows, "a,y"))["y"]) == len(rows)


@pytest.mark.parametrize(
    "rows",
    [
        ["Good,1,2", "Poor,5,9", "Fair,3,1", "Average,3,7"],
        ["Good,1,2", "Average,2,5", "Poor,3,8", "Average,2,5"],
    ],
)
def test_a_grade_called_average_is_kept(tmp_path, rows):
    assert len(contents(opened(tmp_path, rows, "grade,a,y"))["y"]) == 4


def test_random_tables_lose_no_row(tmp_path):
    random = np.random.default_rng(1)
    for _ in range(40):
        shape = random.integers(3, 12), 3
        values = random.choice([random.integers(0, 6, shape), np.round(random.lognormal(3, 2, shape), 1)])
        source = opened(tmp_path, [f"r{n},{a},{b},{c}" for n, (a, b, c) in enumerate(values)])
        assert len(contents(source)["y"]) == len(values)


def test_a_calibration_series_keeps_its_last_point():
    random = np.random.default_rng(3)
    x = np.array([0, 10, 20, 30, 40, 100])
    for _ in range(20):
        source = open_source(
            {"x": x, "y": (x * random.uniform(0.01, 10) * random.normal(1, 0.005, 6)).round(3)}
        )
        assert len(contents(source)["x"]) == 6


@pytest.mark.parametrize(
    "rows",
    [
        ["全国,999.9,9999,6.1", *ROWS],
        [*ROWS, "全国,30.0,500,6.1"],
        [*ROWS[:3], "小计,70.7,1065,", *ROWS[3:], "合计,127.1,2127,"],
        [*ROWS, "High income,72.6,784,8.1", "Euro area,42.2,933,5", "World,127.1,2127,6"],
        ["合计,127.1,2127,", ROWS[0], "其中:城区,9.1,300,5", *ROWS[1:]],
        [*ROWS, "Total,30.0,500,6.1"],
        ["全区,1.5,20,6.1", *ROWS, "合计,127.1,2127,"],
    ],
)
def test_a_total_that_does_not_add_up_needs_the_option(tmp_path, rows):
    assert refusal(written(tmp_path, "\n".join(["region,a,y,rate", *rows]))).code == "doubtful_totals"
    assert contents(opened(tmp_path, rows, totals="drop"))["y"] == Y
    assert len(contents(opened(tmp_path, rows, totals="keep"))["y"]) == len(rows)


NORTH, SOUTH, NATION = "North,90.7,1365,6.1", "South,36.4,762,8.0", "All,127.1,2127,6.4"


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ([*ROWS[:3], NORTH, *ROWS[3:], SOUTH], [5, 8]),
        ([*ROWS[:3], NORTH, *ROWS[3:], SOUTH, NATION], [5, 8]),
        ([NATION, *ROWS, NORTH, SOUTH], [8, 9]),
        ([NATION, NORTH, *ROWS[:3], SOUTH, *ROWS[3:]], [3, 7]),
        ([NORTH, *ROWS[:3], SOUTH, *ROWS[3:], NATION], [2, 6]),
    ],
)
def test_subtotals_that_only_their_sums_show_are_all_in_doubt(tmp_path, rows, lines):
    assert doubted(written(tmp_path, "\n".join(["region,a,y,rate", *rows]))) == lines
    assert contents(opened(tmp_path, rows, totals="drop"))["y"] == Y
    assert len(contents(opened(tmp_path, rows, totals="keep"))["y"]) == len(rows)


def test_labelled_subtotals_are_left_out_wherever_they_stand(tmp_path):
    north, south = "小计,90.7,1365,", "小计,36.4,762,"
    for rows in [*ROWS[:3], north, *ROWS[3:], south], [north, south, *ROWS]:
        source = opened(tmp_path, rows)
        assert (contents(source)["y"], noticed(source)["subtotal_rows"]["count"]) == (Y, 2)


def test_a_category_called_total_is_data():
    random = np.random.default_rng(4)
    for kinds in ["Total", "Partial"], ["All", "Some", "None"], ["総数"], ["s", "*s*", "設計", "x"]:
        table = {
            "g": kinds * 100,
            **dict(zip("abc", random.integers(1, 6, (3, 100 * len(kinds))), strict=True)),
        }
        assert contents(table)["g"] == table["g"]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta, pd.DataFrame.to_parquet])
def test_a_totals_row_in_a_converted_sheet(tmp_path, write):
    write(pd.read_csv(io.StringIO("\n".join(["region,a,y,rate", NATION, *ROWS]))), tmp_path / "table")
    source = open_source(tmp_path / "table")
    assert contents(source) == contents(opened(tmp_path, ROWS))
    assert (noticed(source)["totals_row"]["line"], source.line_of(1)) == (1, 2)
    assert len(contents(tmp_path / "table", totals="keep")["y"]) == 6


LONG = np.random.default_rng(2).lognormal(3, 1, (40_000, 3)).round(2)


def with_sums(cuts, above):
    groups = np.split(LONG, cuts)
    summed = [[[group.sum(axis=0)], group][:: 1 if above else -1] for group in groups[:-1]]
    return pd.DataFrame(np.vstack([*(part for pair in summed for part in pair), groups[-1]]).round(2))


@pytest.mark.parametrize(("form", "above"), [("csv", False), ("parquet", True)])
@pytest.mark.parametrize("cuts", [[35_000], [700, 1400], range(4, 2000, 4)], ids=["one", "two", "many"])
def test_subtotals_in_a_long_file_are_refused(tmp_path, form, cuts, above):
    path = tmp_path / "long"
    getattr(pl.from_pandas(with_sums(cuts, above).add_prefix("x")), f"write_{form}")(path)
    assert doubted(path)[0] == (0 if above else cuts[0]) + (2 if form == "csv" else 1)
    assert len(contents(path, totals="drop")["x0"]) == len(LONG)


@pytest.mark.parametrize(("form", "place"), [("csv", 0), ("csv", 39_990), ("parquet", 33_000), ("frame", 0)])
def test_a_total_anywhere_in_a_long_table(tmp_path, monkeypatch, form, place):
    monkeypatch.setattr("ridgelab.data.examination.MAX_HELD_CELLS", 3000)

    def table(label):
        frame = pd.DataFrame(np.insert(LONG, place, 1.01 * LONG.sum(axis=0), axis=0).round(2)).add_prefix("x")
        frame.insert(0, "name", np.insert(np.full(len(LONG), "shop", object), place, label))
        if form != "frame":
            getattr(pl.from_pandas(frame), f"write_{form}")(frame := tmp_path / "long")
        return frame

    wanted = {"x0": "number", "x1": "number"}
    assert contents(table("Total"), wanted)["x0"] == LONG[:, 0].tolist()
    assert doubted(table("shop"), wanted=wanted) == [place + 1 + (form == "csv")]


def test_the_nation_in_a_panel_is_in_doubt_in_every_year():
    provinces = np.random.default_rng(5).lognormal(5, 0.5, (8, 20, 2))
    values = np.vstack([*provinces[:3], 0.98 * provinces.sum(axis=0), *provinces[3:]]).round(1)
    table = {"region": np.repeat(list("ABCXDEFGH"), 20), "year": [*range(2001, 2021)] * 9, "a": values[:, 0]}
    assert doubted(table | {"y": values[:, 1]}) == list(range(61, 81))


def listed_with_sums(random, depth):
    """Rows in which each group stands under its sum, and whether each row is an observation."""
    if not depth:
        return [(random.lognormal(6, 1) * random.lognormal(0, 0.3, 3)).round(1)], [True]
    groups = [listed_with_sums(random, depth - 1) for _ in range(random.integers(3, 6))]
    rows, real = (np.concatenate(each) for each in zip(*groups, strict=True))
    return [rows[real].sum(axis=0).round(1), *rows], [False, *real]


@pytest.mark.parametrize(("top", "depth"), [("全国", 3), ("中国", 2)])
def test_the_advice_leaves_out_every_level_of_sums(tmp_path, top, depth):
    for seed in range(5):
        rows, real = listed_with_sums(np.random.default_rng(seed), depth)
        lines = [f"{chr(0x5C71 + n) if n else top},{a},{y},{c}" for n, (a, y, c) in enumerate(rows)]
        assert contents(opened(tmp_path, lines, totals="drop"))["y"] == np.array(rows)[real, 1].tolist()


def test_subtotals_that_cannot_be_found_are_warned_of(tmp_path):
    rows = ["全国,77.1,1327,6", *ROWS]
    assert noticed(opened(tmp_path, rows, totals="drop"))["total_exceeded"]["line"] == 2


def test_standards_with_names_of_their_own_are_fitted_whole(tmp_path):
    rows = ["A,0,0,0", "B,10,1.02,3.1", "C,20,1.99,5.9", "D,30,3.01,9", "E,40,3.98,12", "F,100,10.06,30.3"]
    assert len(contents(opened(tmp_path, rows))["y"]) == 6


def test_growth_rates_under_the_years_are_in_doubt(tmp_path):
    rows = [f"{2001 + n},{row[2:]}" for n, row in enumerate(ROWS)]
    assert doubted(written(tmp_path, "\n".join(["year,a,y,rate", *rows, "年均增长(%),4.6,1.3,2"]))) == [7]


def test_an_answer_called_nationwide_is_data():
    random = np.random.default_rng(6)
    table = {"market": random.choice(["本市", "全省", "全国"], 200), "x": LONG[:200, 0], "y": LONG[:200, 1]}
    assert len(contents(table)["y"]) == 200


def test_a_frame_of_numbers_alone_is_judged_as_any_table():
    frame = pd.DataFrame(LONG[:20]).add_prefix("x")
    assert doubted(pd.concat([frame, frame.sum().to_frame().T], ignore_index=True)) == [21]


def slope_and_rows(data, formula, **options):
    model = rl.Model(data, formula, **options)
    return column(rl.ols(model).to_dict()["terms"], "estimate")[1], model.rows_used


INPUTS = Path(__file__).parent / "totals"


@pytest.mark.parametrize(
    ("name", "formula", "options", "slope", "rows"),
    [
        ("bloc-rows.csv", "freight ~ fleet", {"totals": "drop"}, 6.1882043, 72),
        ("country-among-provinces.xlsx", "Out01 ~ Shr02", {}, 173.76521, 12),
        ("nation-split-in-two.csv", "世帯数 ~ 西暦年", {}, 649.35286, 70),
        ("nation-split-in-two.csv", "世帯数 ~ 西暦年", {"totals": "drop"}, 649.35286, 70),
        ("rating-average.csv", "y ~ a", {}, 10.05, 5),
        ("where-one-country.csv", "y ~ x", {"where": 'area == "Japan"'}, 2.0055783, 10),
        ("name-ends-in-mean.csv", "y ~ x", {}, 0.40802951, 10),
        ("large-sample-year.csv", "北京市 ~ 天津市", {}, 2.2019543, 12),
    ],
)
def test_tables_after_the_shape_of_real_ones(name, formula, options, slope, rows):
    assert slope_and_rows(INPUTS / name, formula, **options) == (pytest.approx(slope, rel=1e-7), rows)


def test_blocs_are_named_in_every_year():
    assert doubted(INPUTS / "bloc-rows.csv") == list(range(74, 86))


def test_rows_that_split_the_nation_in_some_years_need_no_label():
    table = pd.read_csv(INPUTS / "nation-split-in-two.csv").replace("人口集中", "甲", regex=True)
    assert len(doubted(table)) == 8
    assert slope_and_rows(table, "世帯数 ~ 西暦年", totals="drop") == (pytest.approx(649.35286), 70)


def rates(names):
    """No row adds up, so only a label can speak."""
    return {"name": names, "x": np.linspace(3, 4, len(names)), "y": np.linspace(9, 8, len(names))}


@pytest.mark.parametrize(
    ("label", "others"),
    [
        *(
            (bloc, "France,Japan,Chile")
            for bloc in ["EU", "OECD - Total", "Sub-Saharan Africa", "High income"]
        ),
        *((code, "FRA,JPN,CHL") for code in ["WLD", "EU27_2020", "EA19", "G-7"]),
        ("欧盟（27国）", "法国,日本,智利"),
        ("アジア", "フランス,中国,チリ"),
        ("中 国", "北京,河北省,西藏"),
        ("东部地区", "北京,河北省,西藏"),
        ("全省平均", "甲市,乙市,丙市"),
        ("日本", "青森県,岩手県,東京都"),
        ("中国", "鳥取県,島根県,東京都"),
        ("United States", "Texas,Georgia,Ohio"),
        ("Total 1)", "a,b,c"),
    ],
)
def test_a_label_alone_stops(label, others):
    assert doubted(rates([label, *others.split(",")])) == [1]


@pytest.mark.parametrize(
    "names",
    [
        "中国,日本,美国,香港",
        "China,Japan,South Africa,Central African Republic",
        "Georgia,Texas,Ohio,SD",
        "Africa,Asia,Europe,Oceania",
        "North America,Europe,APAC,LATAM",
        "Low income,Middle income,High income",
        "Jordan,Chad,Ann,Max",
        "欧阳平均,王全国,会计,设计",
        "Total Recall,All Saints,World War Z,Summer",
        "None,Some,Most,All",
    ],
)
def test_names_that_only_resemble_aggregates(names):
    assert contents(rates(names.split(",")))["name"] == names.split(",")


@pytest.mark.parametrize("lang", ["en", "zh", "ja", "codes"])
def test_no_country_is_an_aggregate_among_countries(lang):
    names = Locale(lang.replace("codes", "en")).territories
    names = {code: name for code, name in names.items() if code.isalpha() and code not in ("EU", "EZ")}
    codes = [code for code in [*names, *get_global("territory_aliases")] if code.isalpha()]
    assert not aggregates_among(codes if lang == "codes" else list(names.values()))


def test_a_continent_that_many_rows_share_is_a_category():
    origins = np.random.default_rng(7).choice(["USA", "Japan", "Europe"], 90).tolist()
    assert contents(rates(origins))["name"] == origins


def by_sex():
    """Four regions and the nation, each with men, women and both, in two years."""
    counts = np.random.default_rng(8).integers(1000, 9000, (2, 4, 2, 2))
    counts = np.concatenate([counts, counts.sum(axis=1, keepdims=True)], axis=1)
    counts = np.concatenate([counts, counts.sum(axis=2, keepdims=True)], axis=2)
    keys = {"year": [2019, 2020], "region": [*"ABCD", "全国"], "sex": ["男", "女", "総数"]}
    index = pd.MultiIndex.from_product(keys.values(), names=list(keys))
    return pd.DataFrame(counts.reshape(-1, 2), index, ["x", "y"]).reset_index()


def saved_as(form, frame, folder):
    if form == "folder":
        for start in range(0, len(frame), 7):
            frame[start : start + 7].to_csv(folder / f"{start}.csv", index=False)
    return {"frame": frame, "dask": dd.from_pandas(frame, npartitions=4), "folder": folder}[form]


@pytest.mark.parametrize("form", ["frame", "dask", "folder"])
@pytest.mark.parametrize(
    ("where", "meant"),
    [
        (None, "region != '全国' and sex != '総数'"),
        ("sex == '総数'", "region != '全国' and sex == '総数'"),
        ("region == '全国'", "region == '全国' and sex != '総数'"),
        ("region != 'B'", "region not in ('全国', 'B') and sex != '総数'"),
    ],
)
def test_totals_are_judged_among_the_rows_chosen(tmp_path, form, where, meant):
    table = by_sex()
    rows = table.query(meant)
    found = slope_and_rows(saved_as(form, table, tmp_path), "y ~ x", where=where, time="none")
    assert found == (pytest.approx(np.polyfit(rows.x, rows.y, 1)[0]), len(rows))


def test_a_bloc_chosen_alone_is_a_series():
    assert rl.Model(INPUTS / "where-one-country.csv", "y ~ x", where='area == "World"').rows_used == 10


def test_a_total_still_adds_up_when_one_of_its_parts_is_left_out(tmp_path):
    assert contents(opened(tmp_path, [*ROWS, "合计,127.1,2127,"], leave_out="C"))["y"] == [410, 220, 198, 564]


def test_a_row_in_doubt_stops_only_a_model_that_can_use_it(tmp_path):
    path = written(tmp_path, "\n".join(["region,a,y,rate", *ROWS, "OECD,,9000,6.1"]))
    assert rl.Model(path, "y ~ a").rows_used == 5
    for formula in "y ~ rate", "y ~ . - a - region", "y ~ rate + missing(a)":
        with pytest.raises(rl.DataError, match="OECD"):
            rl.Model(path, formula)


def test_a_bloc_that_is_named_once_above_its_years():
    table = pd.read_csv(INPUTS / "bloc-rows.csv")
    table["LOCATION"] = table.LOCATION.mask(table.LOCATION.duplicated())
    assert doubted(table) == list(range(73, 85))


@pytest.mark.parametrize(("form", "line"), [("dask", "29"), ("folder", "28.csv:2")])
def test_a_total_of_all_the_parts_is_named_as_leave_out_takes_it(tmp_path, form, line):
    frame = pd.DataFrame(LONG[:28]).add_prefix("x")
    data = saved_as(form, pd.concat([frame, frame.sum().to_frame().T], ignore_index=True), tmp_path)
    assert refusal(data).details["lines"] == [line]
    for options in {"leave_out": line}, {"totals": "drop"}:
        assert contents(data, **options)["x0"] == frame.x0.tolist()


@pytest.mark.parametrize("form", ["dask", "folder"])
def test_a_total_at_the_end_of_long_parts(tmp_path, form):
    frame = pd.DataFrame(np.vstack([LONG, LONG.sum(axis=0)])).add_prefix("x")
    frame["name"] = ["shop"] * len(LONG) + ["Total"]
    for start in 0, 20_000, 40_000:
        frame[start : start + 20_000].to_csv(tmp_path / f"{start}.csv", index=False)
    source = open_source(tmp_path if form == "folder" else dd.from_pandas(frame, npartitions=3))
    assert len(contents(source, {"x0": "number"})["x0"]) == len(LONG)
    assert noticed(source)["totals_row"]["label"] == "Total"


def test_a_total_that_a_subfolder_names(tmp_path):
    by_sex().query("sex == '男'").to_parquet(tmp_path, partition_cols=["region"], index=False)
    assert set(contents(tmp_path)["region"]) == set("ABCD")


@pytest.mark.parametrize("order", [["region", "a", "y"], ["a", "y", "region"]])
def test_a_value_label_names_a_total(tmp_path, order):
    regions = pd.Categorical([*"ABCDE", "World"])
    frame = pd.DataFrame({"region": regions, "a": [12, 45, 33, 9, 27, 126], "y": [*Y, sum(Y)]})[order]
    frame.to_stata(path := tmp_path / "regions.dta", write_index=False)
    assert rl.Model(path, "y ~ a").n == 5
    frame.assign(a=[3, 1, 4, 1, 5, 2], y=[*Y, 400]).to_stata(path, write_index=False)
    with pytest.raises(rl.DataError, match="World"):
        rl.Model(path, "y ~ a")


def test_a_total_of_gains_and_losses():
    values = np.random.default_rng(9).normal(0, 50, (30, 3)).round(2)
    assert doubted(pd.DataFrame(np.vstack([values, values.sum(axis=0)])).add_prefix("x")) == [31]


def test_an_even_grid_is_no_sum():
    x = np.linspace(0, 200, 40)
    assert len(contents({"x": x, "y": 3 + 0.1 * np.minimum(x, 122)})["y"]) == 40


@pytest.mark.parametrize("seed", range(10))
def test_what_a_subtraction_leaves_in_binary_makes_no_totals(seed):
    random = np.random.default_rng(seed)
    steps, (a, b) = random.integers(-3, 4, 80) / 10, random.integers(1, 9, (2, 80)) / 10
    data = {"y": random.integers(0, 2, 80), "change": (a + b + steps).round(1) - a - b}
    assert rl.Model(data, "y ~ change").n == 80

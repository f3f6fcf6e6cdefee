"""Conditions on rows."""

from pathlib import Path

import numpy as np
import pytest

import ridgelab as rl
from ridgelab.data import Column, MemorySource, open_source
from ridgelab.model.where import describe, selected

TABLE = {
    "year": [1988, 1989, 1990, 1991, 1992, None],
    "地区": ["北京", "上海", "北京 ", "New York", None, "and"],
    "day": ["2020-01-01", "2020-06-30", "2020-07-01", "2020-12-31", "2021-01-01", "2021-06-01"],
    "期": ["2020Q3", "2020Q4", "2021Q1", "2021Q2", "2021Q3", "2021Q4"],
    "GDP(亿元)": [1, 2, 3, 4, 5, 6],
    "大专或以上": [0, 1, 0, 1, 0, 1],
    "order": [-3, -2, -1, 0, 1, 2],
}


def kept(source, where):
    return [number for block in selected(source, where).blocks({}) for number in block.numbers.tolist()]


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("year >= 1990", [3, 4, 5]),
        ("ｙｅａｒ＞＝１９９０", [3, 4, 5]),
        ("year≧1990年", [3, 4, 5]),
        ("year = 1990", [3]),
        ("year <> 1990", [1, 2, 4, 5]),
        ("1989 <= year < 1992", [2, 3, 4]),
        ("year BETWEEN 1989 AND 1990 or order>1", [2, 3, 6]),
        ("year in (1988, 1992)", [1, 5]),
        ("year not in [1988, 1992]", [2, 3, 4]),
        ("not (year > 1988)", [1]),
        ("missing(year)", [6]),
        ("!missing(year) && mod(year, 2) == 1", [2, 4]),
        ('地区 == "北京"', [1, 3]),
        ("地区＝“北京”", [1, 3]),
        ("地区=「上海」", [2]),
        ("地区 == 北京", [1, 3]),
        ("地区 == 'new york' or 地区 == 'and'", [4, 6]),
        ('地区 %in% c("上海", "北京")', [1, 2, 3]),
        ("地区 ≠ 北京", [2, 4, 6]),
        ("year>=1989且地区==北京", [3]),
        ("year>=1992 或 大专或以上==1", [2, 4, 5, 6]),
        ("大专或以上", [2, 4, 6]),
        ("GDP(亿元) > 4 and order > -1", [5, 6]),
        ("-2 <= order <= 0", [2, 3, 4]),
        ('day >= "2020-07-01"', [3, 4, 5, 6]),
        ("day > 2020-07-01", [4, 5, 6]),
        ("day <= 2020-06", [1, 2]),
        ("day == 2020", [1, 2, 3, 4]),
        ("2020Q3 < day", [4, 5, 6]),
        ("day != 2020年12月31日", [1, 2, 3, 5, 6]),
        ("期 >= 2021Q2", [4, 5, 6]),
        ("期 <= 2020", [1, 2]),
        ("期 == 2020q4", [2]),
    ],
)
def test_a_condition_as_people_type_it(where, rows):
    assert kept(open_source(TABLE), where) == rows


@pytest.mark.parametrize(
    ("where", "code"),
    [
        ("yaer > 1", "unknown_column"),
        ("year == 1989 or 1990", "constant_condition"),
        ("year >", "formula_incomplete"),
        ("", "no_formula"),
        ("地区 > 3", "text_as_number"),
        ("year == 'soon'", "text_as_number"),
        ("day > 'soon'", "text_as_number"),
        ("year > 3000", "no_rows_selected"),
    ],
)
def test_a_bad_condition_names_the_option(where, code):
    with pytest.raises(rl.RidgelabError) as caught:
        kept(open_source(TABLE), where)
    assert (caught.value.code, caught.value.option) == (code, "where")


def test_value_labels_stand_for_their_codes():
    column = Column("sex", "number", "Sex at birth", value_labels=(("1", "Male"), ("2", "Female")))
    source = MemorySource([column], {"sex": np.array([1.0, 2, 2])})
    for where in ('sex == "Female"', "sex = female", "sex == 2", "Sex at birth != 'Male'"):
        assert kept(source, where) == [2, 3]
    with pytest.raises(rl.RidgelabError, match="Its labels are: Male, Female"):
        kept(source, "sex == 'Mail'")


def test_a_model_sees_the_kept_rows_alone_under_their_own_numbers():
    size, rng = 80_000, np.random.default_rng(0)
    data = {"k": np.arange(size) % 4, "x": rng.normal(size=size), "y": rng.normal(size=size)}
    data["y"][70_002] = np.nan
    formula, keep = "y ~ center(x) + factor(k)", data["k"] >= 2
    model = rl.Model(data, formula, where="k >= 2")
    apart = rl.Model({name: values[keep] for name, values in data.items()}, formula)
    assert model.names == apart.names == ("center(x)", "k[3]")
    np.testing.assert_allclose(model.all_rows().x, apart.all_rows().x, atol=1e-15)
    assert list(model.all_rows().numbers[:3]) == [3, 4, 7]
    found = {finding.code: finding for finding in model.findings}
    assert (found["rows_selected"].kept, found["rows_selected"].total) == (size // 2, size)
    assert found["rows_left_out"].rows == [70_003]
    assert model.to_dict()["where"] == dict(model.origin.options)["where"] == "k >= 2"


def test_a_partitioned_table_is_filtered_and_placed_where_it_lives():
    dask, pandas = pytest.importorskip("dask.dataframe"), pytest.importorskip("pandas")
    x, y = np.random.default_rng(1).normal(size=(2, 30))
    frame = pandas.DataFrame(
        {"id": np.repeat([1, 2, 3], 10), "year": [*range(2000, 2010)] * 3, "x": x, "y": y}
    )
    whole, parts = (
        rl.Model(data, "y ~ lag(x) + scale(x)", where="id > 1")
        for data in (frame, dask.from_pandas(frame, npartitions=4))
    )
    assert (parts.structure, parts.findings) == (whole.structure, whole.findings)
    np.testing.assert_allclose(parts.all_rows().x, whole.all_rows().x)


@pytest.mark.parametrize("in_folder", [False, True])
def test_a_bad_cell_stops_a_fit_only_in_a_row_that_is_kept(tmp_path, in_folder):
    (path := tmp_path / "a.csv").write_text("k,x,y\n1,1,2\n2,oops,3\n1,3,5\n1,4,4\n3,typo,1\n1,7,9\n")
    data = tmp_path if in_folder else path
    assert rl.Model(data, "y ~ x", where="k == 1").n == 4
    for where, cell in ("k != 2", "typo"), ("x > 0", "oops"):
        with pytest.raises(rl.DataError, match=cell):
            rl.Model(data, "y ~ x", where=where)


def test_describe_and_syntax_take_a_condition():
    data = {"k": [1, 2, 1, 1, 1], "x": [1, 9, 3, 4, 7], "y": [2, 3, 5, 4, 9]}
    described = describe(data, where="k == 1")
    assert (described.rows, described.columns[1].maximum) == (4, 7)
    script = rl.spss("REGRESSION /DEPENDENT y /METHOD=ENTER x.\n", data, where="k == 1")
    assert script.results[0].slopes == pytest.approx(np.polyfit([1, 3, 4, 7], [2, 5, 4, 9], 1)[:1])


CONDITIONS = Path(__file__).parent / "codes" / "conditions.csv"


@pytest.mark.parametrize(
    ("where", "count"),
    [
        *(
            (f"date >= {day}", 36)
            for day in ("06/15/2020", "15/6/2020", "2020-06-15", "2020/6/15", "20200615")
        ),
        ("date >= 2020.06", 37),
        ("date >= 202006", 37),
        ("20200601 >= date", 11),
        ('date < "2020.10"', 19),
        ("date >= 18428", 36),
        ("ym >= 201100", 36),
        ("x < 2000 & x > 1/3", 22),
        ("x > 1 - 0.5", 19),
        ('region != "Tibet"', 48 - 8),
    ],
)
def test_dates_and_arithmetic_in_a_condition_and_in_a_formula(where, count):
    assert len(kept(open_source(CONDITIONS), where)) == count
    model = rl.Model(CONDITIONS, f"y ~ I({where})")
    assert model.spectrum.scaling.means[0] * model.n == pytest.approx(count)


@pytest.mark.parametrize(
    ("where", "count"),
    [
        ("date >= 15.06.2020", 36),
        ("date >= 2020.06.15", 36),
        ("date < 2020.10", 19),
        ("ts < 2020-01-02 06:00", 4),
    ],
)
def test_dates_that_only_a_condition_takes_without_quotation_marks(where, count):
    assert len(kept(open_source(CONDITIONS), where)) == count


@pytest.mark.parametrize(
    ("where", "code"),
    [
        *((f"date >= {day}", "unclear_date") for day in ("06/07/2020", "2020.1", "2020.5", "43997", "6")),
        ("date >= 2020-13-01", "unclear_date"),
        ("date != 2020-2021", "unclear_date"),
        *((f"year != {years}", "range_in_comparison") for years in ("2012-2014", "2012-13", "2012/2013")),
        ('year != "2012-2013"', "range_in_comparison"),
        ("ymd >= 2020-06-15", "range_in_comparison"),
        ("ymd >= 06/15/2020", "range_in_comparison"),
        ("abs(code) != 1-2", "range_in_comparison"),
        *((where, "unlike_time") for where in ("ymd >= 2020.06", "ym >= 2011", "201206 >= year")),
        ("date - 1/6/2020 > 30", "date_in_calculation"),
        ("q != 2010", "unknown_value"),
        ('region != "Nort"', "unknown_value"),
        ('"Suoth" == region', "unknown_value"),
    ],
)
def test_a_comparison_in_doubt_is_refused_in_a_condition_and_in_a_formula(where, code):
    for formula, condition in (("y ~ x", where), (f"y ~ x + I({where})", None)):
        with pytest.raises(rl.FormulaError) as caught:
            rl.Model(CONDITIONS, formula, where=condition)
        assert caught.value.code == code


@pytest.mark.parametrize("years", ["2012:2014", "2012～2014", "2012 to 2014", "2012至2014"])
def test_other_spellings_of_a_range(years):
    with pytest.raises(rl.FormulaError, match="year >= 2012 & year <= 2014"):
        rl.Model(CONDITIONS, "y ~ x", where=f"year not in (2010, {years})")


def test_a_near_miss_is_named_unless_it_is_another_thing():
    table = open_source({"g": ["北京市", "Australia", "Ward 1", "North"]})
    for text, nearest in (("北京", "北京市"), ("Nort", "North")):
        with pytest.raises(rl.FormulaError, match=f"Did you mean '{nearest}'"):
            kept(table, f'g != "{text}"')
    assert kept(table, 'g not in ("Austria", "Australia", "Ward 2", "South")') == [1, 3, 4]


def _days_until(period):
    days = np.arange("2020-01-01", "2021-01-01", dtype="datetime64[D]")
    x, y = np.random.default_rng(0).normal(size=(2, len(days)))
    return rl.Model({"date": days, "x": x, "y": y}, "y ~ x", where=f'date <= "{period}"').n


@pytest.mark.parametrize(
    ("period", "days"),
    [("2020H1", 182), ("2020年上半年", 182), ("2020 II", 182), ("2020:06", 182), ("2020-W05", 33)],
)
def test_a_part_of_a_year_holds_to_its_last_day(period, days):
    assert _days_until(period) == days


@pytest.mark.parametrize("period", ["2020年1-3月", "Jan-Mar 2020", "FY2020", "2020年度"])
def test_a_range_of_months_or_a_fiscal_year_is_refused_beside_dates(period):
    with pytest.raises(rl.RidgelabError, match="does not name one for certain"):
        _days_until(period)

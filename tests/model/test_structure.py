"""What a model takes its rows to be."""

import dataclasses
import json
from datetime import date

import numpy as np
import pytest
from support import AVIATION, codes

import ridgelab as rl
from ridgelab.data import Block, Column, MemorySource
from ridgelab.model import reduction


def table(**keys):
    size = len(next(iter(keys.values())))
    x, y = np.random.default_rng(size).normal(size=(2, size))
    return {**keys, "x": x, "y": y}


def model_of(keys, **options):
    return rl.Model(table(**keys), "y ~ x", **options)


YEARS = list(range(2015, 2021))
MONTHS = [(2020, 10), (2020, 11), (2020, 12), (2021, 1), (2021, 2), (2021, 3)]
QUARTERS = [(2020, 3), (2020, 4), (2021, 1), (2021, 2), (2021, 3), (2021, 4)]
REGIONS = {"地区": ["北京"] * 6 + ["上海"] * 6 + ["天津"] * 6, "年份": YEARS * 3}


def written(pattern, pairs):
    return [pattern.format(*pair) for pair in pairs]


@pytest.mark.parametrize(
    ("keys", "first", "seasons"),
    [
        *(
            ({name: YEARS}, 2015, 1)
            for name in ("year", "YEAR", "年份", "年度", "時間", "Fiscal Year", "统计年份")
        ),
        ({"year": [f"{year}年" for year in YEARS]}, 2015, 1),
        ({"year": [f"{year}.0" for year in YEARS]}, 2015, 1),
        ({"year": [f"FY{year}" for year in YEARS]}, 2015, 1),
        ({"year": [f"{year}/{year - 1999}" for year in YEARS]}, 2015, 1),
        ({"year": [f"{year} [YR{year}]" for year in YEARS]}, 2015, 1),
        ({"year": [*YEARS[:-1], "2020p"]}, 2015, 1),
        ({"年度": ["平成28年", "平成29年", "平成30年", "令和元年", "令和2年", "令和３年"]}, 2016, 1),
        ({"年度": ["H28", "H29", "H30", "R1", "R2", "R3"]}, 2016, 1),
        ({"year": range(1990, 2020, 5)}, 1990, 1),
        ({"anything": [f"{year}-12-31" for year in YEARS]}, 2015, 1),
        ({"年月": [100 * year + month for year, month in MONTHS]}, "2020-10", 12),
        ({"时间": [year + month / 100 for year, month in MONTHS]}, "2020-10", 12),
        ({"time": [round(year + (month - 1) / 12, 3) for year, month in MONTHS]}, "2020-10", 12),
        ({"obs": written("{}年{}月", MONTHS)}, "2020-10", 12),
        ({"obs": written("{}M{:02}", MONTHS)}, "2020-10", 12),
        ({"year": written("{0}", MONTHS), "month": written("{1}月", MONTHS)}, "2020-10", 12),
        (
            {"year": [2020] * 3 + [2021] * 3, "Month": ["Oct", "Nov", "Dec", "Jan", "Feb", "Mar"]},
            "2020-10",
            12,
        ),
        *(
            ({"obs": [date(*month, 28).strftime(form) for month in MONTHS]}, "2020-10", 12)
            for form in (
                *("%Y%b", "%Y %B", "%Y-%b", "%b-%y", "%y-%b", "%b%y", "%b '%y", "%b/%Y", "%B, %Y", "%Y:%m"),
                *("%d %b %y", "%d%b%y", "%d/%b/%Y", "%Y-%b-%d", "%b %dth, %Y", "%a, %d %b %Y", "%b-%d-%y"),
                *("%d%b%Y:00:00:00", "%Y. %m. %d", "01/%m/%Y", "%m/01/%Y"),
            )
        ),
        ({"year": written("{0}", MONTHS), "when": written("{1}月", MONTHS)}, "2020-10", 12),
        ({"year": [*YEARS[:3], "2018¹", "2019年①", "2020年(初步数)"]}, 2015, 1),
        *(
            ({"obs": [form.format(y=year, s=year % 100, q=part) for year, part in QUARTERS]}, "2020Q3", 4)
            for form in ("{y}Q{q}", "{q}Q{s}", "Q{q} {s}", "{s}Q{q}", "Q{q}'{s}", "{y} Qtr{q}")
        ),
        ({"obs": ["2020 III", "2020 IV", "2021 I", "2021 II", "2021 III", "2021 IV"]}, "2020Q3", 4),
        ({"季度": written("{}年第{}季度", QUARTERS)}, "2020Q3", 4),
        ({"year": written("{0}", QUARTERS), "quarter": written("Q{1}", QUARTERS)}, "2020Q3", 4),
        ({"date": [f"2024-01-{day:02}" for day in (4, 5, 8, 9, 10, 11)]}, "2024-01-04", 1),
        ({"date": [20240128, 20240129, 20240130, 20240131, 20240201, 20240202]}, "2024-01-28", 1),
        ({"date": np.datetime64("2024-01-01") + 7 * np.arange(6)}, "2024-01-01", 1),
        ({"at": np.datetime64("2024-01-01T22", "s") + 3600 * np.arange(6)}, "2024-01-01 22:00:00", 1),
        ({"t": np.arange(6) / 10}, 0, 1),
    ],
)
def test_a_series_is_known_however_its_time_is_written_and_ordered(keys, first, seasons):
    for order in (range(6), range(5, -1, -1), (3, 0, 5, 1, 4, 2)):
        model = model_of({name: [values[i] for i in order] for name, values in keys.items()})
        structure, periods = model.structure, model.places.periods
        assert (structure.kind, structure.seasons, structure.stated) == ("series", seasons, False)
        assert (periods - periods.min()).tolist() == list(order)
        assert structure.label(periods.min()) == first
        assert "rows_in_time" in codes(model)
        json.dumps(dataclasses.asdict(structure), allow_nan=False)


def test_an_era_is_named_once():
    model = model_of({"年度": ["平成28年", "29", "30", "令和元年", "2", "3"]})
    assert model.row_labels(range(1, 7)) == [str(year) for year in range(2016, 2022)]
    data = table(年度=["平成28年", "29", "30", "令和元年", "2", "3"])
    assert rl.Model(data, "y ~ lag(x)").places.periods.tolist() == list(range(2017, 2022))


@pytest.mark.parametrize(
    "keys",
    [
        {"勉強時間": [1, 2, 3, 4, 5, 6]},
        {"time": [0.3, 1.7, 2.0, 5.9, 6.6, 19.0]},
        {"date": [f"2024-05-01 10:{minute:02}:07" for minute in (1, 3, 4, 11, 30, 34)]},
        {"T": [10, 20, 30, 40, 50, 60]},
        {"t": [1e300, -1e308, 1e308, np.inf, 0, 1]},
        {"birth_year": YEARS},
        {"sample": [f"S{number}" for number in range(1, 7)]},
        {"year": [2020] * 6, "name": list("abcdef")},
        {"year": list("uvwxyz")},
        {"obs": ["Jan-29", "Jan-30", "Jan-31", "Feb-01", "Feb-02", "Feb-03"]},
        {"student": range(2001, 2007)},
        {"year": [None] * 6},
    ],
)
def test_a_failed_guess_means_independent_rows(keys):
    model = model_of(keys)
    assert (model.structure.kind, model.places, codes(model)) == ("independent", None, [])


def test_a_spoilt_year_is_refused_unless_its_row_is_not_used():
    data = table(year=[2015, 2016, "soon", 2018, 2019, 2020, 2021])
    with pytest.raises(rl.DataError, match=r"row 3 has no time.*--time none"):
        rl.Model(data, "y ~ x")
    data["y"][2] = np.nan
    places = rl.Model(data, "y ~ x").places
    assert places.numbers.tolist() == [1, 2, 4, 5, 6, 7]
    assert places.periods.tolist() == [2015, 2016, 2018, 2019, 2020, 2021]


def test_a_few_repeats_are_refused_and_many_gaps_do_no_harm():
    panel = {name: [*values, values[-1]] for name, values in REGIONS.items()}
    for keys in (panel, {"year": [*range(2001, 2019), 2018]}):
        with pytest.raises(rl.DataError, match=r"Rows 18 and 19.*--time none"):
            model_of(keys)
    assert model_of({"year": [2000, 2001, 2003, 2006, 2007, 2009, 2012, 2013]}).findings[0].gaps == 4


def test_the_response_is_not_the_time_and_frequencies_hide_nothing():
    assert rl.Model(table(time=[1, 2, 3, 4, 5]), "time ~ x").structure.kind == "independent"
    keys = {"year": YEARS, "f": [2] * 6}
    assert model_of(keys, frequencies="f").structure.kind == "series"
    assert model_of({**REGIONS, "f": [1.5, 20.25] * 9}, frequencies="f").structure.kind == "panel"


def test_years_off_the_step_keep_their_order():
    model = model_of({"year": [1978, 1980, 1985, 1990, 1995, 2005, 2010]})
    assert np.diff(model.places.periods).tolist() == [1, 1, 1, 1, 2, 1]
    assert model.row_labels([1, 6]) == ["1978", "2005"]
    assert model.structure.label(model.places.periods[-1] + 2) == 2020


def test_new_rows_may_write_their_time_otherwise():
    model = model_of({"年月": [100 * year + month for year, month in MONTHS]})
    cells = np.array(["202104", "2021-06-30", "令和4年1月", "never", None], dtype=object)
    periods = model.structure.periods_of(Block(0, 5, {"年月": cells}))
    np.testing.assert_array_equal(periods - model.places.periods[-1], [1, 3, 10, np.nan, np.nan])
    assert periods[2] % 12 == 0


@pytest.mark.parametrize("ids", [{"地区": REGIONS["地区"]}, {"k": np.repeat([11, 31, 12], 6)}])
def test_a_panel_is_known_by_ids_that_recur(ids):
    model = model_of({**ids, "年份": REGIONS["年份"], "size": ["big", "small"] * 9})
    assert (model.structure.kind, model.structure.time, model.structure.group) == ("panel", "年份", *ids)
    labels = [model.places.group_labels[code] for code in model.places.groups]
    assert labels == [str(label) for label in ids[model.structure.group]]
    assert model.row_labels([8]) == [f"{labels[7]} 2016"]
    assert model.drop("x").places is model.places


def test_what_is_stated_settles_it():
    assert model_of(REGIONS, time="none").structure == rl.model.Structure(stated=True)
    assert model_of(REGIONS, time="年份").structure.group == "地区"
    assert model_of(REGIONS, group="地区").structure.kind == "panel"
    groups = model_of(REGIONS, time="none", group="地区")
    assert (groups.structure.kind, groups.places.periods, codes(groups)) == ("groups", None, [])
    assert model_of(REGIONS, time="rows").places.periods.tolist() == list(range(1, 19))
    mixed = model_of({"g": list("ababab")}, time="rows", group="g")
    assert mixed.places.periods.tolist() == [1, 1, 2, 2, 3, 3]
    assert model_of({"wann": [0.3, 1.7, 2.0, 5.9, 6.6]}, time="wann").structure.kind == "series"


@pytest.mark.parametrize(
    ("keys", "options", "code", "words"),
    [
        ({"year": YEARS}, {"time": "yaer"}, "unknown_column", "--time: There is no column 'yaer'"),
        ({"year": [*YEARS, None]}, {"time": "year"}, "time_missing", "Row 7"),
        ({"year": [*YEARS, "soon"]}, {"time": "year"}, "time_unreadable", "Row 7 has 'soon'"),
        ({"year": [*YEARS, 2016]}, {"time": "year"}, "time_repeated", "Rows 2 and 7 both have 2016"),
        ({"t": [1, 2, 1, 1], "g": list("aabb")}, {"time": "t", "group": "g"}, "time_repeated", "'b'"),
        ({"g": ["a", "a", "b", None]}, {"group": "g"}, "group_missing", "Row 4"),
        ({"year": YEARS}, {"time": "year", "group": "YEAR"}, "time_is_group", "same column"),
        ({"g": list("aaaa")}, {"group": "g"}, "one_group", "--group"),
    ],
)
def test_a_stated_time_or_group_that_cannot_serve_is_refused(keys, options, code, words):
    with pytest.raises(rl.RidgelabError, match=words) as caught:
        model_of(keys, **options)
    assert caught.value.code == code


def test_rows_are_called_by_time_or_name_or_number():
    aviation = rl.Model(AVIATION, "y ~ x1")
    assert (aviation.row_labels([1, 16]), aviation.has_row_names) == (["1978", "1993"], False)
    assert [aviation.to_dict()[key] for key in ("rows", "time", "group")] == ["series", "year", None]
    named = model_of({"g": list("aabb"), "省": ["京", "津", "冀", "晋"]})
    assert (named.row_labels([4, 2]), named.has_row_names) == (["晋", "津"], True)
    assert model_of({"g": list("aabb")}).row_labels([3]) == ["3"]


class Counting(MemorySource):
    def __init__(self, **values):
        super().__init__([Column(name, "number") for name in values], values)
        self.read = []

    def pieces(self, wanted):
        for piece in super().pieces(wanted):
            self.read.append(set(wanted))
            yield piece


def test_a_guess_takes_no_pass_of_its_own(monkeypatch):
    size, rng = 70_000, np.random.default_rng(0)
    plain = Counting(**table(z=rng.normal(size=size)))
    rl.Model(plain, "y ~ x")
    assert all(names == {"x", "y"} for names in plain.read[1:])
    uneven = Counting(**table(time=rng.exponential(size=size).cumsum()))
    assert rl.Model(uneven, "y ~ x").structure.kind == "independent"
    assert uneven.read[1:] == plain.read[1:]
    firms, years = np.divmod(rng.permutation(size).astype(float), 10)
    panel = Counting(**table(firm=firms, year=2000 + years, z=rng.integers(9, size=size).astype(float)))
    assert len(rl.Model(panel, "y ~ x").places.group_labels) == size // 10
    assert panel.read[2:5] == [{"x", "y", "firm", "year"}] * 3  # After two looks at the first block.
    assert len(panel.read) == len(plain.read) + 1
    monkeypatch.setattr(reduction, "MAX_GUESSED_ROWS", 50_000)
    assert codes(rl.Model(panel, "y ~ x")) == ["time_passed_over"]
    assert rl.Model(panel, "y ~ x", time="year").structure.kind == "panel"


def test_the_periods_of_a_turned_table_are_its_time():
    source = Counting(**table(across=np.arange(1.0, 7)))
    source.time = "across"
    assert rl.Model(source, "y ~ x").structure.time == "across"


@pytest.mark.parametrize("pattern", ["{}:{}", "{}:{:02}", "{}_{}"])
def test_parts_that_start_again_after_four_are_quarters(pattern):
    data = table(obs=written(pattern, [(year, part) for year in YEARS for part in (1, 2, 3, 4)]))
    model = rl.Model(data, "y ~ lag(x)")
    slope = np.polyfit(data["x"][:-1], data["y"][1:], 1)[0]
    assert rl.ols(model).coefficients["lag(x)"] == pytest.approx(slope)
    later = {"obs": np.array([pattern.format(2021, 2), "2021Q2"], dtype=object)}
    assert [*map(model.structure.label, model.structure.calendar.periods_of(later))] == ["2021Q2"] * 2
    one_year = model_of({"obs": written(pattern, [(2021, part) for part in (1, 2, 3, 4)])})
    assert one_year.structure.seasons == 12


@pytest.mark.parametrize(
    ("name", "count", "seasons"), [("season", 4, 4), ("学期", 2, 2), ("part", 12, 12), ("month", 4, 12)]
)
def test_a_stated_part_of_the_year_is_as_long_as_its_numbers_show(name, count, seasons):
    data = table(year=np.repeat(YEARS, count), **{name: np.tile(np.arange(count) + 1, len(YEARS))})
    model = rl.Model(data, "y ~ lag(x)", time=f"year,{name}")
    assert model.structure.seasons == seasons
    assert (np.diff(model.places.periods) > 0).all()
    assert model.n == len(data["x"]) - (1 if count == seasons else len(YEARS))

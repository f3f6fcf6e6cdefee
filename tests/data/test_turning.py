"""Every column of a transposed table is an observation, or is named as left out."""

from pathlib import Path

import pytest
from support import AVIATION
from tables import contents, noticed, written

import ridgelab as rl
from ridgelab.common.errors import DataError
from ridgelab.data import open_source


def turned(folder, heads, **options):
    """Under the nth heading, y is n."""
    values = ",".join(map(str, range(1, heads.count(",") + 2)))
    return open_source(written(folder, f"item,{heads}\ny,{values}\nx,{values}\n"), "y ~ x", **options)


def test_a_provisional_year_is_the_last_of_the_series():
    path = Path(__file__).parent / "layouts" / "provisional-year.csv"
    model = rl.Model(path, "y ~ x1 + x2 + x3 + x4 + x5")
    assert rl.ols(model).to_dict()["terms"][0]["estimate"] == pytest.approx(450.909, abs=5e-4)
    assert contents(open_source(path, "y ~ x1")) == contents(AVIATION)
    assert model.structure.kind == "series"


@pytest.mark.parametrize(
    "heading",
    [
        *["1993p", "1993 (P)", "1993*", "1993†", "1993年①", "1993①", "1993¹", "1993 1)", "1993年(注2)"],
        *["１９９３年（速報）", "1993年度見込み", "1993年预计", "1993 est.", "1993[a]", "1993(平成5)年"],
        *[
            "*1993",
            "(1993)",
            "1993 [YR1993]*",
            "1993 (12)",
            "1993 (marked)",
            "Provisional 1993",
            "预计1993年",
        ],
    ],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_marked_year_is_that_year(tmp_path, heading, place):
    heads = ["1991", "1992"]
    heads.insert(place, heading)
    source = turned(tmp_path, ",".join(heads))
    table = contents(source)
    assert (table["year"], table["y"][-1]) == ([1991, 1992, 1993], place + 1)
    assert noticed(source)["marked_periods"] == {"headings": [heading]}


def test_describe_opens_years_across_in_any_order(tmp_path):
    assert rl.describe(*turned(tmp_path, "1992,1990,1993p,1991").origin.paths).rows == 2


@pytest.mark.parametrize(
    ("heads", "periods"),
    [
        ("2021Q4p,2021Q3,2021-Q2", ["2021Q2", "2021Q3", "2021Q4"]),
        ("1970年3月(速報),1970年2月,1970年1月", [0, 31, 59]),
        ("1970M03*,1970M02,1970M01", [0, 31, 59]),
        ("2012/13,2011/12,2010/11", [2010, 2011, 2012]),
        ("2010-12,2010-11,2010-10", [14883, 14914, 14944]),
        ("FY2003,FY2002,FY2001", [2001, 2002, 2003]),
        ("2003年末,2002年末,2001年末", [2001, 2002, 2003]),
        ("2020年(亿元),2019年(亿元),2018年(亿元)", [2018, 2019, 2020]),
    ],
)
def test_other_periods(tmp_path, heads, periods):
    source = turned(tmp_path, heads)
    assert (contents(source)[source.time], contents(source)["y"]) == (periods, [3, 2, 1])


@pytest.mark.parametrize(
    "heading",
    [
        *[
            "合计",
            "Average",
            "增长率(%)",
            "1991-1993",
            "1993年比1992年增长",
            "1993年增长率",
            "1992/93 change",
        ],
        *["1994年增长率", "Change since 1980", "Index (2015=100)", "2030 target"],
        *[
            "1994年上半年",
            "1994年1-6月",
            "1994 (Jan-Jun)",
            "1994Q1",
            "1994H1",
            "1994年前三季度",
            "Jan-Jun 1994",
        ],
    ],
)
@pytest.mark.parametrize("pattern", ["{},1991,1992,1993", "1991,{},1992,1993", "1991,1992,1993,{}"])
def test_any_other_column_is_named(tmp_path, heading, pattern):
    source = turned(tmp_path, pattern.format(heading))
    assert contents(source)["year"] == [1991, 1992, 1993]
    assert noticed(source)["columns_left_out"] == {"columns": [heading]}


def test_figures_without_a_heading(tmp_path):
    assert noticed(turned(tmp_path, "1991,1992,1993,"))["columns_left_out"] == {"columns": ["v5"]}
    with pytest.raises(DataError, match=r"Column 3 has figures.*--data-row 2"):
        turned(tmp_path, "1991,,1992,,1993")
    assert contents(turned(tmp_path, "1991,,1992,,1993", data_row=2))["y"] == [1, 3, 5]


@pytest.mark.parametrize(
    "text",
    [
        ",North,South,West\ny,1,2,4\nx,5,3,9\n",
        "item,North,,West\ny,1,2,4\nx,5,3,9\n",
        "item,unit,North,South,West\ny,kg,1,2,4\nx,m,5,3,9\n",
        "item,2019 men,2019 women,2020 men\ny,1,2,4\nx,5,3,9\n",
        "Table 1\nitem,North,South,West\ny,1,2,4\nx,5,3,9\nSmith, J., Journal, 12, a, b, c\n",
        "Output, by region, kind, use, and size\nitem,North,South,West\ny,1,2,4\nx,5,3,9\n",
        "Rows,2\n\nitem,North,South,West\ny,1,2,4\nx,5,3,9\n",
    ],
)
def test_columns_that_are_no_periods_are_all_kept(tmp_path, text):
    assert contents(open_source(written(tmp_path, text), "y ~ x"))["y"] == [1, 2, 4]


def test_a_first_row_of_data_that_holds_only_a_year_is_no_heading(tmp_path):
    source = open_source(written(tmp_path, "g,year,y\nA,2001,\ny,2002,5\nB,2003,4\n"), "y ~ year")
    assert contents(source)["y"] == [None, 5, 4]

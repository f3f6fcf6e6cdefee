"""Tables in the shapes that statistics bureaus publish. They are made up, most from the same eight rows."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from support import column
from tables import contents, noticed, refusal, written

import ridgelab as rl
from ridgelab.common.errors import RidgelabError
from ridgelab.data import open_source

EXPORTS = Path(__file__).parent / "exports"
X, Y = [412, 388, 655, 240, 931, 720, 150, 566], [301, 195, 288, 210, 402, 260, 95, 330]
CLEAN = np.polyfit(X, Y, 1)[::-1]


def estimates(name, formula, **options):
    return column(rl.ols(rl.Model(EXPORTS / name, formula, **options)).to_dict()["terms"], "estimate")


@pytest.mark.parametrize(
    ("name", "formula", "expected"),
    [
        ("national-row-behind-code.csv", "店舗数 ~ 世帯数", CLEAN),
        ("city-total-slightly-off.xlsx", "死亡 ~ 出生", CLEAN),
        ("header-repeated-below.xlsx", "`2020` ~ `2019`", CLEAN),
        ("years-across.csv", "`客运量(万人)` ~ `总产值(亿元)`", CLEAN),
        ("three-header-rows.xlsx", "V01 ~ V02", CLEAN),
        ("three-header-rows.xlsx", "产值 ~ 人口", CLEAN),
        ("sound-but-unusual.xls", "y ~ x", CLEAN),
        ("share-codes.csv", "y ~ .", CLEAN),
        ("repeated-names.csv", "`雨量(mm)` ~ `気温(℃)`", [178.406, 8.71665]),
        ("months-as-names.csv", "`2021年6月` ~ `2021年5月`", [-103.971, 2.35164]),
    ],
)
def test_an_export_is_fitted_as_it_comes(name, formula, expected):
    assert estimates(name, formula) == pytest.approx(expected, rel=5e-6)


@pytest.mark.parametrize(
    ("name", "formula", "slope"),
    [
        ("total-in-the-middle.csv", "产值 ~ 人口", 0.138236),
        ("subtotals-at-the-foot.xlsx", "迁出 ~ 迁入", CLEAN[1]),
    ],
)
def test_the_advice_gives_the_right_fit_in_one_step(name, formula, slope):
    advice = refusal(EXPORTS / name).options[0]
    assert estimates(name, formula, **{advice.name: advice.value})[1] == pytest.approx(slope, rel=5e-6)


def test_real_rows_that_look_like_sums_stay():
    assert len(contents(EXPORTS / "calibration.csv")["y"]) == 6
    assert len(contents(EXPORTS / "sparse-ledger.csv")["y"]) == 30


def test_what_cannot_be_read_says_why():
    assert refusal(EXPORTS / "no-header-one-word.csv").code == "no_header"
    assert "--header-row 1 --data-row 4" in str(refusal(EXPORTS / "three-header-rows.xlsx"))


def test_years_across_become_the_time_column():
    source = open_source(EXPORTS / "years-across.csv", transpose=True)
    table = contents(source)
    assert (source.time, table["year"], table["客运量(万人)"]) == ("year", list(range(2017, 2025)), Y[::-1])
    assert list(noticed(source)) == ["table_turned", "title_rows", "note_rows"]
    assert open_source(EXPORTS / "years-across.csv", "`2024年` ~ `2023年`").time is None


BANK = """"Data Source","World Development Indicators",

"Country Name","Country Code","Indicator Name","Indicator Code","2001","2002","2003",
"Chad","TCD","GDP (US$)","NY.GDP","5","7","",
"Chad","TCD","Population, total","SP.POP","2","3","8",
"Peru","PER","GDP (US$)","NY.GDP","50","..","90",
"Peru","PER","Population, total","SP.POP","21","34","37",
"""


@pytest.mark.parametrize("names", [("GDP (US$)", "Population, total"), ("NY.GDP", "SP.POP")])
def test_several_countries_make_a_panel(tmp_path, names):
    assert contents(open_source(written(tmp_path, BANK), "`{}` ~ `{}`".format(*names))) == {
        "year": [2001, 2002, 2003] * 2,
        "Country Name": ["Chad"] * 3 + ["Peru"] * 3,
        names[0]: [5, 7, None, 50, None, 90],
        names[1]: [2, 3, 8, 21, 34, 37],
    }


@pytest.mark.parametrize(
    ("heads", "first"),
    [
        ("2021年3月,2021年2月,2021年1月", {"period": [18628, 18659, 18687], "y": [4, 2, 1]}),
        (
            "2021年第二季度,2021年第一季度,2020年第四季度",
            {"period": ["2020Q4", "2021Q1", "2021Q2"], "y": [4, 2, 1]},
        ),
        ("North,South,West", {"item": ["North", "South", "West"], "y": [1, 2, 4]}),
    ],
)
def test_other_heads_of_a_turned_table(tmp_path, heads, first):
    table = contents(open_source(written(tmp_path, f"item,{heads}\ny,1,2,4\nx,5,3,9\n"), "y ~ x"))
    assert table.items() >= first.items()


def test_a_long_export_is_turned_too(tmp_path, monkeypatch):
    monkeypatch.setattr("ridgelab.data.text.HEAD_BYTES", 100)
    monkeypatch.setattr("ridgelab.data.textfiles.CHUNK_BYTES", 3200)
    rows = [f"s{n},{n},{n % 7},{n % 5}" for n in range(200)]
    source = open_source(
        written(tmp_path, "\n".join(["Series,2001 [YR2001],2002 [YR2002],2003 [YR2003]", *rows])),
        "s199 ~ s150",
    )
    assert contents(source)["s199"] == [199, 3, 4]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            ",East,East,West,West\nday,t,t,t,t\n,,flag,,flag",
            ["day", "East t", "East t flag", "West t", "West t flag"],
        ),
        ("day,pop,,gdp,\n,men,women,farm,other", ["day", "pop men", "pop women", "gdp farm", "gdp other"]),
        ("day,a,flag,b,flag", ["day", "a", "flag_1", "b", "flag_2"]),
    ],
)
def test_repeated_names_are_told_apart(tmp_path, header, names):
    assert (
        list(contents(open_source(written(tmp_path, header + "\n1,2,8,4,8\n2,5,8,3,5\n"), "day ~ .")))
        == names
    )


def test_a_repeated_name_is_refused_only_if_it_is_used(tmp_path):
    with pytest.raises(RidgelabError, match="a_1, a_2"):
        open_source(written(tmp_path, "y,a,a\n1,2,3\n"), "y ~ log(a)")


@pytest.mark.parametrize("row", ["A,about 4,", "A,<0.5,<0.1", "A,refused,"])
def test_a_spoilt_first_row_is_not_taken_for_units(tmp_path, row):
    with pytest.raises(RidgelabError):
        contents(open_source(written(tmp_path, f"g,x,y\n{row}\nB,1,2\nC,4,3\nD,2,7\n"), "y ~ x"))


def test_hidden_rows_are_mentioned_or_left_out():
    path = EXPORTS / "hidden-rows.xlsx"
    assert noticed(open_source(path))["hidden_rows"].items() >= {"lines": [10, 11], "kept": True}.items()
    assert not open_source(path, hidden="keep").findings
    assert contents(path, hidden="drop") == {"x": X, "y": Y}


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_hidden_rows_and_columns_of_a_second_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet("cover").set_row(1, options={"hidden": True})
        sheet = book.add_worksheet("data")
        for number, row in enumerate([["a", "b", "y"], [1, 2, 3], [4, 5, 7], [9, 1, 2]]):
            sheet.write_row(number, 1, row)
        sheet.set_row(2, options={"hidden": True})
        sheet.set_column(2, 2, options={"hidden": True})
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "ods", "--outdir", tmp_path, path], check=True)
    for each in path, path.with_suffix(".ods"):
        assert contents(each, hidden="drop") == {"a": [1, 9], "y": [3, 2]}


def listed(pattern):
    return "".join(pattern.format(n=n, x=x, y=y) for n, (x, y) in enumerate(zip(X, Y, strict=True), 1))


ACROSS = f"x,{str(X)[1:-1]}\ny,{str(Y)[1:-1]}\n"


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        (ACROSS, "y ~ x"),
        ("Country,Code,Series,Key,2020 [YR2020]\n" + listed("c{n},C,x,X,{x}\nc{n},C,y,Y,{y}\n"), "y ~ x"),
        (",A,A,B,B\nday,t,t,t,t\n,,flag,,flag\n" + listed("{n},{x},8,{y},8\n"), "`B t` ~ `A t`"),
        (",,A1101,A7101\n,,x,y\ncode,area,,\n" + listed("0{n},a{n},{x},{y}\n"), "y ~ x"),
        ("set,A1101,A7101\n年度,2021,2020\ncode,x,y\n" + listed("R{n},{x},{y}\n"), "y ~ x"),
        ("地区,x,y\n" + listed("a{n},{x},{y}\n").replace("a5", "续表,,单位\n地 区,x,y\na5"), "y ~ x"),
        ("x,y\n" + listed("{x},{y}\n") + "Source: NBS, 2020\n", "y ~ x"),
        ("id\tx\ty\n" + listed("r{n}\t{x}\t{y}\n") + "Source: NBS, 2020\n", "y ~ x"),
        ("id,x,y\n" + listed("{x}号,{x},{y}\n"), "y ~ ."),
    ],
)
def test_other_layouts_of_downloads(tmp_path, text, formula):
    assert estimates(written(tmp_path, text), formula) == pytest.approx(CLEAN)


def test_a_turned_table_keeps_its_word_for_the_years_and_is_turned_for_prediction(tmp_path):
    path = written(tmp_path, f"年份,{str(list(range(2001, 2009)))[1:-1]}\n{ACROSS}")
    assert open_source(path, "y ~ 年份").time == "年份"
    fit = rl.ols(rl.Model(path, "y ~ x"))
    assert fit.predict(path).fitted == pytest.approx(np.polyval(CLEAN[::-1], X))

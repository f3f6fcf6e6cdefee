"""All that `analyze` can do, done on the page with no formula."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from browsing import (
    NAMES,
    PLAIN_NAMES,
    ROWS,
    as_number,
    assert_reproduced,
    assert_slopes,
    download,
    enter,
    example,
    fitted,
    open_file,
    predictor,
    press,
    ridge_by_numpy,
    settle,
    slopes_shown,
    ticked,
    type_k,
    unfold,
    write_table,
)
from playwright.sync_api import expect
from support import AVIATION


def cells(table):
    return table.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(c => c.innerText))"
    )


def test_a_study_in_logs_with_a_square_and_scenarios_in_chinese(tab, tmp_path, capsys):
    page = open_file(tab(locale="zh-CN"), write_table(tmp_path / "民航 数据.csv", NAMES, ROWS, "gbk"))
    page.select_option("#response", "民航客运量")
    for name in NAMES[3:5]:
        predictor(page, name).uncheck()
    unfold(page, "forms")
    press(page, "全部取对数")
    page.get_by_label("平方: 国民收入").check()
    page.get_by_label("中心化: 国民收入").check()
    page.get_by_label("符号: 国民收入", exact=True).fill("A")
    for menu, name in zip(page.locator("#products select").all(), NAMES[5:], strict=True):
        menu.select_option(name)
    page.click("#add-product")
    type_k(fitted(page), "0.05")

    def design(rows):
        a, b, c = np.log(rows[:, [2, 5, 6]]).T
        a = a - np.log(ROWS[:, 2]).mean()
        return np.c_[a, a * a, b, c, b * c]

    x, y = design(ROWS), np.log(ROWS[:, 1])
    slopes = ridge_by_numpy(x, y, 0.05)
    assert [*slopes_shown(page).values()] == pytest.approx(slopes, rel=1e-4)
    expect(page.locator("#effects")).to_contain_text("弹性")

    unfold(page, "scenarios")
    grid = page.locator("#grid input")
    expect(grid.nth(1)).to_have_value("1994")
    enter(grid.nth(3), "5%")
    expect(page.locator("[data-error=forecast]")).to_contain_text("民航航线里程")
    page.evaluate("navigator.clipboard.writeText('5%\\t5%\\n')")
    grid.nth(4).press("Control+v")
    in_2003 = np.exp(y[-1] + (design(ROWS[-1:] * 1.05**10)[0] - x[-1]) @ slopes)
    expect(page.locator("#forecast")).to_contain_text(f"{in_2003:.0f}")
    for fold in ("accuracy", "residuals", "chapter"):
        unfold(page, fold)
        expect(page.locator(f"#{fold} svg").first).to_be_visible()
    expect(page.locator("#chapter")).to_contain_text(f"{in_2003:.0f}")
    expect(page.locator("#command")).to_be_hidden()
    assert "情景1" in str(assert_reproduced(page, tmp_path, capsys))


def test_any_estimator_is_the_final_fit_and_predicts_a_file(tab, tmp_path, capsys):
    page = example(tab())
    page.select_option("#method", "stepwise")
    enter(page.get_by_label("p to enter"), "0.5")
    expect(page.locator("#k-error")).to_contain_text("With these limits")
    page.get_by_label("Criterion").select_option("VIF")
    expect(page.get_by_label("p to enter")).to_be_hidden()
    expect(page.locator("#command")).to_contain_text('" --criterion vif --method stepwise')
    page.select_option("#method", "lasso")
    expect(page.locator("#path svg").first).to_be_visible()
    expect(page.locator("#k")).to_be_hidden()
    enter(page.get_by_role("textbox", name="Penalty"), "-1")
    expect(page.locator("#k-error")).not_to_be_empty()
    enter(page.get_by_role("textbox", name="Penalty"), "0,05")
    slopes = np.array([*slopes_shown(page).values()])
    assert 0 in slopes
    with page.expect_download() as started:
        page.click("#example-file")
    started.value.save_as(tmp_path / "aviation.csv")
    assert_reproduced(page, tmp_path, capsys)

    unfold(page, "predictions")
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        for name, rows in (("first", ROWS[:5]), ("last", ROWS[-2:])):
            pd.DataFrame(rows[:, 2:], columns=PLAIN_NAMES[2:]).to_excel(book, sheet_name=name, index=False)
    page.set_input_files("#new-rows", tmp_path / "new.xlsx")
    enter(page.locator("#predictions-error").get_by_label("Sheet"), "last")
    expect(page.locator("#predictions")).to_contain_text("Rows predicted: 2 of 2")
    wanted = ROWS[:, 1].mean() + (ROWS[-1, 2:] - ROWS[:, 2:].mean(axis=0)) @ slopes
    sheet = openpyxl.load_workbook(download(page, "Download the predictions", tmp_path))
    numbers = [cell for each in sheet for row in each.values for cell in row if isinstance(cell, float)]
    assert pytest.approx(wanted, rel=1e-4) in numbers

    unfold(page, "scenarios")
    page.set_input_files("#scenario-file", AVIATION.with_name("aviation-scenarios.csv"))
    expect(page.locator("#grid input").nth(3)).to_have_value("14%")
    expect(page.locator("#forecast")).to_contain_text("middle")


def test_one_predictor_has_its_curves_and_a_typed_model(tab, tmp_path):
    x = np.arange(1.0, 13)
    y = 3 * np.exp(0.2 * x) + 5 + 0.01 * np.sin(7 * x)
    page = open_file(tab(), write_table(tmp_path / "dose.csv", ["y", "dose"], np.c_[y, x]))
    expect(page.locator("#families svg")).to_be_visible()
    unfold(page, "nonlinear")
    enter(page.get_by_label("The response equals"), "a * exp(b * dose) + c")
    expect(page.locator("#nonlinear svg").first).to_be_visible()
    estimates = {
        row[0]: row[1] for table in page.locator("#nonlinear table").all()[1:2] for row in cells(table)
    }
    assert [as_number(estimates[name]) for name in "abc"] == pytest.approx([3, 0.2, 5], rel=0.01)
    assert download(page, "Download this model for Word", tmp_path).name == "dose-nonlinear.docx"


def test_a_questionnaire_shows_its_labels_and_takes_missing_codes_by_column(tab, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"y": rng.normal(size=60), "age": rng.integers(20, 60, 60), "area": rng.integers(1, 4, 60)}
    )
    frame["score"] = rng.integers(90, 101, 60)
    frame.loc[:2, ["age", "score"]] = 99
    question = "All things considered, how old were you on your last birthday, in completed years?"
    labels = {"area": {1: "North", 2: "South", 3: "Coast"}}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(
        frame.astype(float), path, column_labels={"age": question}, variable_value_labels=labels
    )
    page = open_file(tab(768), path)
    expect(page.locator("#predictors")).to_contain_text("1 = North; 2 = South; 3 = Coast")
    expect(page.locator("#diagnosis")).to_contain_text("untick “Category”")
    name = fitted(page).locator("#terms").get_by_text(question)
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth")
    page.set_viewport_size({"width": 400, "height": 768})
    assert name.bounding_box()["width"] > 100
    unfold(page, "forms")
    page.get_by_label("Category: area").uncheck()
    assert len(slopes_shown(page)) == 3
    enter(page.get_by_label(f"Codes for missing: {question}"), "99, -9")
    expect(page.locator("#diagnosis")).to_contain_text("57 were used")
    expect(page.locator("#diagnosis li").filter(has_text="-9")).to_have_count(1)


def test_rows_in_doubt_are_settled_with_a_click_and_a_table_is_turned(tab, tmp_path):
    labelled = [[f"p{at}", *row[1:]] for at, row in enumerate(ROWS)]
    total = ["Elsewhere", *ROWS[:, 1:].sum(axis=0)]
    page = open_file(
        tab(), write_table(tmp_path / "places.csv", ["place", *PLAIN_NAMES[1:]], [*labelled, total])
    )
    expect(page.locator("#doubts tr").last).to_contain_text(f"Elsewhere{total[1]:.0f}")
    press(page, "Leave out the ticked rows")
    type_k(fitted(page), "0.08")
    assert_slopes(page, [2, 3, 4, 5, 6], 0.08)

    across = [[name, *values] for name, values in zip(PLAIN_NAMES[1:], ROWS.T[1:], strict=True)]
    open_file(page, write_table(tmp_path / "across.csv", ["item", *ROWS[:, 0].astype(int)], across))
    page.get_by_label("turn the table").check()
    type_k(fitted(page), "0.08")
    assert ticked(page) == PLAIN_NAMES[2:]
    assert_slopes(page, [2, 3, 4, 5, 6], 0.08)
    unfold(page, "rows")
    expect(page.locator("#diagnosis")).to_contain_text("a time series")
    page.select_option("#time", "none")
    settle(page)
    expect(page.locator("#diagnosis")).not_to_contain_text("a time series")


def test_a_bad_cell_names_the_pages_controls_and_a_corrected_file_keeps_the_choices(tab, tmp_path):
    page, rows = tab(), ROWS.tolist()
    rows[4][3] = "27g9"
    open_file(page, write_table(tmp_path / "typed.csv", NAMES, rows))
    page.select_option("#response", NAMES[1])
    predictor(page, NAMES[6]).uncheck()
    expect(page.locator("[data-error=terms]")).to_contain_text("tick “Category” for it")
    expect(page.locator("#reading [name=missing]")).to_be_visible()
    open_file(page, write_table(tmp_path / "typed.csv", NAMES, ROWS))
    assert list(slopes_shown(page)) == NAMES[2:6]
    expect(page.locator("[aria-invalid=true]")).to_have_count(0)

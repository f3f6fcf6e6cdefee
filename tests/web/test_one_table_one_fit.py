"""A choice stays with its table, a click is never lost, and the page says what the report says."""

import re

import numpy as np
import openpyxl
from browsing import (
    PLAIN_NAMES,
    ROWS,
    assert_slopes,
    download,
    enter,
    example,
    fitted,
    open_file,
    predictor,
    press,
    settle,
    slopes_shown,
    switch,
    tables_in,
    ticked,
    type_k,
    unfold,
    write_table,
)
from playwright.sync_api import expect


def click_slowly(page, control):
    """The page has two frames in which to move while the button is down."""
    control.hover()
    page.mouse.down()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.mouse.up()


def compose(page, reading, text):
    """As an input method types. Its Enter picks the text, and enters nothing."""
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": reading, "selectionStart": 1, "selectionEnd": 1})
    keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    keyboard.send("Input.insertText", {"text": text})


def grid_rows(page):
    texts = "rows => rows.map(row => [...row.querySelectorAll('input')].map(cell => cell.value))"
    return page.locator("#grid tbody tr").evaluate_all(texts)


def test_how_one_table_is_read_does_not_reach_another(tab, tmp_path):
    book = openpyxl.Workbook()
    rows = ROWS.tolist()
    for sheet in (book.active, book.create_sheet("第二")):
        for row in [PLAIN_NAMES, *rows]:
            sheet.append(row)
    sheet.append(["合计", *ROWS[:, 1:].sum(axis=0).tolist()])
    book.save(tmp_path / "book.xlsx")
    page = open_file(tab(), tmp_path / "book.xlsx")
    page.select_option("[name=sheet]", "Sheet")
    page.get_by_text("More ways to read the file").click()
    page.select_option("[name=totals]", "keep")
    enter(page.locator("[name=data_row]"), "3")
    type_k(fitted(page), "0.08")
    page.select_option("[name=sheet]", "第二")
    expect(page.locator("#notice")).to_contain_text("Rows of totals, First line of data")
    assert_slopes(page, [2, 3, 4, 5, 6], 0.08)
    page.select_option("[name=sheet]", "Sheet")
    assert_slopes(page, [2, 3, 4, 5, 6], 0.08, ROWS[1:])

    across = [[name, *row] for name, row in zip(PLAIN_NAMES[1:], ROWS.T[1:], strict=True)]
    open_file(page, write_table(tmp_path / "across.csv", ["name", *ROWS[:, 0].astype(int)], across))
    expect(page.locator("#few-rows")).to_contain_text("turn the table")
    page.fill("[name=leave_out]", "3")
    click_slowly(page, page.locator("[name=transpose]"))
    expect(page.locator("[name=leave_out]")).to_have_value("")
    expect(page.locator("#diagnosis")).to_contain_text("All 16 rows were used")


def test_a_study_outlasts_the_wrong_files(tab, tmp_path):
    page, right = tab(), write_table(tmp_path / "air.csv", PLAIN_NAMES, ROWS)
    open_file(page, right)
    predictor(page, "x3").uncheck()
    type_k(fitted(page), "0.08")
    saved = download(page, "Save the study", tmp_path)
    open_file(page, write_table(tmp_path / "one.csv", ["a", "b"], [[1, 2]]))
    expect(page.locator("#data")).not_to_contain_text("1 rows")
    assert_slopes(open_file(page, right), [2, 3, 5, 6], 0.08)

    open_file(page, write_table(tmp_path / "xy.csv", ["x", "y"], np.c_[np.arange(1, 13), ROWS[:12, 1]]))
    assert list(slopes_shown(page)) == ticked(page) == ["x"]
    type_k(page, "0.5")
    page.set_input_files("#file", saved)
    expect(page.locator("#awaited")).to_contain_text("made with air.csv")
    open_file(page, tmp_path / "one.csv")
    assert_slopes(open_file(page, right), [2, 3, 5, 6], 0.08)
    unfold(page, "rows")
    page.select_option("#weights", "y")
    expect(page.locator("#response")).to_have_value("")


def test_the_step_of_the_fit_takes_every_click_and_tells_the_cost_of_a_drop(tab):
    page = example(tab())
    settle(page)
    page.fill("#k", "50")
    click_slowly(page, page.locator("#marks [value=trace]"))
    expect(page.locator("#k-sentence")).to_contain_text("the trace rule")
    page.locator("#k").select_text()
    compose(page, "０．", "０．")
    compose(page, "０８", "０８")
    click_slowly(page, switch(page, "x3"))
    assert_slopes(page, [2, 3, 5, 6], 0.08)
    expect(page.locator("#drop-cost")).to_contain_text("does not reject the drop")
    expect(page.locator("#drop-verdict")).to_be_empty()
    press(page, "Accept the suggested drops")
    switch(fitted(page), "x1").uncheck()
    switch(fitted(page), "x3").check()
    expect(page.locator("#drop-verdict")).to_contain_text("leaves out x1, and the data reject")
    switch(page, "x1").check()  # The trace would drop it.
    assert "x1" in slopes_shown(page)
    expect(page.locator("#terms [data-note='Always keep']")).to_have_text(["x1", "x3"])
    press(page, "Switch all terms on")
    expect(page.locator("#terms [data-note='Always keep']")).to_have_count(0)
    page.select_option("#method", "liu")
    expect(page.locator("#path svg")).to_be_visible()
    expect(page.locator("#terms .swatch:visible")).to_have_count(0)


def test_the_grid_by_input_method_keyboard_and_clipboard(tab, tmp_path):
    page = tab()
    names = ["年份", "y", "人口", "收入"]
    open_file(page, write_table(tmp_path / "a.csv", names, ROWS[:, :4]))
    unfold(fitted(page), "scenarios")
    cells = page.locator("#grid input")
    cells.first.select_text()
    compose(page, "jizhun", "基准")
    expect(page.locator("#clear-scenarios")).to_be_disabled()
    enter(cells.nth(3), "1%")
    expect(page.locator("[data-error=forecast]")).to_contain_text("Fill in the scenarios for 收入")
    cells.nth(4).focus()
    compose(page, "５", "５％")
    with page.expect_download() as started:
        click_slowly(page, page.locator("[data-download=docx]"))
    assert "基准" in str(tables_in(started.value.path()))

    page.set_input_files("#scenario-file", {"name": "s.csv", "mimeType": "text/csv", "buffer": b""})
    trouble = page.locator("#show-scenarios [data-upload-error]")
    expect(trouble).not_to_be_empty()
    page.select_option("#language", "zh")
    expect(page.locator("#grid th:has(small)").first).to_have_text("情景")
    expect(trouble).to_be_empty()
    page.select_option("#language", "en")

    def paste(*lines):
        page.evaluate("text => navigator.clipboard.writeText(text)", "\r\n".join(lines).replace(" ", "\t"))
        cells.first.press("Control+v")

    paste("A 1994 1998 1% 5%", "A 1999 2003 1% 4%", "NA 1994 1998 2% 5%", "NA 1999 2003 2% 3%")
    expect(cells).to_have_count(20)
    press(page, "Add a row")
    assert grid_rows(page)[-1] == ["Scenario 3", "1994", "2003", "2%", "3%"]
    expect(page.locator("#forecast")).to_contain_text(re.compile("'NA'.*'Scenario 3'"))
    page.locator("#grid button").last.press("Enter")
    expect(page.locator("#grid button").last).to_be_focused()

    paste("情景 时期 收入增长率 人口增长率", "低 1994-2003 5% 1%")
    expect(cells).to_have_count(4)
    settle(page)
    across = page.locator("#forecast tbody").all_inner_texts()
    paste("情景 指标 1994-2003", "低 人口 1%", "低 收入 5%")
    expect(cells).to_have_count(6)
    settle(page)
    assert page.locator("#forecast tbody").all_inner_texts() == across
    assert any("2003" in text for text in across)

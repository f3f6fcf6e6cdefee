"""No work is lost, and nothing changes the model unless the user asked or is told."""

import json
import shutil
import signal

import openpyxl
from browsing import (
    NAMES,
    PLAIN_NAMES,
    ROWS,
    assert_slopes,
    close,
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
    ticked,
    type_k,
    unfold,
    write_table,
)
from playwright.sync_api import expect
from serving import serving
from support import AVIATION


def set_up(page, folder):
    open_file(page, write_table(folder / "air.csv", PLAIN_NAMES, ROWS))
    predictor(page, "x3").uncheck()
    type_k(fitted(page), "0.08")
    return page


def test_undo_and_redo_cover_every_change_and_outlive_a_reload(tab):
    page = example(tab())
    unfold(page, "forms")
    unfold(page, "rows")
    steps = [
        lambda: predictor(page, "x3").uncheck(),
        lambda: type_k(page, "0.08"),
        lambda: page.get_by_label("Log: x2").check(),
        lambda: enter(page.locator("#where"), "year > 1979"),
        lambda: switch(page, "x5").uncheck(),
        lambda: page.select_option("#method", "pcr"),
    ]
    states = [slopes_shown(page)]
    for step in steps:
        step()
        states.append(slopes_shown(page))
    assert len(set(map(str, states))) == len(states)
    page.reload()
    for state in reversed(states[1:]):
        assert slopes_shown(page) == state
        page.keyboard.press("Control+z")
    assert slopes_shown(page) == states[0]
    expect(page.locator("#undo")).to_be_disabled()
    for _ in steps:
        press(page, "Redo")
    assert slopes_shown(page) == states[-1]


def test_a_file_that_is_no_table_changes_nothing_and_another_table_can_be_undone(tab, tmp_path):
    page = set_up(tab(), tmp_path)
    for name, content in [("air.csv", b""), ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))]:
        page.set_input_files("#file", {"name": name, "mimeType": "text/csv", "buffer": content})
        expect(page.locator("#open-error")).to_contain_text(f"{name} was not opened")
    assert_slopes(page, [2, 3, 5, 6], 0.08)
    page.fill("#k", "0.09")  # What is being typed belongs to the study that the next file ends.
    open_file(page, write_table(tmp_path / "later.csv", PLAIN_NAMES, ROWS[2:]))
    assert ticked(page) == PLAIN_NAMES[2:]
    press(page, "Use the choices made for air.csv")
    assert_slopes(page, [2, 3, 5, 6], 0.09, ROWS[2:])
    for _ in range(3):
        press(page, "Undo")
    assert_slopes(page, [2, 3, 5, 6], 0.08)


def test_trying_another_reading_and_going_back_loses_nothing(tab, tmp_path):
    book = openpyxl.Workbook()
    for sheet, names in ((book.active, PLAIN_NAMES), (book.create_sheet("第二"), NAMES)):
        for row in [names, *ROWS.tolist()]:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    page = open_file(tab(), tmp_path / "book.xlsx")
    expect(page.locator("#data").get_by_role("alert")).to_contain_text("“Sheet”")
    expect(page.locator("[name=sheet]")).to_have_attribute("aria-invalid", "true")
    page.select_option("[name=sheet]", "Sheet")
    predictor(page, "x3").uncheck()
    type_k(fitted(page), "0.08")
    page.select_option("[name=sheet]", "第二")
    expect(page.locator("[data-error=terms]")).to_contain_text("does not have: y, x1")
    page.select_option("[name=sheet]", "Sheet")
    assert_slopes(page, [2, 3, 5, 6], 0.08)

    open_file(page, write_table(tmp_path / "gbk.csv", NAMES, ROWS, "gbk"))
    page.select_option("[name=encoding]", "cp1252")
    settle(page)
    page.select_option("#response", index=2)
    page.select_option("[name=encoding]", "gb18030")
    expect(page.locator("#response")).to_have_value("民航客运量")
    before = slopes_shown(page)
    page.get_by_text("More ways to read the file").click()
    page.select_option("[name=separator]", ";")
    settle(page)
    page.select_option("[name=separator]", "")
    assert slopes_shown(page) == before


def test_a_column_becomes_a_predictor_only_by_its_tick(tab):
    page = example(tab())
    press(page, "None")
    page.reload()
    expect(page.locator("[data-error=terms]")).to_contain_text("at least one predictor")
    assert (page.input_value("#response"), ticked(page)) == ("y", [])
    for name in ("x1", "x2", "x3"):
        predictor(page, name).check()
    unfold(page, "rows")
    page.select_option("#weights", "x3")
    expect(page.locator("#notice")).to_contain_text("x3 is no longer a predictor")
    page.select_option("#weights", "")
    page.select_option("#response", "x5")
    assert list(slopes_shown(page)) == ticked(page) == ["x1", "x2"]
    for _ in range(4):
        page.press("#response", "ArrowUp")  # It passes x2 on the way to x1.
    assert (page.input_value("#response"), ticked(page)) == ("x1", ["x2"])


def test_a_column_that_has_gone_stops_the_fit_until_the_user_decides(tab, tmp_path):
    page = set_up(tab(), tmp_path)
    unfold(page, "rows")
    page.select_option("#weights", "year")
    open_file(page, write_table(tmp_path / "air.csv", ["w", "y", "income", *PLAIN_NAMES[3:]], ROWS))
    expect(page.locator("[data-error=terms]")).to_contain_text("does not have: x1, year")
    expect(page.get_by_role("button", name="Word report")).to_be_hidden()
    page.get_by_label("In place of x1").select_option("income")
    expect(page.locator("[data-error=terms]")).to_contain_text("does not have: year")
    press(page, "Go on without them")
    assert_slopes(page, [2, 3, 5, 6], 0.08)


def test_line_numbers_and_the_encoding_do_not_outlive_an_edit_of_the_file(tab, tmp_path):
    page, path = tab(), tmp_path / "air.csv"
    open_file(page, write_table(path, PLAIN_NAMES, [["-", *["unit"] * 6], *ROWS]))
    page.locator("#reading details").evaluate("fold => fold.open = true")
    enter(page.locator("[name=data_row]"), "3")
    page.select_option("[name=encoding]", "cp1252")
    type_k(fitted(page), "0.08")
    open_file(page, path)
    expect(page.locator("[name=data_row]")).to_have_value("3")
    open_file(page, write_table(path, PLAIN_NAMES, ROWS))
    expect(page.locator("#notice")).to_contain_text("were cleared: First line of data, Encoding")
    expect(page.locator("#diagnosis")).to_contain_text("All 16 rows were used")
    assert_slopes(page, [2, 3, 4, 5, 6], 0.08)


def test_the_users_drops_and_the_suggested_ones_stand_together(tab):
    page = example(tab())
    switch(page, "x3").uncheck()
    unfold(page, "reasons")
    settle(page)
    expect(page.locator("#reasons")).not_to_contain_text("was dropped")
    press(page, "Accept the suggested drops")
    expect(page.locator("#reasons")).to_contain_text("was dropped")
    expect(page.locator("#suggested")).not_to_contain_text("suggests")
    accepted = slopes_shown(page)
    assert "x3" not in accepted
    assert len(accepted) < 4
    switch(page, "x5").uncheck()
    fitted(page)
    switch(page, "x5").check()
    assert slopes_shown(page) == accepted
    expect(page.locator("#k-sentence")).to_contain_text("the trace rule")
    switch(page, "x2").check()
    expect(page.locator("#notice")).to_contain_text("x2 is now always kept")
    unfold(page, "forms")
    press(page, "Take back these drops")
    press(page, "Take logs of all")
    assert list(slopes_shown(page)) == ["ln(x1)", "ln(x2)", "ln(x4)", "ln(x5)"]


def test_a_study_is_saved_when_the_server_has_gone_and_opens_on_another(tab, tmp_path):
    (tmp_path / "data").mkdir()
    data = shutil.copy(AVIATION, tmp_path / "data")
    with serving(tmp_path, "data/aviation.csv") as first:
        page = tab(locale="en-GB", server=first)  # A browser of its own, since its clock is moved.
        predictor(page, "x3").uncheck()
        type_k(fitted(page), "0.08")
        expect(page.locator("#command")).to_contain_text("analyze aviation.csv ")
        settle(page)
        page.clock.install()
        first.process.send_signal(signal.SIGSTOP)
        try:
            switch(page, "x5").uncheck()
            page.clock.fast_forward(10_000)
            expect(page.locator("#connection")).to_contain_text("has not answered")
        finally:
            first.process.send_signal(signal.SIGCONT)
        expect(page.locator("#connection")).to_be_hidden()
        settle(page)
    page.select_option("#language", "ja")
    expect(page.locator("#connection")).to_contain_text("is not answering")
    saved = download(page, "Save the study", tmp_path)
    assert first.token not in saved.read_text()
    close(page)

    page = tab()
    page.set_input_files("#file", saved)
    expect(page.locator("#awaited")).to_contain_text("made with aviation.csv")
    page.set_input_files("#file", data)
    assert_slopes(page, [2, 3, 5], 0.08)
    saved.write_text(json.dumps({**json.loads(saved.read_text()), "off": 3}))
    page.set_input_files("#file", saved)
    expect(page.locator("#open-error")).to_contain_text("is not a study")
    assert_slopes(page, [2, 3, 5], 0.08)


def test_two_tabs_keep_their_own_choices_through_a_drag_a_new_language_and_a_reload(tab):
    first, second = example(tab()), example(tab())
    start = slopes_shown(second)
    second.locator("#drag").hover(position={"x": 5, "y": 50})
    area = second.locator("#drag").bounding_box()
    second.mouse.down()
    second.mouse.move(area["x"] + area["width"] + 20, area["y"], steps=8)
    second.mouse.up()
    second.select_option("#language", "ja")
    expect(second.locator("#report-title")).to_have_text("レポート")
    second.reload()
    assert_slopes(second, [2, 3, 4, 5, 6], 1)
    expect(second.locator("#report-title")).to_have_text("レポート")
    second.click("#undo")  # The whole drag is one step.
    assert slopes_shown(second) == start
    close(second)
    switch(first, "x5").uncheck()
    expect(first.locator("#chart")).to_contain_text("Rejected by the data")
    expect(first.locator("#chart polyline")).to_have_count(4)


def test_leaving_the_page_asks_first_while_no_file_holds_the_choices(tab, tmp_path):
    page, asked = example(tab()), []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))

    def asks():
        asked.clear()
        page.reload()
        fitted(page)
        return asked == ["beforeunload"]

    page.fill("#k", "0.08")  # Not yet entered.
    assert asks()
    assert_slopes(page, [2, 3, 4, 5, 6], 0.08)
    saved = download(page, "Save the study", tmp_path)
    assert not asks()
    switch(page, "x5").uncheck()
    assert asks()
    page.set_input_files("#file", saved)
    switch(page, "x5").click(trial=True)
    expect(switch(page, "x5")).to_be_checked()
    assert not asks()

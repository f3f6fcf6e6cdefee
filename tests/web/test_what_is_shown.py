"""What the page shows is what it uses, however slowly the answers come."""

import json
import re

import numpy as np
import pytest
from browsing import (
    ROWS,
    as_number,
    assert_is_on_screen,
    assert_reproduced,
    assert_slopes,
    copied,
    download,
    example,
    fitted,
    held_back,
    open_file,
    predictor,
    ridge_by_numpy,
    settle,
    slopes_shown,
    switch,
    tables_in,
    type_k,
    unfold,
    write_table,
)
from playwright.sync_api import expect
from support import AVIATION

import ridgelab as rl

ALL = [2, 3, 4, 5, 6]


def test_a_slow_refit_never_spoils_what_is_typed(tab):
    page = example(tab())
    with held_back(page, "fit"):
        switch(page, "x3").uncheck()
        page.locator("#k").select_text()
    fitted(page).keyboard.type("1\n")
    assert_slopes(page, [2, 3, 5, 6], 1)
    with held_back(page, "fit"):
        type_k(page, "gcv")
        page.locator("#k").select_text()
        page.keyboard.type("0.0")
    fitted(page).keyboard.type("8\n")
    assert_slopes(page, [2, 3, 5, 6], 0.08)
    page.keyboard.type("77")
    page.keyboard.press("Control+z")
    page.locator("#k").blur()
    expect(page.locator("#k")).to_have_value("0.08")
    assert_slopes(page, [2, 3, 5, 6], 0.08)


def test_a_slow_answer_never_overwrites_a_newer_one_nor_is_an_old_k_copied(tab):
    page = example(tab())
    with held_back(page, "fit"):
        type_k(page, "0.5")
        type_k(page, "0.2")
        page.fill("#k", "0.08")
        assert "--k 0.08 " in copied(page, "command")
    settle(page)
    assert_slopes(page, ALL, 0.08)


def assert_curves_are_read_off_the_axes(page, k):
    """Each passes over the tick of `k` at the height of its standardized coefficient."""

    def ticks(axis):
        found = page.locator(f"#chart .{axis}-tick").evaluate_all(
            f"ticks => ticks.map(tick => [tick.textContent, tick.getAttribute('{axis}')])"
        )
        return {as_number(text): float(place) for text, place in found}

    up, x, y = ticks("y"), ROWS[:, ALL], ROWS[:, 1]
    wanted = ridge_by_numpy(x, y, k) * x.std(axis=0) / y.std()
    zero = float(re.match(r"M0,([\d.]+)", page.get_attribute("#chart .zero", "d"))[1])
    pixels = (up[1] - up[0]) * wanted + zero
    lines = page.locator("#chart polyline").evaluate_all(
        "all => all.map(each => each.getAttribute('points'))"
    )
    points = [np.array(re.split("[ ,]", line), float).reshape(-1, 2).T for line in lines]
    assert [np.interp(ticks("x")[k], *each) for each in points] == pytest.approx(pixels, abs=0.5)


def test_the_k_field_the_marks_the_curves_and_the_cursor_agree(tab):
    page = example(tab())
    rules = {row.rule: row.k for row in rl.k_rules(rl.Model(AVIATION, "y ~ . - year")).rules}
    expect(page.locator("#marks button:visible")).to_have_count(len(rules))
    page.locator("#marks .dot [value=km3]").click()
    expect(page.locator("#marks .mark:not(.dot) [aria-pressed=true]")).to_have_text("km3")
    assert_slopes(page, ALL, rules["km3"])
    for _ in range(2):
        page.locator("#marks [value=trace]").click()
        shown = fitted(page).input_value("#k")
        assert float(shown) == pytest.approx(rules["trace"], rel=1e-3)
    type_k(page, shown)
    expect(page.locator("#k-sentence")).to_contain_text("was set to")
    expect(page.locator("#cost")).to_contain_text("the same k can show two errors")
    for text, k in [("1.624E−5", 1.624e-5), ("0,08", 0.08), ("０。５", 0.5), ("5", 5)]:
        type_k(page, text)
        assert_slopes(page, ALL, k)
    tick = page.locator("#chart .x-tick").get_by_text("10", exact=True).bounding_box()
    one = page.locator("#chart .x-tick").get_by_text("1", exact=True).bounding_box()
    one, ten = (box["x"] + box["width"] / 2 for box in (one, tick))
    assert (page.locator("#cursor").bounding_box()["x"] - one) / (ten - one) == pytest.approx(
        np.log10(5), abs=0.05
    )
    assert_curves_are_read_off_the_axes(page, 0.01)
    type_k(page, "-1")
    expect(page.locator("#k-error")).to_contain_text("negative")
    expect(page.locator("#r-squared")).to_be_empty()
    expect(page.get_by_role("button", name="Word report")).to_be_hidden()


def test_with_little_collinearity_the_screen_the_report_and_the_saved_fit_hold_one_fit(tab, tmp_path, capsys):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(30, 3))
    y = x @ [1, 0.5, 0] + 2 * rng.normal(size=30)
    names = ["y", "rail passengers", "GDP(亿元)", "share (%)"]
    page = open_file(tab(), write_table(tmp_path / "my data.csv", names, np.c_[y, x]))
    expect(page.locator("#k-sentence")).to_contain_text("the fit is by least squares")
    by_numpy = np.linalg.lstsq(np.c_[np.ones(30), x], y)[0][1:]
    assert [*slopes_shown(page).values()] == pytest.approx(by_numpy, rel=1e-4)
    assert_is_on_screen(page, rl.load(download(page, "Saved fit", tmp_path)).to_dict())
    assert not set(copied(page, "command")) & set("'`")
    tables = assert_reproduced(page, tmp_path, capsys)
    assert tables_in(download(page, "Word report", tmp_path)) == tables


def test_factors_weights_and_names_that_look_like_markup(tab, tmp_path, capsys):
    tag, formula = "<img src=x id=planted>", "$a$ `b` c"
    rng = np.random.default_rng(0)
    rows = [
        [a + b + rng.normal(), a, b, ["<b>e", "w", "n"][at % 3], at % 4, 1 + at % 5]
        for at, (a, b) in enumerate(rng.normal(size=(120, 2)))
    ]
    rows[7][2] = ""  # This row stays out when its column is switched off.
    page = tab(768)
    open_file(page, write_table(tmp_path / "<i>.csv", ["y", tag, formula, "area", "__proto__", "w"], rows))
    predictor(page, "area").check()
    unfold(page, "forms")
    page.get_by_label("Category: __proto__").check()
    unfold(page, "rows")
    page.select_option("#weights", "w")
    for term in ("area", formula):
        switch(fitted(page), term).uncheck()
    page.get_by_label("Name every rule").check()
    settle(page)
    page.get_by_role("button", name=re.compile("^hkb,")).click()
    for fold in ("scenarios", "chapter"):
        unfold(page, fold)
    expect(page.locator("#chapter svg").first).to_be_visible()
    assert list(slopes_shown(page)) == [tag, "__proto__[1]", "__proto__[2]", "__proto__[3]"]
    assert page.locator("#planted").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
    assert_reproduced(page, tmp_path, capsys)


def test_the_keyboard_alone_will_do(tab):
    page = tab()

    def press_on(selector, key):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                page.keyboard.press(key)
                return settle(page)
        pytest.fail(f"Tab never reaches {selector}")

    press_on("#open-example", "Enter")
    press_on("#predictors [value=x3]", "Space")
    press_on("#slider", "Home")
    assert_slopes(page, [2, 3, 5, 6], 0)
    page.keyboard.press("ArrowRight")
    assert float(page.input_value("#k")) > 0
    press_on("#marks [value=trace]", "Enter")
    press_on("#terms [value=x1]", "Space")
    expect(page.locator("#terms [value=x1]")).to_be_focused()
    with page.expect_download() as started:
        press_on("[data-download=saved_fit]", "Enter")
    assert json.loads(started.value.path().read_text())["summary"]["rule"] == "trace"


def test_more_terms_than_rows_and_then_too_few_rows(tab, tmp_path):
    names, rows = (
        ["y", *(f"g{at}" for at in range(250))],
        np.random.default_rng(0).normal(size=(8, 251)).round(3),
    )
    page = open_file(tab(), write_table(tmp_path / "wide.csv", names, rows))
    expect(page.locator("#terms tbody tr")).to_have_count(200)
    predictor(page, "Find a column").fill("g249")
    predictor(page, "g249").uncheck()
    expect(page.locator("#command")).to_contain_text('"y ~ . - g249"')
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    open_file(page, write_table(tmp_path / "few.csv", names[1:], rows[:2, 1:]))
    expect(page.locator("#few-rows")).to_contain_text("Too few rows")
    expect(predictor(page, "Find a column")).to_have_value("")


def test_the_grid_reads_a_pasted_table_by_its_names_and_says_which_columns_count(tab):
    page = example(tab())
    switch(page, "x1").uncheck()
    unfold(page, "scenarios")
    grid, heads = page.locator("#grid input"), page.locator("#grid th:has(small)")
    expect(heads).to_have_text(["Scenario", "from", "to", "x1Optional", "x2", "x3", "x4", "x5"])

    def paste(text, at):
        page.evaluate("text => navigator.clipboard.writeText(text)", text.replace(" ", "\t"))
        grid.nth(at).press("Control+v")

    paste("2% 3% 4% 5% 6%", 4)
    expect(page.locator("#notice")).to_contain_text("wider than the grid")
    settle(page)
    typed = " ".join(page.locator("#forecast tbody").all_inner_texts()).split()
    assert "2003" in typed
    paste("case from to x5 x4 x3 x2\nScenario\u00a01 1994 2003 5% 4% 3% 2%", 0)
    expect(heads).to_have_text(["case", "from", "to", "x5", "x4", "x3", "x2", "x1Optional"])
    settle(page)
    assert " ".join(page.locator("#forecast tbody").all_inner_texts()).split() == typed
    predictor(page, "x3").uncheck()
    expect(heads.nth(5)).to_have_text("x3Not used")


def test_a_slow_file_of_scenarios_does_not_overtake_a_later_one(tab, tmp_path):
    page = example(tab())
    unfold(page, "scenarios")
    slow, quick = (
        write_table(tmp_path / f"{name}.csv", ["case", "x1"], [[name, "5%"]]) for name in ("a", "b")
    )
    held = []
    page.route("**/views/grid?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/views/grid?*"):
        page.set_input_files("#scenario-file", slow)
    with page.expect_event("requestfailed", lambda request: "views/grid" in request.url):
        page.set_input_files("#scenario-file", quick)
    expect(page.locator("#grid input").first).to_have_value("b")

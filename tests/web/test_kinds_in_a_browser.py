"""A questionnaire, a yes or a no and a panel, done on the page, saved, run and opened again."""

import shutil

import pytest
from browsing import (
    download,
    enter,
    fitted,
    held_back,
    open_file,
    predictor,
    press,
    settle,
    slopes_shown,
    ticked,
    unfold,
)
from playwright.sync_api import expect
from support import ROOT

import ridgelab as rl

EXAMPLES = ROOT / "examples"


def assert_shows(page, study):
    slopes = dict(zip(study.fit.design.names, study.fit.slopes, strict=True))
    assert slopes_shown(page) == pytest.approx(slopes, rel=1e-4)


def test_a_scale_is_ticked_renamed_saved_run_and_opened_again(tab, tmp_path):
    data = tmp_path / "questionnaire.csv"
    data.write_text((EXAMPLES / data.name).read_text().replace("-999", ""))
    page = open_file(tab(), data)
    unfold(page, "named")
    press(page, "Add a scale")
    for item in ("S1", "S2", "S3", "S4", "S5"):
        page.locator("#items").get_by_label(item).check()
    expect(page.locator("#alpha")).to_have_text("α = 0.437")
    page.locator("#reversed").get_by_label("S3").check()
    expect(page.locator("#alpha")).to_have_text("α = 0.835")
    press(page, "Undo")
    expect(page.locator("#alpha")).to_have_text("α = 0.437")
    press(page, "Redo")
    assert {"S1", "Variable1"} & {*ticked(page)} == {"Variable1"}
    page.locator("#predictors").get_by_role("button", name="None").click()
    predictor(page, "Variable1").check()
    predictor(page, "sex").check()
    enter(name := page.locator("#named-editor [name=name]"), "age")
    expect(page.locator("#notice")).to_contain_text("already")
    enter(name, "<i>支持")
    page.select_option("#response", "I1")
    unfold(page, "forms")
    page.get_by_label("Baseline: sex").select_option("male")
    unfold(page, "questions")
    page.locator("#focus").get_by_label("<i>支持").check()
    expect(page.locator("#effects")).to_contain_text("<i>支持")
    assert [*slopes_shown(page)] == ["<i>支持", "sex[female]"]

    saved = download(page, "Save the study", tmp_path)
    saved.write_text(saved.read_text("utf-8").replace("output =", "# output ="), "utf-8")
    study = rl.run(saved)
    assert_shows(page, study)
    again = tab()
    again.set_input_files("#file", [saved, data])
    assert_shows(again, study)
    unfold(again, "named")
    expect(again.locator("#reversed").get_by_label("S3")).to_be_checked()


def test_a_response_in_words_has_an_event_and_a_roc_curve_and_nothing_of_least_squares(tab):
    page = open_file(tab(), EXAMPLES / "questionnaire.csv")
    expect(page.locator("#event")).to_be_hidden()
    page.locator("#predictors").get_by_role("button", name="None").click()
    predictor(page, "age").check()
    page.select_option("#response", "sex")
    slope = slopes_shown(page)["age"]
    page.select_option("#event", "female")
    assert slopes_shown(page)["age"] == -slope
    expect(page.locator("#effects")).to_contain_text("ROC curve")
    settle(page)
    shown = page.inner_text("main")
    assert not [
        text for text in ("R²", "Prediction error", "Scenarios", "Residual", "curve fam") if text in shown
    ]
    page.select_option("#response", "S1")
    expect(page.locator("#event")).to_be_hidden()
    expect(page.locator("#show-residuals")).to_be_visible()


def test_a_panel_written_by_hand_waits_for_its_data_and_can_be_pooled(tab, tmp_path):
    data, file = shutil.copy(EXAMPLES / "regions.csv", tmp_path), tmp_path / "study.toml"
    file.write_text('data = "regions.csv"\nformula = "output ~ sqrt(capital)"')
    page = tab()
    page.set_input_files("#file", file)
    expect(page.locator("#awaited")).to_contain_text("regions.csv")
    page.set_input_files("#file", data)
    expect(page.locator("[data-error=written]")).to_contain_text("sqrt(capital)")
    expect(page.locator("#terms")).to_be_hidden()
    file.write_text('data = "regions.csv"\nformula = "output ~ lag(capital) + labour"\nheader_row = 2')
    page.set_input_files("#file", file)
    assert_shows(fitted(page), rl.run(file))
    expect(page.locator("#diagnosis")).to_contain_text("within R²")
    unfold(page, "rows")
    page.select_option("#absorb", "none")
    assert_shows(page, rl.analyze(rl.Model(data, "output ~ lag(capital) + labour", absorb="none")))


def test_a_study_takes_its_scenarios_from_the_files_with_it_and_no_answer_moves_a_pressed_button(tab):
    page = tab()
    with held_back(page, "forecast"):
        names = ("aviation-scenarios.csv", "aviation.toml", "aviation.csv")
        page.set_input_files("#file", [EXAMPLES / name for name in names])
        expect(page.locator("#grid tbody input").first).not_to_have_value("")
        expect(page.locator("#toml")).to_contain_text("scenarios = [")
        expect(page.locator("[aria-busy=true]:not([data-view=forecast])")).to_have_count(0)
        page.locator("[data-copy=python]").hover()
        page.mouse.down()
    expect(page.locator("#forecast")).to_be_empty()
    page.mouse.up()
    expect(page.locator(".code:has(#python) [role=status]")).not_to_be_empty()
    expect(page.locator("#forecast")).not_to_be_empty()

"""Using the page in Chromium as a person would. Every wait is for a condition."""

import json
import shlex
from contextlib import contextmanager

import docx
import numpy as np
import pytest
from playwright.sync_api import expect
from support import AVIATION

from ridgelab.cli import main

PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)

NAMES = ["年份", "民航客运量", "国民收入", "消费额", "铁路客运量", "民航航线里程", "来华旅游人数"]
PLAIN_NAMES = ["year", "y", "x1", "x2", "x3", "x4", "x5"]
ROWS = np.loadtxt(AVIATION, delimiter=",", skiprows=1)


def close(page):
    """A plain `close` kills the page before it can give up its data set."""
    with page.expect_event("close"):
        page.close(run_before_unload=True)


def settle(page):
    expect(page.locator("#file-name")).not_to_be_empty()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def fitted(page):
    """Sooner than `settle`, which also waits for all that follows the fit."""
    expect(page.locator(".terms")).to_have_attribute("data-state", "ready")
    return page


def open_file(page, path):
    with page.expect_response("**/views/columns?*"):
        page.set_input_files("#file", path)
    expect(page.locator("#file-name")).to_have_text(path.name)
    expect(page.locator("#data [aria-busy=true]")).to_have_count(0)
    return page


def example(page):
    page.click("#open-example")
    return fitted(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def unfold(page, name):
    page.click(f"#show-{name} > summary")


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def type_k(page, k):
    enter(page.locator("#k"), k)


def predictor(page, name):
    return page.locator("#predictors").get_by_label(name)


def switch(page, term):
    return page.locator("#terms").get_by_label(term, exact=True)


def ticked(page):
    return page.locator("#predictors :checked").evaluate_all("boxes => boxes.map(box => box.value)")


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).last.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def copied(page, kind):
    button = page.locator(f"[data-copy={kind}]")
    button.click()
    expect(button.locator("..").get_by_role("status")).not_to_be_empty()
    return page.evaluate("navigator.clipboard.readText()")


@contextmanager
def held_back(page, view):
    """The answers of `view` do not arrive until the block ends."""
    held, pattern = [], f"**/views/{view}?*"
    page.route(pattern, lambda route: held.append(route) if held is not None else route.continue_())
    yield
    waiting, held = held, None
    for route in waiting:
        route.continue_()


def as_number(text):
    return float(text.replace("−", "-").rstrip("*"))


def slopes_shown(page):
    texts = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    rows = fitted(page).locator("#terms tbody tr:not(.off)").evaluate_all(texts)
    return {cells[0].strip(): as_number(cells[2]) for cells in rows if cells[2].strip()}


def ridge_by_numpy(x, y, k):
    x, y = x - x.mean(axis=0), y - y.mean()
    return np.linalg.solve(x.T @ x + k * np.diag((x**2).sum(axis=0)), x.T @ y)


def assert_slopes(page, columns, k, rows=ROWS):
    wanted = ridge_by_numpy(rows[:, columns], rows[:, 1], k)
    assert [*slopes_shown(page).values()] == pytest.approx(wanted, rel=1e-4)


def write_table(path, names, rows, encoding="utf-8"):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [names, *rows]), encoding)
    return path


def assert_is_on_screen(page, fit):
    """`fit` is a fit's JSON."""
    slopes = {row["term"]: row["estimate"] for row in fit["terms"][1:]}
    assert slopes_shown(page) == pytest.approx(slopes, rel=1e-4)
    assert float(page.inner_text("#r-squared")) == pytest.approx(fit["summary"]["r_squared"], abs=5e-5)


def tables_in(report):
    return [
        [[cell.text for cell in row.cells] for row in table.rows] for table in docx.Document(report).tables
    ]


def assert_reproduced(page, folder, capsys):
    """In `folder`, the copied command and the copied Python give the fit on the screen, and one report."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        expect(page.locator("#python")).to_have_attribute("data-state", "ready")
        if page.locator("#toml").text_content():  # It stands for the command where there are scenarios.
            (folder / "study.toml").write_text(copied(page, "toml"), "utf-8")
            command = ["run", "study.toml"]
        else:
            command = shlex.split(copied(page, "command"))[1:]
        assert main([*command, "--json"]) == 0
        assert_is_on_screen(page, json.loads(capsys.readouterr().out)["fit"])
        (report,) = folder.glob("*-report.docx")
        by_command = tables_in(report)
        report.unlink()
        exec(copied(page, "python"), names := {})  # noqa: S102
    assert_is_on_screen(page, names["study"].fit.to_dict())
    assert tables_in(report) == by_command
    return by_command

"""The time from an input on the web page's slider to the frame that shows its numbers."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright
from serving import BROWSER, serving

from benchmarks.measure import collinear, print_table

MOVES = 50
SHAPES = [(1_000_000, 10), (200, 30), (40, 3000)]
YES_OR_NO = (10_000, 10)

MOVE = """async (step) => {
  const [slider, terms] = ["#slider", ".terms"].map((each) => document.querySelector(each));
  const frame = () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  await frame();
  const answered = new Promise((ready) =>
    new MutationObserver((_, observer) => terms.dataset.state === "ready" && ready(observer.disconnect()))
      .observe(terms, { attributeFilter: ["data-state"] }));
  const start = performance.now();
  slider.value = step;
  slider.dispatchEvent(new Event("input"));
  await answered;
  await frame();
  return performance.now() - start;
}"""
READING = "[data-view=rules][aria-busy=true], [data-view=suggestion][aria-busy=true]"


def main():
    if BROWSER is None:
        print("\nSkipped moving_k: there is no Chromium on the PATH.")
        return
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        rows = [row for shape in SHAPES for row in measured(browser, *shape)]
        rows += measured(browser, *YES_OR_NO, yes_no=True)
    print_table("Moving k", ["Data", "Median", "9 moves in 10", "Target"], rows)


def measured(browser, rows, terms, yes_no=False):
    x, y = collinear(rows, terms)
    name = f"{rows:,} rows, {terms:,} terms" + ", a yes or a no" * yes_no
    if yes_no:
        y = ((y - y.mean()) / y.std() + np.random.default_rng(0).logistic(size=rows) > 0) * 1
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame(x).with_columns(y=y).write_csv(Path(folder, "data.csv"), float_precision=5)
        with serving(Path(folder), "data.csv") as server, browser.new_page() as page:
            page.set_default_timeout(300_000)
            page.goto(server.address)
            settle(page)
            page.locator("#slider").scroll_into_view_if_needed()
            yield summary(name, [move(page, at) for at in range(MOVES)])
            if rows >= 1_000_000:
                yield summary("the same, while the rows are being read again", while_reading(page))


def while_reading(page):
    """Each new set of predictors sends the rules and the suggested drops back to the rows."""
    times = []
    for box in page.locator("#predictors [type=checkbox]").all()[2:]:
        box.evaluate("box => box.click()")
        page.locator(".terms[data-state=ready]").wait_for()
        while len(times) < MOVES and page.locator(READING).count():
            times.append(move(page, len(times)))
    return times


def settle(page):
    page.locator("#cost[data-state=ready]").wait_for(state="attached")
    page.locator("[aria-busy=true]").first.wait_for(state="detached")


def move(page, count):
    return page.evaluate(MOVE, 20 + 3 * count)


def summary(name, times):
    return name, *(f"{each:.0f} ms" for each in np.percentile(times, [50, 90])), "50 ms"

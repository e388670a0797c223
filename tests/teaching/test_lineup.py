import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from residlab.analysis.model import analyse_model
from residlab.errors import InputError
from residlab.teaching.lesson import SHOWN
from residlab.teaching.lineup import MOST_ROWS, PANELS, make_lineup, render_lineup
from residlab.teaching.samples import sample_path
from tests.tables import read_table


def healthy(seed, rows=150, noise=lambda rng, rows: rng.normal(0, 3, rows)):
    rng = np.random.default_rng(seed)
    predicted = rng.uniform(40, 80, rows)
    return predicted + noise(rng, rows), predicted


def lineup_of(actual, predicted, seed=0):
    table = read_table(actual=actual, predicted=predicted)
    (model,) = table.models
    return make_lineup(table.predictions(model), analyse_model(table, model).findings, seed)


def page_of(actual, predicted, seed=0):
    return render_lineup(read_table(actual=actual, predicted=predicted), seed)


def answer_in(html):
    return int(re.search(r'id="answer">(\d+)', html)[1])


def panels_in(html):
    return re.findall('class="card panel".*?</svg>', html, re.DOTALL)


def test_the_answer_is_the_real_plot_and_moves_with_seed_and_file():
    actual, predicted = healthy(0)
    by_seed = [lineup_of(actual, predicted, seed) for seed in range(40)]
    for lineup in by_seed:
        real = (lineup.predicted, lineup.residuals[lineup.answer - 1])
        assert set(zip(*real, strict=True)) == set(zip(predicted, actual - predicted, strict=True))
    assert len({lineup.answer for lineup in by_seed}) > 12
    assert len({lineup_of(*healthy(seed)).answer for seed in range(40)}) > 12


@pytest.mark.parametrize(
    "noise",
    [lambda rng, n: rng.standard_t(4, n), lambda rng, n: rng.lognormal(0, 0.6, n) - np.exp(0.18)],
    ids=["heavy", "skewed"],
)
def test_a_natural_tail_is_not_left_to_the_real_plot(noise):
    alone = 0
    for seed in range(60):
        lineup = lineup_of(*healthy(seed, 300, noise))
        reach = np.abs(lineup.residuals).max(axis=1)
        alone += reach[lineup.answer - 1] > 1.05 * np.delete(reach, lineup.answer - 1).max()
    assert alone <= 6


def test_the_source_of_the_panels_does_not_tell():
    longest = shortest = 0
    for seed in range(20):
        actual, predicted = healthy(seed, 60)
        order = np.argsort(actual)  # as in a file sorted by the target
        html = page_of(actual[order], predicted[order])
        panels = panels_in(html)
        assert len(panels) == PANELS
        assert len({re.sub(r' d="[^"]*"|\d+', "", panel) for panel in panels}) == 1
        assert len({tuple(re.findall(r"M(\d+) ", panel)) for panel in panels}) == 1
        sizes = [len("".join(re.findall(r' d="[^"]*"', panel))) for panel in panels]
        real = sizes.pop(answer_in(html) - 1)
        longest, shortest = longest + (real > max(sizes)), shortest + (real < min(sizes))
    assert longest <= 4 and shortest <= 4


def test_a_large_file_is_sampled_and_keeps_its_worst_outlier():
    actual, predicted = healthy(1, 50_000)
    actual[123] = -9999
    lineup = lineup_of(actual, predicted)
    assert lineup.residuals.shape == (PANELS, MOST_ROWS)
    assert list(np.flatnonzero(lineup.residuals.min(axis=1) < -20) + 1) == [lineup.answer]
    html = page_of(actual, predicted)
    assert len(html.encode()) < 400_000 and "sample of 600 from the 50,000 rows" in html


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_any_units_give_a_lineup(scale):
    actual, predicted = healthy(2)
    spreads = (lineup_of(actual * scale, predicted * scale).residuals / scale).std(axis=1)
    np.testing.assert_allclose(spreads, np.std(actual - predicted), rtol=0.05)


@pytest.mark.parametrize(
    ("actual", "predicted", "cause"),
    [
        ([1, 3, 2], [1, 2, 3], "at least 8 rows"),
        (range(20), [5] * 20, "Every prediction is the same"),
        (range(20), range(20), "Every residual is the same"),
    ],
)
def test_a_lineup_that_could_show_nothing_is_refused(actual, predicted, cause):
    with pytest.raises(InputError, match=cause):
        page_of(list(actual), list(predicted))


def test_names_stay_text_and_the_model_is_named(open_page):
    actual, predicted = healthy(3)
    names = ["<img src=x> & y", "</style><b>one", "two"]
    frame = pd.DataFrame(dict(zip(names, (actual, predicted, predicted + 1), strict=True)))
    page = open_page(render_lineup(read_table(frame, actual=names[0], predicted=names[1:]), 0))
    page.click("summary")
    assert f"Actual: {names[0]}. Predicted: {names[1]}." in page.inner_text("footer")
    assert "first of 2 models" in page.inner_text("footer")


@pytest.mark.parametrize("width", [320, 1280])
def test_picking_and_revealing_work_by_keyboard_without_javascript(open_page, width):
    html = render_lineup(read_table(sample_path("fan")), 3)
    assert html == render_lineup(read_table(sample_path("fan")), 3)
    page, answer = open_page(html, width, java_script_enabled=False), answer_in(html)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert "fan" not in page.title() + page.inner_text("main")

    def outlined():
        shadows = "panels => panels.map(panel => getComputedStyle(panel).boxShadow != 'none')"
        return list(np.flatnonzero(page.locator(".panel").evaluate_all(shadows)) + 1)

    assert outlined() == []
    for key in ["Tab", "Space", *["ArrowRight"] * (answer - 1), "Tab", "Enter"]:
        page.keyboard.press(key)
    assert f"number {answer}. You found it." in page.inner_text(".headline")
    assert outlined() == [answer]


@pytest.mark.parametrize("screen", [(1024, 720), (1280, 600), (1280, 720), (1920, 1080)])
def test_the_panels_the_button_and_the_answer_fit_a_projector(project, screen):
    page = project(render_lineup(read_table(sample_path("mystery-b")), 0), *screen)
    expect(page.locator("summary")).to_be_in_viewport(ratio=1)
    page.locator(".panel").first.click()
    page.click("summary")
    for part in ("h1", ".panels", ".headline"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_the_class_plans_first_lineup_hides_and_its_second_stands_out():
    def rank_by_widening(name):
        table = read_table(sample_path(name))
        lineup = make_lineup(table.predictions(table.models[0]), (), 0)
        widening = np.abs(np.corrcoef(lineup.predicted, np.abs(lineup.residuals))[0, 1:])
        return (widening >= widening[lineup.answer - 1]).sum()

    assert rank_by_widening("mystery-a") > 3 and rank_by_widening("mystery-b") == 1
    assert not {"mystery-a", "mystery-b", "delivery"} & set(SHOWN)

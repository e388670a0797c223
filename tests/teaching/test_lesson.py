import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from statsmodels.regression.linear_model import OLS
from statsmodels.tools import add_constant

from residlab import load_sample, metrics
from residlab.teaching.demonstrations import nine_deliveries
from residlab.teaching.lesson import render_lesson
from residlab.teaching.quiz import ANSWERS, make_quiz

SEED = 0  # of the `lesson` fixture


def test_the_seed_sets_the_quiz_and_only_the_quiz(lesson):
    def parts(html):
        return re.search('id="residual"(.*)id="quiz"(.*)', html, re.DOTALL).groups()

    assert render_lesson(SEED) == lesson
    (text, quiz), (other_text, other_quiz) = parts(lesson), parts(render_lesson(SEED + 1))
    assert text == other_text and quiz != other_quiz
    assert len(lesson.encode()) < 400_000


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (1024, "light"), (1920, "dark")])
def test_it_fits_the_screen_and_every_plot_is_described(lesson, open_page, width, scheme):
    page = open_page(lesson, width, color_scheme=scheme)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator("details").evaluate_all("all => all.forEach(answer => answer.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("svg").count() > 40
    assert page.locator("svg:not([aria-label]), svg[aria-label='']").count() == 0
    assert not re.search(r"\b(nan|None|inf)\b", page.inner_text("main"))


def test_in_print_the_quiz_is_a_worksheet(lesson, open_page):
    page = open_page(lesson, 720)
    page.emulate_media(media="print")
    assert page.locator(".question svg:visible").count() == page.locator(".question").count() == 12
    assert page.locator(".answered:visible, .question details:visible").count() == 0


def read(page, selector):
    return float(page.locator(selector).inner_text().replace("−", "-").replace(",", ""))


def heights(page, section):
    handles = page.locator(section).get_by_role("slider").all()
    return [float(handle.get_attribute("aria-valuenow")) for handle in handles]


def screen_height(plot, value):
    """Where a value of the upright axis is on the screen, by the axis's own labels."""
    labels = plot.locator(".y-ticks span").all()
    values = [float(label.inner_text().replace("−", "-").replace(",", "")) for label in labels]
    return np.polyval(np.polyfit(values, [centre(label)[1] for label in labels], 1), value)


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_every_answer_starts_folded(lesson, open_page):
    page = open_page(lesson)
    answers = ["The fix", "After adding", "Curve:", "RMSE grows most", "went to meet it", "Cook"]
    assert [words for words in answers if words in page.inner_text("main")] == []
    assert page.locator(".takeaway:visible").count() == 1  # the note under the quiz
    for repair in page.locator(".repair").all():
        assert repair.locator("svg:visible").count() == 1
        assert repair.locator("path.area:visible, .label:visible").count() == 0
    for button in page.locator(".ask summary").all():
        button.click()
    assert [words for words in answers if words not in page.inner_text("main")] == []


@pytest.mark.parametrize("screen", [(1024, 720), (1280, 720), (1920, 1080)])
def test_a_question_fits_the_screen_with_its_plot_and_with_its_answer(lesson, project, screen):
    def span(first, last):
        end = last.bounding_box()
        return end["y"] + end["height"] - first.bounding_box()["y"]

    page = project(lesson, *screen)
    for ask in page.locator(".ask").all():
        assert span(ask.locator("xpath=preceding-sibling::*[1]"), ask) <= screen[1]
        ask.locator("summary").click()
        assert span(ask, ask) <= screen[1]
    for repair in page.locator(".repair").all():
        assert span(repair, repair) <= screen[1]


def drawn(plot, selector):
    """The heights of a mark's corners, in the units of the upright axis."""
    frame = plot.locator("svg").bounding_box()
    outline = plot.locator(selector).last.get_attribute("d")
    downs = np.array(re.findall(r"[ML]-?[\d.]+ (-?[\d.]+)", outline), dtype=float)
    zero, one = screen_height(plot, [0, 1])
    return (frame["y"] + downs / 999 * frame["height"] - zero) / (one - zero)


def half_widths(plot):
    low, high = np.split(drawn(plot, "path.area"), 2)
    return (high[::-1] - low) / 2


def test_the_words_give_what_is_drawn(lesson, open_page):
    page = open_page(lesson)
    page.locator("details").evaluate_all("all => all.forEach(answer => answer.open = true)")
    curve = page.locator("#curve .exhibit").first
    assert drawn(curve, "path.line").min() == pytest.approx(
        -read(page, "[data-drawn=lowest]"), 0.03
    )
    fans = page.locator("#fan, .question:has([data-answer=fan])").all()
    for fan in fans:
        widths = half_widths(fan.locator(".plot:visible").first)
        said = [read(fan, f"[data-drawn={end}]") for end in ("narrowest", "widest")]
        assert said == pytest.approx([widths.min(), widths.max()], rel=0.06)
    said_straight = page.locator(".question", has_text="straight and even").all()
    for question in said_straight:
        plot = question.locator(".answered")
        line, widths = drawn(plot, "path.line"), half_widths(plot)
        assert np.abs(np.diff(line)).max() < 0.1 * widths.mean()
        assert widths.max() < 1.25 * widths.min()
    assert len(fans) >= 3 and len(said_straight) >= 2


@pytest.mark.parametrize("section", ["#drag", "#leverage"])
def test_a_point_grabbed_off_its_centre_does_not_jump(lesson, open_page, section):
    page = open_page(lesson)
    handle, start = page.locator(section).get_by_role("slider").first, heights(page, section)
    handle.scroll_into_view_if_needed()
    x, y = centre(handle)
    page.mouse.move(x, y - 12)
    page.mouse.down()
    page.mouse.move(x + 1, y - 12)
    assert heights(page, section) == start
    page.mouse.move(x, y - 52)
    assert centre(handle)[1] == pytest.approx(y - 40, abs=2)


@pytest.mark.parametrize("handle", [0, 1], ids=["average", "huge"])
def test_dragging_a_house_refits_the_line_as_the_answer_says(lesson, open_page, handle):
    page, sales = open_page(lesson), load_sample("leverage")
    section, area = page.locator("#leverage"), sales["area_m2"].to_numpy()
    rows, plot = [np.abs(area - area.mean()).argmin(), area.argmax()], section.locator("div.live")
    section.locator(".playground").scroll_into_view_if_needed()
    point, start = section.get_by_role("slider").nth(handle), heights(page, "#leverage")
    point.hover()
    page.mouse.down()
    page.mouse.move(centre(point)[0], screen_height(plot, start[handle] - 200), steps=3)
    page.mouse.up()
    price = sales["actual_price"].to_numpy(copy=True)
    price[rows] = heights(page, "#leverage")
    assert price[rows[handle]] == start[handle] - 200

    fit = OLS(price, add_constant(area)).fit()
    slope, r2, *misses = (
        read(section, f"[data-figure={n}]") for n in ("slope", "r2", "usual", "far")
    )
    assert (slope, r2) == pytest.approx((fit.params[1], fit.rsquared), abs=0.00501)
    assert misses == list(fit.resid[rows].round())
    across = json.loads(section.locator(".playground").get_attribute("data-config"))["x"]
    assert drawn(plot, "path.fitted") == pytest.approx(np.polyval(fit.params[::-1], across), abs=5)

    section.locator("summary").click()
    answer = section.locator("details").inner_text().replace("−", "-")
    assert re.search(rf"to {slope:.2f}\D+residual is (only )?{misses[handle]:.0f}\b", answer)
    assert f"{fit.get_influence().hat_matrix_diag[rows[handle]]:.2f} for the" in answer


def check_readout(page):
    """Compares the numbers on show with residlab's, and returns the residuals behind them."""
    residuals = heights(page, "#drag")
    predicted = nine_deliveries().predicted
    for name in ("mae", "rmse", "medae", "r2"):
        shown = read(page, f"#drag [data-figure={name}]")
        true = getattr(metrics, name)(predicted + residuals, predicted)
        assert shown == pytest.approx(true, abs=0.00501)
    return residuals


def test_a_point_follows_the_mouse(lesson, open_page):
    page = open_page(lesson)
    start = check_readout(page)
    assert start == list(nine_deliveries().residual)
    page.locator("#drag .playground").scroll_into_view_if_needed()
    tick = page.locator("#drag .live .y-ticks span", has_text="+20").bounding_box()
    handle = page.get_by_role("slider").nth(2)
    handle.hover()
    page.mouse.down()
    page.mouse.move(600, tick["y"] + tick["height"] / 2, steps=3)
    assert check_readout(page) == [*start[:2], 20, *start[3:]]
    dot = handle.bounding_box()
    assert dot["y"] + dot["height"] / 2 == pytest.approx(tick["y"] + tick["height"] / 2, abs=2)

    page.mouse.move(600, 799)
    page.mouse.up()
    page.mouse.move(600, 300)
    assert check_readout(page)[2] == -25
    page.get_by_role("button", name="Reset").first.click()
    assert check_readout(page) == start


def test_the_points_answer_to_the_keyboard(lesson, open_page):
    page = open_page(lesson)
    page.locator("#mae summary").focus()
    moves = {"ArrowUp": 1, "ArrowDown": -1, "PageUp": 5, "PageDown": -5}
    start = nine_deliveries().residual
    for key in [*moves, "End", "Home", "Home", "Home", "Home"]:
        page.keyboard.press("Tab")
        page.keyboard.press(key)
    expected = [*(start[:4] + np.array([*moves.values()])), 25, -25, -25, -25, -25]
    assert check_readout(page) == expected
    assert page.inner_text("#drag [data-figure=r2]").startswith("−")


def test_all_but_the_dragging_works_by_keyboard_without_javascript(lesson, open_page):
    page = open_page(lesson, 390, java_script_enabled=False)
    expect(page.locator(".playground .still svg:visible")).to_have_count(2)
    expect(page.get_by_role("button", name="Reset")).to_have_count(0)
    assert page.inner_text("[data-figure=rmse]") == f"{nine_deliveries().scores.rmse:.2f}"
    assert "The answer is" not in page.inner_text("#quiz")

    page.locator("#slope summary").focus()
    examples = [example for level in make_quiz(SEED).values() for example in level]
    for number, example in enumerate(examples[:5]):
        right = number % 2 == 0
        question = page.locator(".question").nth(number)
        expect(question.locator(".answered")).to_be_hidden()
        choice = ANSWERS.index(example.answer) + (not right)
        for key in ["Tab", "Space", *["ArrowRight"] * choice, "Tab", "Enter"]:
            page.keyboard.press(key)
        verdict = "Right." if right else "Not this time."
        assert f"{verdict} The answer is {example.answer}." in question.inner_text()
        expect(question.locator(".answered")).to_be_visible()

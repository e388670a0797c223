import pytest

from residlab.rendering.html import render_html
from tests.rendering.cases import (
    diagnose,
    flawed,
)

NAMES = [f"pred_gradient_boosting_regressor_depth{depth}_learning_rate_0.05" for depth in range(5)]


@pytest.fixture(scope="module")
def five_models():
    frame = flawed("group")[["actual", "zone", "predicted"]][:500]
    models = {name: frame.predicted - (4 - i) * (frame.zone == "C") for i, name in enumerate(NAMES)}
    return render_html(diagnose(frame.drop(columns="predicted").assign(**models)))


def test_the_sorted_table_leads_and_each_model_is_folded(open_page, five_models):
    page = open_page(five_models, java_script_enabled=False)
    assert page.locator("h1").count() == 1
    assert "depth4" in page.inner_text("h1")
    assert page.locator(".models th a").all_inner_texts() == NAMES[::-1]
    assert page.evaluate("document.documentElement.scrollHeight") < 2000
    assert "too low where zone is C" in page.locator(".fold > summary").first.inner_text()


def test_a_findings_link_opens_its_card(open_page, five_models):
    page = open_page(five_models, java_script_enabled=False)
    link = page.locator(".models a.pill").last
    card = page.locator(link.get_attribute("href"))
    assert link.inner_text() == "drift: zone" and not card.is_visible()
    link.click()
    assert card.is_visible()


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_shows_the_findings_without_scrolling_sideways(open_page, five_models, width):
    boxes = [
        pill.bounding_box()
        for pill in open_page(five_models, width).locator(".models a.pill").all()
    ]
    assert len(boxes) == 5
    assert all(0 < box["x"] < box["x"] + box["width"] < width for box in boxes)

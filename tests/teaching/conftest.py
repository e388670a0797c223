import pytest

from residlab.teaching.lesson import render_lesson


@pytest.fixture(scope="session")
def lesson():
    """With the quiz that a class gets by default."""
    return render_lesson(0)


@pytest.fixture
def project(open_page):
    """Opens HTML on a projector's screen."""

    def open_html(html, width=1280, height=720, **options):
        page = open_page(html, width, **options)
        page.set_viewport_size({"width": width, "height": height})
        return page

    return open_html

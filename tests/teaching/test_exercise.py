"""An exercise and a lineup give no hint before the reveal."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from residlab import diagnose, load_sample
from residlab.cli import main

HINT = re.compile("fan|hint", re.IGNORECASE)


@pytest.fixture(autouse=True)
def telling_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"actual_euros": "actual_hint", "predicted_euros": "predicted_hint"}
    load_sample("fan").rename(columns=names).to_csv("fan.csv", index=False)


@pytest.mark.parametrize("command", ["report fan.csv --exercise --fail-on fan", "lineup fan.csv"])
def test_no_name_shows_in_the_terminal_the_tab_the_page_or_on_paper(command, capsys, open_page):
    main(command.split())
    (written,) = Path().glob("*.html")
    assert not HINT.search(written.name + "".join(capsys.readouterr()))
    page = open_page(written.read_text(encoding="utf-8"))
    for media in ("print", "screen"):
        page.emulate_media(media=media)
        spoken = page.locator("svg:visible").evaluate_all("all => all.map(plot => plot.ariaLabel)")
        assert not HINT.search(f"{page.title()} {page.inner_text('body')} {spoken}")
    page.click(".reveal > summary")
    assert "actual_hint" in page.inner_text("body")


def test_the_terminal_reads_the_same_whether_or_not_the_gate_fails(capsys):
    failed, passed = (
        (main(f"report fan.csv --exercise --fail-on {pattern}".split()), capsys.readouterr())
        for pattern in ("fan", "curve")
    )
    assert (failed[0], passed[0]) == (1, 0)
    assert failed[1] == passed[1]


def test_two_exercises_do_not_replace_each_other():
    for sample in ("curve", "drift", "curve"):
        assert main(["report", "--sample", sample, "--exercise"]) == 0
    assert len(list(Path().glob("exercise-*.html"))) == 2


def test_an_exercise_fits_a_projector_and_grows_as_the_lesson_does(project, lesson):
    def text_size(page):
        return page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)")

    html = diagnose(load_sample("delivery")).to_html(exercise=True)
    for screen in ((1024, 720), (1280, 720), (1920, 1080)):
        page = project(html, *screen)
        expect(page.locator(".reveal > summary")).to_be_in_viewport(ratio=1)
        page.click(".reveal > summary")
        expect(page.locator(".reveal .headline").first).to_be_in_viewport(ratio=1)
    assert text_size(page) == text_size(project(lesson, *screen)) > 20

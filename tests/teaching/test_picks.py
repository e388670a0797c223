"""Marking, counting and locking are done in CSS, so each browser is asked."""

import os
import re
import shutil

import pytest

from residlab.teaching.lineup import PANELS, render_lineup
from residlab.teaching.quiz import ANSWERS
from residlab.teaching.samples import sample_path
from tests.tables import read_table
from tests.teaching.tabs import ChromiumTab, firefox_tab

PICKS = "[...document.querySelectorAll(':checked')].map(pick => pick.value)"


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if executable is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("firefox-esr is not installed")
    with firefox_tab(executable, tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(params=["chromium", "firefox"])
def open_tab(request, tmp_path):
    def open_html(html):
        if request.param == "chromium":
            return ChromiumTab(request.getfixturevalue("project")(html))
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        tab = request.getfixturevalue("firefox")
        tab.open(tmp_path / "page.html")
        return tab

    return open_html


def tally_reads(tab, words):
    """No script can read a CSS counter, so its picture is compared with that of the words."""
    counted = tab.still_picture(".tally")
    rule = f"<style id=words>.tally::before {{ content: '{words}' !important }}</style>"
    tab.run(f'document.body.insertAdjacentHTML("beforeend", "{rule}")')
    written = tab.still_picture(".tally")
    tab.run("document.getElementById('words').remove()")
    return counted == written


def try_the_keyboard(tab):
    for key in ("Enter", "Space", "ArrowRight"):
        tab.press(key)


def test_the_quiz_counts_each_pick_as_it_stood_at_the_check(lesson, open_tab):
    tab, answers = open_tab(lesson), re.findall(r'class="once" data-answer="(\w+)"', lesson)
    wrong = {1, 4, 7, 10}
    picks = [ANSWERS[ANSWERS.index(answer) - (n in wrong)] for n, answer in enumerate(answers)]
    for n, pick in enumerate(picks):
        tab.click(f'.question [value="{pick}"]', n)
        assert "The answer is" not in tab.text(".question", n)
        tab.click(".question summary", n)
        verdict = "Not this time." if n in wrong else "Right."
        assert f"{verdict} The answer is {answers[n]}." in tab.text(".question", n)
    shown = "[...document.querySelectorAll('.question > div')].filter(plot => plot.offsetHeight)"
    assert tab.run(f"{shown}.map(plot => plot.className)") == ["answered"] * 12
    assert tally_reads(tab, "Your score: 8 of 12.")
    assert not tally_reads(tab, "Your score: 9 of 12.")

    for n in wrong:
        tab.click(f'.question label:has([value="{answers[n]}"])', n)
        tab.press("Tab")
        try_the_keyboard(tab)
    assert tab.run(PICKS) == picks
    assert tab.run("[...document.querySelectorAll('#quiz summary')].some(s => s.offsetHeight)") == 0
    assert tally_reads(tab, "Your score: 8 of 12.")


def test_a_look_at_the_answer_first_earns_nothing(lesson, open_tab):
    tab, answer = open_tab(lesson), re.search(r'class="once" data-answer="(\w+)"', lesson)[1]
    tab.click(".question summary")
    tab.click(f'.question label:has([value="{answer}"])')
    assert tab.run(PICKS) == []
    assert "Right." not in tab.text(".question")


def test_a_lineups_pick_stays(open_tab):
    html = render_lineup(read_table(sample_path("mystery-b")), 0)
    tab, answer = open_tab(html), int(re.search(r'id="answer">(\d+)', html)[1])
    decoy = answer % PANELS + 1
    for pick in (answer, decoy):  # until the reveal, one may think again
        tab.click(".panel", pick - 1)
    tab.click("summary")
    try_the_keyboard(tab)
    tab.click("h1")
    tab.press("Tab")
    try_the_keyboard(tab)
    tab.click(".panel", answer - 1)
    assert tab.run(PICKS) == [str(decoy)]
    assert tab.text(".headline") == f"The real plot is number {answer}. You picked a decoy."

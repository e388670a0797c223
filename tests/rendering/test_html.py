import re

import matplotlib
import numpy as np
import pandas as pd
import pytest

import residlab
from residlab.rendering.html import render_html
from residlab.rendering.phrases.verdict import headline
from tests.rendering.cases import (
    FLAWS,
    HOSTILE,
    backtest,
    claims,
    diagnose,
    diagnosis_of,
    flawed,
    healthy,
    words,
)

PHONE = 360


def assert_sound(html):
    assert not re.search(r"\b(nan|inf|(?<!rcond=)(?<!tz_localize\()None)\b", html)
    assert html.count("<svg") == len(re.findall(r'role="img" aria-label="[^"]{20}', html)) >= 4


def every_flaw(rows):
    frame = healthy(rows)
    frame["actual"] += sum(FLAWS[name][0](frame) for name in ("u", "log", "group", "since"))
    frame.loc[::97, "actual"] *= 10
    return frame


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize("name", FLAWS)
def test_every_kind_of_finding_gets_a_card(name):
    html = render_html(diagnosis_of(name))
    assert f'class="card finding" style="--hue:var(--{FLAWS[name][1]})"' in html
    assert_sound(html)


@pytest.mark.parametrize(
    ("actual", "predicted"),
    [
        ([1.0], [2.0]),
        ([1, 2], [1, 2]),
        ([5] * 50, [5] * 50),
        ([0] * 50, np.arange(50)),
        (np.arange(50), [7] * 50),
        (np.arange(50) + 0.1, np.arange(50)),
        (np.arange(200) % 2, np.arange(200) // 100),
        ([1e100, *range(49)], np.arange(50) + 0.5),
        (np.arange(50), [-1e30, *range(49)]),
    ],
)
def test_degenerate_tables(actual, predicted):
    assert_sound(render_html(diagnose(pd.DataFrame({"actual": actual, "predicted": predicted}))))


@pytest.mark.parametrize(("scale", "offset"), [(1e-11, 0), (1e11, 0), (1, 1e12), (1e-4, -1e6)])
def test_ticks_stay_short_and_distinct_at_any_scale(scale, offset):
    frame = flawed("u")
    frame[["actual", "predicted"]] = frame[["actual", "predicted"]] * scale + offset
    html = render_html(diagnose(frame))
    assert_sound(html)
    for axis in re.findall(r'class="[xy]-ticks.*?</div>', html):
        ticks = re.findall(r">([^<]+)</span>", axis)
        assert len(set(ticks)) == len(ticks) >= 2
        assert max(map(len, ticks)) <= 10


def test_same_bytes_whatever_matplotlib_is_set_to():
    first = render_html(diagnose(flawed("pair")))
    with matplotlib.rc_context({"path.sketch": (1, 9, 2), "axes.autolimit_mode": "round_numbers"}):
        assert render_html(diagnose(flawed("pair"))) == first


@pytest.mark.parametrize("rows", [4000, 150_000])
def test_stays_under_400_kb(rows):
    frame = every_flaw(rows)
    report = residlab.diagnose(frame, baseline=frame.assign(predicted=frame.predicted + 1))
    assert len(report.to_html(exercise=True).encode()) < 400_000


def test_worst_rows_show_only_the_id_and_columns_named_or_asked_for():
    frame = flawed("group").assign(email=lambda df: [f"p{i}@mail" for i in df.index])
    frame["order_id"] = [f"order-{i}" for i in frame.index]
    worst = (frame.actual - frame.predicted).abs().idxmax()
    html = render_html(diagnose(frame, id="order_id"))
    table = words(re.search(r'<table class="worst">.*?</table>', html, re.S)[0]).split()
    assert table[:6] == ["Row", "Actual", "Predicted", "Residual", "order_id", "zone"]
    assert [table[6], table[10]] == [str(worst + 1), f"order-{worst}"]
    assert "@mail" not in html
    assert f"p{worst}@mail" in render_html(diagnose(frame, id="order_id", show=["email"]))


def test_an_undefined_metric_gives_its_reason():
    frame = healthy(100).assign(actual=lambda df: df.actual - 50)
    assert re.search(r"MAPE\s+undefined\s+Some actual", words(render_html(diagnose(frame))))


def test_stripes_from_a_few_valued_target_are_explained():
    frame = healthy(300)[["actual", "predicted"]] / 20
    assert "stripes" not in render_html(diagnose(frame))
    assert "takes only 4 values" in render_html(diagnose(frame.round({"actual": 0})))


def test_a_mix_up_is_named_once_and_puts_the_advice_in_doubt():
    html = render_html(diagnose(healthy().assign(actual=lambda df: df.actual * 1000)))
    assert words(html).count("on different scales") == 1
    assert "If the two columns are right" in html


def test_several_models_start_with_a_table():
    frame = flawed("group").assign(better=lambda df: df.predicted + 3 * (df.zone == "C"))
    html = render_html(diagnose(frame, predicted=["predicted", "better"]))
    assert "better has the lowest RMSE" in html
    assert html.index("<table") < html.index("<svg")
    assert html.count("<h1") == 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_reads_on_a_phone_without_javascript(open_page, scheme):
    diagnosis = diagnose(every_flaw(1500))
    page = open_page(render_html(diagnosis), PHONE, color_scheme=scheme, java_script_enabled=False)
    assert page.inner_text("h1") == headline(diagnosis.models[0])
    assert not overflows(page)
    assert page.locator("svg").first.bounding_box()["width"] > 220
    red = page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
    assert (red < 50) == (scheme == "dark")


def test_hostile_names_stay_text_and_fit_a_phone(open_page):
    frame = flawed("pair").replace({"zone": {"C": HOSTILE}, "sky": {"rain": "W" * 300}})
    frame["other"] = frame.predicted + 1
    frame.columns = [f"{HOSTILE}{'W' * 200}{name}" for name in frame]
    diagnosis = diagnose(frame, frame.columns[0], [frame.columns[1], frame.columns[-1]])
    page = open_page(render_html(diagnosis), PHONE)
    assert page.locator("img, script").count() == 0
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert "<img src=x" in page.inner_text(".finding h3")
    assert not overflows(page)


def test_an_exercise_hides_the_answer_until_asked(open_page):
    page = open_page(render_html(diagnosis_of("group"), exercise=True), java_script_enabled=False)
    assert not re.search("zone|Typically|RMSE|predicted ·", page.inner_text("body") + page.title())
    first_plot = page.locator(".plot").first.inner_html()
    assert "drift" not in first_plot and "zone" not in first_plot
    page.press(".reveal > summary", "Enter")
    assert "where zone is C" in page.inner_text("body")


def test_a_plain_table_gets_no_section_that_it_does_not_call_for():
    headings = re.findall("<h2[^>]*>(.*?)</h2>", render_html(diagnose(healthy())))
    assert headings == [
        "How large the misses are",
        "A closer look",
        "The worst rows",
        "What was checked",
    ]


def test_sparse_counts_lead_with_their_totals():
    html = render_html(diagnose(claims()))
    assert_sound(html)
    assert html.index("Calibration") < html.index("What is wrong")
    assert "Q-Q plot" not in html


def test_a_page_with_every_section_stays_under_400_kb():
    frame = backtest(series=12, windows=200).assign(sample_weight=lambda df: 1 + df.index % 3)
    frame = frame.assign(**{"Model-lo-80": frame.Model * 0.99, "Model-hi-80": frame.Model * 1.01})
    html = render_html(diagnose(frame, by=["unique_id", "ds"]))
    assert_sound(html)
    assert len(html.encode()) < 400_000


def test_an_exercise_shows_no_columns_name():
    frame = flawed("u").rename(columns={"predicted": "pred_no_square"})
    assert (
        "no_square"
        not in render_html(diagnose(frame), exercise=True).partition('class="reveal"')[0]
    )


LABELS = {
    "english": [
        f"Distribution Centre {side} Warehouse, Gate 2"
        for side in ("North", "South", "East", "West", "Harbour")
    ],
    "japanese": [f"東京都千代田区丸の内{number}丁目駅前ビル店" for number in "一二三四五"],
}
# Pairs of a plot's visible labels that touch.
COLLISIONS = """() => [...document.querySelectorAll(".x-ticks, .y-ticks")].flatMap(axis => {
    const spans = [...axis.children].filter(span => span.offsetWidth);
    const box = span => span.getBoundingClientRect();
    const touch = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const pairs = spans.slice(1).map((span, i) => [spans[i], span]);
    return pairs.filter(([a, b]) => touch(box(a), box(b))).map(([a]) => a.textContent);
})"""


@pytest.mark.parametrize("script", LABELS)
@pytest.mark.parametrize("width", [320, 390])
def test_long_labels_stay_whole_and_no_ticks_overlap_on_a_phone(open_page, script, width):
    frame = flawed("groups").replace({"zone": dict(zip("ABCDE", LABELS[script], strict=True))})
    frame[["actual", "predicted"]] *= 12_345
    page = open_page(render_html(diagnose(frame, by="date")), width)
    shown = page.locator(".finding .y-ticks span").all_inner_texts()
    assert set(shown) == {f"{label} ({rows})" for label, rows in frame.zone.value_counts().items()}
    assert page.evaluate(COLLISIONS) == []
    assert not overflows(page)


def test_right_to_left_labels_keep_a_comparisons_words_in_order(open_page):
    cities = dict(zip("ABCDE", ["الخبر", "جدة", "الرياض", "الدمام", "مكة"], strict=True))
    old, new = (
        t.replace({"zone": cities}).rename(columns={"zone": "المدينة"})
        for t in (healthy(), healthy())
    )
    new["predicted"] -= 3 * (new["المدينة"] == "الرياض")
    page = open_page(render_html(diagnose(new, baseline=old)))
    lefts = page.locator(".changes th[scope=row]", has_text="الرياض").first.evaluate(
        """cell => [...cell.textContent.matchAll(/المدينة| is |الرياض/g)].map(found => {
            const range = document.createRange();
            range.setStart(cell.firstChild, found.index);
            range.setEnd(cell.firstChild, found.index + found[0].length);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert len(lefts) == 3 and lefts == sorted(lefts)
    count = page.locator(".finding .y-ticks span", has_text="الرياض").first.text_content()
    assert re.fullmatch("\u2068الرياض\u2069 \\(\\d+\\)", count)


def test_a_wide_table_of_worst_rows_keeps_its_columns_in_print(open_page):
    extra = {
        f"customer_segment_description_{i}": "Refrigerated pharmaceutical supplies"
        for i in range(6)
    }
    page = open_page(render_html(diagnose(healthy(200).assign(**extra), show=list(extra))), 700)
    page.emulate_media(media="print")
    last = page.locator(".worst td").last.bounding_box()
    assert page.locator(".worst thead th").count() == 10
    assert last["x"] + last["width"] <= 700


def test_a_notebook_keeps_links_inside_its_frame(open_page):
    page = open_page("<h1>Notebook</h1>" + residlab.diagnose(flawed("group"))._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator(".checks a").click()
    assert frame.locator(".finding:target").count() == 1
    assert frame.locator("h1").inner_text().startswith("Typically off by")


def test_a_notebook_without_frames_still_shows_the_verdict_its_numbers_and_its_plot(open_page):
    frame = flawed("group").replace({"zone": {"C": HOSTILE}})
    report = residlab.diagnose(frame)
    page = open_page(re.sub(r"(?s)<iframe.*</iframe>", "", report._repr_html_()))
    said = page.inner_text("body")
    assert str(report).splitlines()[0] in said
    assert f"RMSE {report.metrics.rmse.item():.2f}" in said
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [630]


def test_a_phone_shows_every_tick_and_every_cell_of_the_worst_rows_whole(open_page):
    frame = flawed("pair")
    frame[["actual", "predicted"]] *= 200_000
    page = open_page(render_html(diagnose(frame, show=["date", "income"])), 320)
    cut = """() => [...document.querySelectorAll(".scroll, .y-ticks span")]
        .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.textContent)"""
    assert "M</span>" in page.content()
    assert page.evaluate(cut) == []

import ast
import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from residlab.rendering.escaping import distinct, literal, markdown, printable, short


def test_control_characters_are_spelled_out():
    assert printable("a\r\nb\x1b[2J\x9b\u202e\ud800") == r"a b\x1b[2J\x9b\u202e\ud800"
    assert printable("区 né $5") == "区 né $5"


def test_long_names_are_cut():
    assert short("x" * 100 + "_v2", 10) == "xxxxxx…_v2"


@pytest.mark.parametrize("text", ["@team", "#12", "GH-12", "https://a.b", "www.a.b", ":smile:"])
def test_markdown_breaks_what_github_would_link(text):
    escaped = markdown(text).replace("\\", "")
    assert text not in escaped
    assert escaped.replace("\u2060", "") == text


def test_markdown_cannot_format_or_break_a_table():
    assert markdown("a|b\n*c* [d] <e> 08:00") == r"a\|b \*c\* \[d\] &lt;e&gt; 08:00"


def test_markdown_puts_each_dollar_in_a_span_of_its_own():
    assert html.unescape(markdown("$5 to $$")) == "<span>$</span>5 to <span>$</span><span>$</span>"


def test_markdown_stays_text_inside_raw_html():
    text = "</summary><b>R&D &lt; 5"
    assert "<" not in markdown(text)
    assert html.unescape(markdown(text)) == text


@settings(derandomize=True, database=None)
@given(st.text(st.characters() | st.sampled_from("\"'\\\n\x7f\u2028\u202e")))
def test_a_literal_is_one_line_that_reads_back(text):
    assert ast.literal_eval(literal(text)) == text
    assert len(literal(text).splitlines()) == 1


def test_long_labels_lose_only_what_they_share():
    names = [f"pred_gradient_boosting_depth{depth}_learning_rate_0.05" for depth in (2, 10)]
    assert distinct([*names, "ridge"], 30) == ["…depth2…", "…depth10…", "ridge"]
    assert distinct(["東京都千代田区丸の内一丁目", "東京都千代田区丸の内二丁目"], 20) == [
        "…一…",
        "…二…",
    ]


@settings(derandomize=True, database=None)
@given(
    st.sets(st.lists(st.sampled_from(["north ", "a_", "区", "gate-12"]), min_size=1).map("".join))
)
def test_different_labels_never_read_the_same(labels):
    labels = {label.strip()[:150] for label in labels}
    assert len(set(distinct(list(labels), 12))) == len(set(map(printable, labels)))


def test_right_to_left_text_is_isolated_and_cannot_end_its_isolation():
    assert short("جدة\u2069") == "\u2068جدة\\u2069\u2069"
    assert markdown(short("جدة")) == short("جدة")

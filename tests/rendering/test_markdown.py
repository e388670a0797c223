import re

import numpy as np
import pytest

import residlab
from residlab.rendering import markdown
from tests.comparisons import world

HOSTILE = [
    "@octocat @org/team",
    "#12 GH-3 a/b#4",
    "a | b \\| c",
    "[x](http://a.io) www.a.io",
    "</details><img src=x>",
    "```\n# `x` **y** $z$",
]


def prose(text):
    """Without fenced code, in which nothing is interpreted."""
    return re.sub(r"(?ms)^(`{3,})\w+$.*?^\1$", "", text)


def assert_well_formed(text):
    text = prose(text)
    assert len(re.findall("(?m)^<details", text)) == len(re.findall("(?m)^</details>", text))
    for table in re.findall(r"(?m)(?:^\|.*\n)+", text):
        assert len({re.sub(r"\\.", "", row).count("|") for row in table.splitlines()}) == 1


def test_without_a_baseline_the_verdict_leads_and_advice_follows():
    text = residlab.diagnose(residlab.load_sample("curve")).to_markdown()
    assert text.startswith("### Typically off by")
    order = ["| MAE | RMSE |", "#### 1. ", "**What to try:**", "```mermaid", "All metrics"]
    assert sorted(order, key=text.index) == order
    assert_well_formed(text)


def test_with_a_baseline_it_shows_changes_and_what_is_new_and_gone():
    w = world(2000)
    old, new = (w.model(shift=2 * (w.rows.depot == depot)) for depot in ("Ash", "Oak"))
    text = residlab.diagnose(new, baseline=old).to_markdown()
    assert text.startswith("### ❌ Worse than the baseline where depot is Oak")
    assert re.search(r"\| RMSE \| [\d.]+ \| [\d.]+ \| \S+.* \| \S+ to \S+ \|", text)
    assert re.search(r"(?m)^- \*\*gone\*\*: .* depot is Ash", text)
    assert re.search(r"(?m)^- \*\*new\*\*: .* depot is Oak", text)
    assert text.count("  line [") == 6


@pytest.mark.parametrize("label", HOSTILE)
def test_labels_cannot_mention_link_or_break_a_table(label):
    w = world(600)
    w.rows["depot"] = w.rows.depot.replace("Elm", label)
    names = {"depot": f"d {label}", "predicted": f"p {label}", "trip_id": f"i {label}"}
    old, new = (
        t.assign(other=t.predicted + 1).rename(columns=names)
        for t in w.broken(w.rows.depot == label, 4)
    )
    for predicted in ([names["predicted"]], [names["predicted"], "other"]):
        for baseline in (None, old):
            report = residlab.diagnose(new, predicted=predicted, baseline=baseline)
            text = report.to_markdown()
            assert_well_formed(text)
            assert not re.search(r"@\w|#\d|GH-\d|://|www\.|(?<!\\)(\[|<img|`|\$)", prose(text))


def test_many_models_are_cut_short_between_whole_parts():
    w = world(60)
    models = {f"pred_{i}_" + "😀" * 300: w.model(shift=3).predicted for i in range(30)}
    text = residlab.diagnose(w.rows[["actual"]].assign(**models)).to_markdown()
    assert markdown.MOST_BYTES / 2 < len(text.encode()) <= markdown.MOST_BYTES < 65_536
    assert text.endswith("It is in the full report.\n")
    assert_well_formed(text)


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1e-12, 0), (1e15, 0), (1, -1e9)])
def test_the_chart_holds_plain_decimals_that_show_the_shape(factor, offset):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 3000)
    actual, predicted = (
        v * factor + offset for v in (9 * x + 4 * x * x + rng.normal(size=3000), 9 * x)
    )
    text = residlab.diagnose(actual=actual, predicted=predicted).to_markdown()
    ranges = re.findall(r'axis "[^"]+" (-?[\d.]+) --> (-?[\d.]+)\n', text)
    (left, right), (bottom, top) = np.array(ranges, float)
    low, high, mean = (
        np.array(v.split(", "), float) for v in re.findall(r"line \[([-\d., ]+)]", text)
    )
    assert left < right
    assert np.all((bottom < low) & (low < mean) & (mean < high) & (high < top))
    assert min(mean[0], mean[-1]) > mean[len(mean) // 2] + top / 3

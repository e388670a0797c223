import re

import numpy as np

import residlab
from residlab.rendering.html import render_html
from residlab.rendering.numbers import number
from tests.rendering.cases import (
    diagnose,
    flawed,
    healthy,
    words,
)


def mae(frame):
    return number((frame.actual - frame.predicted).abs().mean())


def test_each_split_is_scored_and_the_test_rows_give_the_verdict():
    frame = flawed("group").assign(split=np.resize(["train", "test"], 1500))
    frame.loc[::2, "actual"] = (frame.predicted + (frame.actual - frame.predicted) / 5)[::2]
    said = words(render_html(diagnose(frame)))
    assert re.search(r"On the test rows, typically off by [\d.]+, far more than in training", said)
    assert f"train 750 {mae(frame[::2])} " in said
    assert f"test gives the verdict 750 {mae(frame[1::2])} " in said
    assert "with only the held-out rows as df" in said


def test_an_odd_fold_is_pointed_out():
    frame = healthy().assign(fold=np.resize(np.arange(5), 1500))
    frame.loc[2::5, "actual"] = (frame.predicted + (frame.actual - frame.predicted) / 5)[2::5]
    said = words(render_html(diagnose(frame)))
    assert f"2 unlike the others 300 {mae(frame[2::5])} " in said
    assert "leaked into training" in said


def test_a_few_groups_are_all_shown():
    frame = flawed("group")
    said = words(render_html(diagnose(frame, by="zone")))
    for zone, rows in frame.groupby("zone"):
        assert f" {zone} {len(rows)} {mae(rows)} " in said
        assert f"{zone} ({len(rows)})" in said


def test_of_many_groups_the_page_has_the_worst_and_the_best():
    frame = healthy(6000).assign(shop=[f"shop-{i % 600}" for i in range(6000)])
    frame.loc[frame.shop == "shop-7", "actual"] += 3
    report = residlab.diagnose(frame, by="shop")
    table = words(report.to_html().partition("Scores by shop")[2].partition("</table>")[0])
    assert re.search(r"predicted shop-7 worst 10 ", table)
    assert (table.count(" worst "), table.count(" best ")) == (8, 4)
    assert len(report.to_dict()["models"][0]["slices"]) == 600


def test_weights_are_named_where_they_count():
    frame = healthy().assign(sample_weight=np.resize([1, 5], 1500))
    weighted = np.average((frame.actual - frame.predicted).abs(), weights=frame.sample_weight)
    said = words(render_html(diagnose(frame)))
    assert f"MAE {number(weighted)} " in said
    assert "Weights: sample_weight" in said and "ordered by weighted squared error" in said

import re

from residlab.rendering.html import render_html
from residlab.rendering.numbers import percent
from tests.rendering.cases import (
    diagnose,
    healthy,
    with_bounds,
    words,
)


def test_an_interval_is_shown_beside_its_claim():
    frame = with_bounds(0.67)
    held = percent(frame.actual.between(frame.lower_80, frame.upper_80).mean())
    said = words(render_html(diagnose(frame)))
    assert f"Its 80% interval holds {held} of the actuals." in said
    assert f"Score 80% {held} " in said and "Observed against claimed" in said
    assert re.search(r"Make it 1\.[89]\d times as wide", said)


def test_no_level_is_assumed():
    frame = with_bounds(0.67).rename(columns={"lower_80": "yhat_lower", "upper_80": "yhat_upper"})
    said = words(render_html(diagnose(frame)))
    assert "yhat_lower to yhat_upper" in said and "states no level" in said
    assert "Observed against claimed" not in said and "too narrow" not in said
    assert "as claimed" not in said


def test_quantiles_have_their_own_table():
    frame = healthy().assign(q90=lambda df: df.predicted + 1.28)
    said = words(render_html(diagnose(frame)))
    assert f"Pinball loss 90% {percent((frame.actual <= frame.q90).mean())} " in said
    assert "Whether the quantiles hold" in said

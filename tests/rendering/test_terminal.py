from residlab.rendering.phrases.verdict import verdict
from residlab.rendering.terminal import render_text
from tests.rendering.cases import HOSTILE, diagnose, diagnosis_of, flawed


def test_gives_the_verdict_the_gain_and_the_columns_used():
    diagnosis = diagnosis_of("group")
    text = render_text(diagnosis)
    assert text.startswith(verdict(diagnosis.models[0]))
    assert "→ about" in text
    assert "Actual: actual · Predicted: predicted · 1,500 rows" in text


def test_counts_rows_left_out():
    frame = flawed("group")
    frame.loc[:4, "actual"] = None
    assert "1,495 rows of 1,500; 5 left out" in render_text(diagnose(frame))


def test_labels_cannot_steer_the_terminal():
    frame = flawed("group").replace({"zone": {"C": "\x1b[2J\rC"}})
    text = render_text(diagnose(frame.rename(columns={"actual": HOSTILE}), actual=HOSTILE))
    assert r"\x1b[2J C" in text
    assert text.replace("\n", "").isprintable()


def test_leaves_saved_errors_to_the_page():
    diagnosis = diagnose(flawed("group").assign(error=lambda df: df.actual - df.predicted))
    assert [note.code for note in diagnosis.notes] == ["left_out"]
    assert "Note" not in render_text(diagnosis)

import re
from pathlib import Path

import residlab.reading
from residlab.rendering.phrases import notes
from residlab.table import Note
from tests.reading.tables import lines
from tests.tables import read_table

SENTENCES = [
    (Note("encoding", {"name": "cp1252"}), "read as cp1252"),
    (Note("worksheet", {"name": "Results"}), "“Results” was read"),
    (Note("followers", {"columns": ["GC", "Weave"]}), "GC and Weave"),
    (Note("not_scored", {"columns": ["rent"]}), "as a model: rent."),
    (Note("stacked", {"columns": ["model"], "count": 3}), "3 labels of model"),
    (Note("weights", {"column": "w" * 300}), "www…www"),
    (Note("lines_above", {"count": 1}), "Skipped 1 line above"),
    (Note("summary_rows", {"count": 2}), "Skipped 2 rows of totals"),
    (Note("inferred", {"column": "price", "side": "actual"}), "price was taken"),
    (Note("unreadable", {"column": "y", "count": 2, "row": 7}), "the first in row 7"),
    (Note("unreadable_feature", {"column": "age", "count": 1}), "age has 1 cell"),
    (Note("mark_assumed", {"column": "y", "thousands": True}), "thousands"),
    (Note("mark_in_doubt", {"column": "area"}), "numbers in area"),
    (Note("made_percent", {"column": "rate"}), "rate holds fractions"),
    (Note("date_order", {"column": "day", "order": "dmy"}), "read day first"),
    (Note("dates_unread", {"column": "day"}), "read as labels"),
    (Note("left_out", {"kind": "bound", "columns": list("abcdefgh")}), "e and 3 other columns."),
]


def test_every_note_has_a_sentence():
    for note, phrase in SENTENCES:
        assert phrase in notes.note(note)
    sources = Path(residlab.reading.__file__).parent.rglob("*.py")
    codes = {
        code for path in sources for code in re.findall(r'Note\("(\w+)"', path.read_text("utf-8"))
    }
    assert codes == {note.code for note, _ in SENTENCES} | {"joined"}


def test_a_join_tells_its_unmatched_rows(save):
    actuals = save(lines("id,actual", "{i},{a}") + "99,1\n", "truth.csv")
    (note,) = read_table(save(lines("id,pred", "{i},{p}")), actuals=actuals).notes
    assert notes.note(note) == (
        "Actual values from truth.csv were matched on id for 60 rows. "
        "Unmatched: 1 actual value without a prediction."
    )

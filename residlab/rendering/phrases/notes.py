"""A sentence or two, in plain text, for each thing that reading decided or left out."""

from collections.abc import Callable, Iterable

from residlab.rendering.escaping import short
from residlab.rendering.numbers import counted, listed
from residlab.table import Note

_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_LEFT_OUT = {
    "prediction": "other predictions",
    "residual": "saved errors",
    "bound": "spreads or bounds of a prediction",
    "component": "by-products of predicting",
    "varying": "they differ from model to model",
}


def note(note: Note) -> str:
    facts = {
        key: short(fact) if isinstance(fact, str) else fact for key, fact in note.facts.items()
    }
    return _SENTENCES[note.code](**facts)


def _names(columns: Iterable[str]) -> str:
    return listed(map(short, columns), limit=5, rest="other columns")


def _unreadable(column: str, count_: int) -> str:
    return f"{column} has {counted(count_, 'cell')} that could not be read as a number"


def _joined(
    source: str, keys: list[str], matched: int, without_actual: int, without_prediction: int
) -> str:
    whence, how = source and f" from {source}", f" on {_names(keys)}" if keys else ""
    sentence = f"Actual values{whence} were matched{how} for {counted(matched, 'row')}."
    if without_actual:
        sentence += f" Unmatched: {counted(without_actual, 'prediction')} without an actual value."
    if without_prediction:
        sentence += (
            f" Unmatched: {counted(without_prediction, 'actual value')} without a prediction."
        )
    return sentence


_SENTENCES: dict[str, Callable[..., str]] = {
    "encoding": lambda name: (
        f"The file is not UTF-8 and was read as {name}. "
        "If labels look wrong, name its encoding with --encoding."
    ),
    "worksheet": lambda name: f"Of the workbook's sheets, “{name}” was read.",
    "lines_above": lambda count: f"Skipped {counted(count, 'line')} above the header.",
    "summary_rows": lambda count: (
        f"Skipped {counted(count, 'row')} of totals, averages, units or remarks."
    ),
    "inferred": lambda column, side: (
        f"No column is named as the {side} value. {column} was taken, from its values; "
        f"if that is wrong, name another with --{side}."
    ),
    "followers": lambda columns: (
        f"Also scored, for following the actual as a model does: {_names(columns)}. "
        "Name the models with --predicted to search the rest as features."
    ),
    "not_scored": lambda columns: (
        f"Searched as features, though as close to the actual as a model: {_names(columns)}. "
        "To score them, name each model with --predicted."
    ),
    "stacked": lambda columns, count: (
        f"The same cases repeat under {count} labels of {_names(columns)}, so each is a model."
    ),
    "weights": lambda column: (
        f"Rows are weighted by {column}. To weigh them equally, give it to --ignore."
    ),
    "unreadable": lambda column, count, row: (
        f"{_unreadable(column, count)}, {'the first ' if count > 1 else ''}in row {row:,}."
    ),
    "unreadable_feature": lambda column, count: (
        f"{_unreadable(column, count)} and {'count' if count > 1 else 'counts'} as missing."
    ),
    "mark_assumed": lambda column, thousands: (
        f"In {column}, the mark before each number's last three digits was read as a "
        f"{'thousands' if thousands else 'decimal'} mark."
    ),
    "mark_in_doubt": lambda column: (
        f"The numbers in {column} could have decimal marks or thousands marks. "
        "A point was read as a decimal mark, and a comma as a thousands mark."
    ),
    "made_percent": lambda column: (
        f"{column} holds fractions and was multiplied by 100, to match the percentages beside it."
    ),
    "date_order": lambda column, order: (
        f"The dates in {column} are ambiguous: day and month could be either way round. "
        f"They were read {_ORDERS[order]}; write them as year-month-day to be sure."
    ),
    "dates_unread": lambda column: (
        f"The dates in {column} fit no single order of day and month, so they were read as labels. "
        "Write them as year-month-day to have errors checked over time."
    ),
    "left_out": lambda kind, columns: f"Not searched ({_LEFT_OUT[kind]}): {_names(columns)}.",
    "joined": _joined,
}

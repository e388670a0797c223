"""What the report says of outliers."""

from collections.abc import Sequence

from residlab.analysis.checks.outliers import Outliers, Suspect
from residlab.analysis.model import ModelResult
from residlab.rendering.escaping import short
from residlab.rendering.numbers import agree, count, exact, listed, percent, sentence
from residlab.rendering.phrases.metrics import apart
from residlab.rendering.phrases.places import Clause
from residlab.rendering.phrases.snippet_columns import column

FINE = "No row lies further out than the rest of the noise would explain."
HOW_TO_READ = (
    "Look for lone points far from their neighbours, judged by the spread at that place. The wide "
    "end of a fan and the tail of skewed noise do not count. Squaring gives such rows great "
    "weight in RMSE and R²."
)
_REMEDIES = {
    "sentinel": (
        "Recover the values that the code stands for, or mark them as missing where the data is "
        "loaded."
    ),
    "decimal": "If the source confirms the slip, correct it there.",
}
_MOST_SUSPECTS, _MOST_IN_CODE = 3, 12


def row_list(numbers: Sequence[int]) -> str:
    shown = sorted(numbers) if len(numbers) <= 6 else numbers
    return f"{agree(len(numbers), 'row', 'rows')} {listed(shown, limit=5)}"


def steers(f: Outliers, model: ModelResult) -> bool:
    """Whether these are also the influential rows of a fit."""
    return model.influence is not None and set(model.influence.rows) == set(f.rows)


def title(f: Outliers, model: ModelResult) -> str:
    n = len(f.rows)
    said = agree(n, f"Row {f.rows[0]} lies", f"{count(n)} rows lie") + " far from the rest"
    return f"{said}, and {agree(n, 'steers', 'steer')} the fit" if steers(f, model) else said


def clause(f: Outliers, model: ModelResult) -> Clause:
    rows = agree(len(f.rows), f"row {f.rows[0]}", f"{count(len(f.rows))} isolated rows")
    share = (
        f" ({percent(f.squared_error_share)} of the squared error)" if f.weight == "heavy" else ""
    )
    if steers(f, model):
        share += f", which {agree(len(f.rows), 'steers', 'steer')} the fit"
    return Clause("it", f"is far off on {rows}{share}")


def detail(f: Outliers, model: ModelResult) -> str:
    n, m, share = len(f.rows), model.metrics, percent(f.squared_error_share)
    them, hold = agree(n, "it", "them"), agree(n, "holds", "hold")
    if f.weight == "slight":
        far = agree(n, "is far out for its prediction", "are far out for their predictions")
        said = f"{row_list(f.rows)} {far}, but {hold} only {share} of the squared error."
        without = f"The metrics barely change without {them}."
    else:
        said = f"{row_list(f.rows)} {hold} {share} of the squared error."
        values = [
            ("RMSE is", "rmse", f.rmse_without),
            ("MAE", "mae", f.mae_without),
            ("R²", "r2", f.r2_without),
        ]
        changes = (
            f"{label} {apart(name, x, 'instead of', m[name])}"
            for label, name, x in values
            if x is not None and name in m.values
        )
        without = (
            f"{'Fitted again without' if f.refitted else 'Without'} {them}, {listed(changes)}."
        )
    return sentence(said, without, *(_suspect(s, f, model) for s in f.suspects[:_MOST_SUSPECTS]))


def _suspect(suspect: Suspect, f: Outliers, model: ModelResult) -> str:
    rows = (
        row_list(suspect.rows)
        if len(suspect.rows) < len(f.rows)
        else agree(len(f.rows), "that row", "each of them")
    )
    opening = f"In {rows}, {short(getattr(model, suspect.side))} is"
    if suspect.cause == "sentinel":
        return (
            f"{opening} exactly {exact(suspect.value)}, which looks like a code for a missing "
            "value."
        )
    size = (
        f"{count(round(max(suspect.value, 1 / suspect.value)))} times too "
        f"{'large' if suspect.value > 1 else 'small'}"
    )
    return f"{opening} about {size}, which could be a slipped decimal point or unit."


def advice(f: Outliers, model: ModelResult) -> str:
    causes, n = {suspect.cause for suspect in f.suspects}, len(f.rows)
    if f.wild_predictions and not causes and model.influence:
        return (
            f"Check the predictors of {agree(n, 'this row', 'these rows')} against the source. If "
            "they are right, ask whether one model should cover so wide a range: a logarithm "
            "often tames a far predictor. Report the fit with and without."
        )
    if f.wild_predictions and not causes:
        return (
            f"{agree(n, 'In this row', 'In these rows')} the actual is ordinary and the prediction "
            "is not. Look for a feature outside its training range, or a wrong one. Capping the "
            "features, or the predictions, limits the harm."
        )
    remedies = [_REMEDIES[cause] for cause in sorted(causes)]
    return sentence(
        f"Open {agree(n, 'this row', 'these rows')} and compare with the source.",
        *(remedies or ["If you find a typo or a wrong unit, correct it there."]),
        "If a value is real, keep it: the model lacks whatever explains it. A robust loss such "
        "as Huber's limits the pull of such rows.",
    )


def snippet(f: Outliers, model: ModelResult) -> list[str]:
    def positions(rows: Sequence[int]) -> str:
        return str([row - 1 for row in rows[:_MOST_IN_CODE]])

    which = (
        f"The {_MOST_IN_CODE} furthest rows"
        if f.rows[_MOST_IN_CODE:]
        else agree(len(f.rows), "The same row", "The same rows")
    )
    picker = "loc" if model.is_part_of_its_file else "iloc"
    lines = [f"# {which}; pandas counts from 0.", f"print(df.{picker}[{positions(f.rows)}])"]
    lines += ["# Only once the source confirms it:"] if f.suspects else []
    for suspect in f.suspects[:_MOST_SUSPECTS]:
        values, size = column(getattr(model, suspect.side)), suspect.value
        if suspect.cause == "sentinel":
            lines.append(f"{values} = {values}.mask({values} == {size:.15g})")
            continue
        slipped = f"df.index.isin(df.{picker}[{positions(suspect.rows)}].index)"
        if suspect.rows[_MOST_IN_CODE:]:
            slipped = f"({values} / {column(model.predicted)}).between({size / 2:g}, {size * 2:g})"
        mended = f"/ {size:g}" if size > 1 else f"* {1 / size:g}"
        lines += [
            f"slipped = {slipped}",
            f"{values} = np.where(slipped, {values} {mended}, {values})",
        ]
    return lines

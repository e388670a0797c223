"""The Python front door: `diagnose` and the `Report` that it returns.

What renders is imported lazily, so that a tuning loop never waits for matplotlib.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from residlab import gate, outputs
from residlab.analysis.diagnosis import Diagnosis
from residlab.analysis.metrics.summary import METRICS
from residlab.errors import InputError
from residlab.options import Options
from residlab.pipeline import examine
from residlab.rendering.export import export, table_columns
from residlab.rendering.phrases import findings
from residlab.rendering.terminal import render_text
lazy from residlab.rendering.figures.residuals import plot_residuals
lazy from residlab.rendering.html import render_html, render_notebook
lazy from residlab.rendering.markdown import render_markdown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FINDING_FACTS = ("pattern", "confidence", "columns", "levels", "rows", "gain")
_MOST_INDENTED_SLICES = 10_000  # json indents in Python, five times as slowly


def diagnose(
    frame_or_path: Any = None,
    actual: Any = None,
    predicted: Any = None,
    baseline: Any = None,
    *,
    features: Any = None,
    actuals: Any = None,
    id: str | Sequence[str] | None = None,
    show: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    sample_weight: Any = None,
    split: str | None = None,
    by: str | Sequence[str] = (),
    objective: str | None = None,
    tolerance: float | str | None = None,
    series: str | None = None,
    time: str | None = None,
    cutoff: str | None = None,
    horizon: str | None = None,
    lower: str | None = None,
    upper: str | None = None,
    level: float | str | None = None,
    encoding: str | None = None,
) -> Report:
    """Find out how wrong a regression model is, in what way, and where.

        diagnose("model.csv")
        diagnose(frame, actual="price", predicted=["ridge", "forest"])
        diagnose(actual=y_test, predicted=y_pred, features=X_test)
        diagnose(estimator, features=X_test, actual=y_test)

    frame_or_path: a file's path; a pandas, polars or pyarrow table; statsmodels results; or
        anything with `predict`.
    actual, predicted: column names, needed only if they are unusual; without a table, the values.
    baseline: earlier predictions to compare with: a path, a table, or an array for the same rows.
    features: beside arrays or an estimator, the columns that may explain the error.
    actuals: a second path or table with the true values, joined on `id` or the evident key.
    id: the column, or columns, that name each row.
    show: columns to add to the table of worst rows.
    ignore: columns to keep out of the analysis and of every output.
    sample_weight: a column of weights, or the weights themselves.
    split: the column that marks training and held-out rows.
    by: columns to give a table of scores for.
    objective: what the model aims at: "mean", "median", "quantile:0.9", "poisson", "gamma" or
        "tweedie:1.5".
    tolerance: the rise in loss that a comparison still calls the same, such as 0.05 or "5%".
    series, time, cutoff, horizon: a back-test's columns, where their names are unusual.
    lower, upper, level: an interval's columns, and the coverage that it claims.
    encoding: of text files; detected unless given.

    Raises InputError, a ValueError, on bad input.
    """
    diagnosis = examine(frame_or_path, baseline, Options.of(**locals()))
    return Report(diagnosis, outputs.identities([frame_or_path, baseline, actuals]))


class Report:
    """What `diagnose` found. It prints as its verdict, and shows as the page in a notebook."""

    def __init__(
        self, diagnosis: Diagnosis, inputs: frozenset[outputs.Identity] = frozenset()
    ) -> None:
        self._diagnosis = diagnosis
        self._inputs = inputs

    def save(self, path: str | os.PathLike[str], *, exercise: bool = False) -> Path:
        """Write the page, or JSON or Markdown if the name ends in .json or .md."""
        (place,) = outputs.destinations([os.fspath(path)], self._inputs)
        formats = {".json": self.to_json, ".md": self.to_markdown}
        render = formats.get(Path(path).suffix.lower(), lambda: self.to_html(exercise=exercise))
        outputs.write({place: render()})
        return Path(path)

    def to_html(self, *, exercise: bool = False) -> str:
        """The self-contained page. As an exercise, its verdict and markings are folded away."""
        return render_html(self._diagnosis, exercise=exercise)

    def to_markdown(self) -> str:
        """A summary that fits in a pull request's comment."""
        return render_markdown(self._diagnosis)

    def to_dict(self) -> dict[str, Any]:
        """The results as plain data, with None where a number is undefined."""
        return export(self._diagnosis)

    def to_json(self) -> str:
        slices = sum(len(table) for model in self._diagnosis.models for table in model.slices)
        indent = 2 if slices <= _MOST_INDENTED_SLICES else None
        return json.dumps(self.to_dict(), indent=indent, allow_nan=False) + "\n"

    def fail_on(self, condition: str, /, *more: str) -> None:
        """Raise GateFailure, an AssertionError, if any condition holds: "worse", "rmse>5", ...

        A condition that cannot be evaluated raises InputError.
        """
        __tracebackhide__ = True  # pytest then points at the caller's line
        compared = self._diagnosis.comparison is not None
        conditions = gate.parse([condition, *more], has_baseline=compared)
        if failures := gate.failures(conditions, self._diagnosis):
            raise gate.GateFailure("\n".join(failures))

    def plot(self, ax: Axes | None = None, *, model: str | None = None) -> Axes:
        """Draw the annotated residual plot of the named model, or else of the first."""
        names = [result.name for result in self._diagnosis.models]
        if model is not None and model not in names:
            raise InputError(f"No model is named {model!r}. Choose from: {', '.join(names)}.")
        return plot_residuals(self._diagnosis.models[names.index(model) if model else 0], ax)

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each model and a column for each metric; NaN where one is undefined."""
        models = self._diagnosis.models
        return pd.DataFrame(
            [[model.metrics.get(name) for name in METRICS] for model in models],
            index=pd.Index([model.name for model in models], name="model"),
            columns=list(METRICS),
            dtype=float,
        )

    @property
    def findings(self) -> pd.DataFrame:
        """A row for each finding, each model's most important first."""
        words = {"title": findings.title, "detail": findings.detail, "advice": findings.advice}
        rows = [
            [model.name]
            + [facts[name] for name in _FINDING_FACTS]
            + [word(finding, model) for word in words.values()]
            for model, plain in zip(self._diagnosis.models, self.to_dict()["models"], strict=True)
            for finding, facts in zip(model.findings, plain["findings"], strict=True)
        ]
        frame = pd.DataFrame(rows, columns=["model", *_FINDING_FACTS, *words])
        return frame.astype({"gain": float})

    @property
    def slices(self) -> pd.DataFrame:
        """A row for each model and each group or range of the columns given as `by`."""
        frames = [
            pd.DataFrame({"model": model.name, **table_columns(table)})
            for model in self._diagnosis.models
            for table in model.slices
        ]
        if not frames:
            return pd.DataFrame(columns=["model", "column", "label", "rows", "mae", "rmse", "bias"])
        frame = pd.concat(frames, ignore_index=True)
        return frame.astype(dict.fromkeys(frame.columns[4:], float))

    @property
    def influence(self) -> pd.DataFrame | None:
        """For the first model that was fitted to these very rows: a row for each, from 1."""
        found = next((m.influence for m in self._diagnosis.models if m.influence), None)
        if found is None:
            return None
        columns = {
            name: getattr(found, name) for name in ("leverage", "studentized", "cooks_distance")
        }
        return pd.DataFrame(columns, index=pd.Index(found.row_numbers, name="row"))

    def __repr__(self) -> str:
        return render_text(self._diagnosis)

    def _repr_html_(self) -> str:
        return render_notebook(self._diagnosis)

"""Results as plain data for strict JSON. It holds no prose, so it needs no templates."""

import math
from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from residlab.analysis.backtest.forecast import Forecast
from residlab.analysis.checks.base import Finding, Located
from residlab.analysis.comparison.results import Comparison, ModelChange, Ranking
from residlab.analysis.diagnosis import Diagnosis
from residlab.analysis.metrics.summary import METRICS
from residlab.analysis.metrics.tables import ScoreTable
from residlab.analysis.model import ModelResult
from residlab.analysis.slices.slice import Along, Condition, Slice
from residlab.rendering.phrases.places import part_labels

SCHEMA_VERSION = 1


def export(diagnosis: Diagnosis) -> dict[str, Any]:
    result: dict[str, Any] = {
        "schema_version": SCHEMA_VERSION,
        "source": diagnosis.source or None,
        "id": diagnosis.id_column,
        "models": [_model(model) for model in diagnosis.models],
        "notes": [{"code": note.code} | _plain(note.facts) for note in diagnosis.notes],
    }
    if diagnosis.comparison is not None:
        result["comparison"] = _comparison(diagnosis.comparison)
    if diagnosis.rankings:
        result["contrasts"] = [_change(c) for each in diagnosis.rankings for c in each.contrasts]
        result["rankings"] = [_ranking(ranking) for ranking in diagnosis.rankings]
    return result


def table_columns(table: ScoreTable) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {
        "column": [table.column] * len(table),
        "label": part_labels(table.parts),
        "rows": table.rows.tolist(),
    }
    for name in ("mae", "rmse", "bias", "ratio"):
        for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high")):
            values = getattr(getattr(table, name), end, np.full(len(table), np.nan))
            columns[name + suffix] = [v if math.isfinite(v) else None for v in values.tolist()]
    return columns


def _records(table: ScoreTable | None) -> list[dict[str, Any]]:
    columns = table_columns(table) if table else {}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _model(model: ModelResult) -> dict[str, Any]:
    headroom = model.headroom
    return {
        **_identity(model),
        "objective": str(model.objective),
        "weight": model.roles.weight and model.roles.weight.name,
        "metrics": {name: model.metrics.get(name) for name in METRICS},
        "intervals": _plain(model.metrics.intervals),
        "undefined": dict(model.metrics.undefined),
        "findings": _plain(model.findings),
        "notices": _plain(model.notices),
        "checks": _plain(model.checks),
        "searched": list(model.screened.usable),
        "set_aside": _plain(model.screened.set_aside),
        "headroom": headroom and _fields(headroom),
        "slices": [record for table in model.slices for record in _records(table)],
        "splits": _records(model.splits.table if model.splits else None),
        "folds": _records(model.folds.table if model.folds else None),
        "forecast": model.forecast and _forecast(model.forecast),
        "bands": _plain(model.bands),
        "quantiles": _plain(model.quantiles),
        "influence": _plain(model.influence),
    }


def _identity(model: ModelResult) -> dict[str, Any]:
    return {
        "name": model.name,
        "actual": model.actual,
        "predicted": model.predicted,
        "rows": {"read": model.rows_read, "used": model.rows_used},
    }


def _forecast(forecast: Forecast) -> dict[str, Any]:
    steps = forecast.horizons.parts.lows.tolist() if forecast.horizons else []
    horizons = [
        {"horizon": int(step)} | {k: v for k, v in record.items() if k not in ("column", "label")}
        for step, record in zip(steps, _records(forecast.horizons), strict=True)
        if step == step
    ]
    return _fields(forecast) | {"horizons": horizons}


def _finding(finding: Finding) -> dict[str, Any]:
    facts: dict[str, Any] = {"pattern": finding.pattern, "levels": list(finding.levels), "rows": []}
    facts |= _fields(finding)
    if isinstance(finding, Located):
        for end in ("highest", "lowest", "narrowest", "widest"):
            if facts.get(end):
                facts[end]["x"] = _position(facts[end]["x"], finding.along)
    return facts


def _condition(condition: Condition) -> dict[str, Any]:
    along = condition.along
    return _fields(along) | {
        "levels": list(condition.levels),
        "low": _position(condition.low, along),
        "high": _position(condition.high, along),
        "missing": condition.missing,
    }


def _position(value: float | None, along: Along) -> Any:
    if value is not None and along.role == "date":
        return str(np.datetime64(round(value), "s"))
    return _plain(value)


def _comparison(comparison: Comparison) -> dict[str, Any]:
    return {
        "verdict": comparison.verdict,
        "models": [_change(change) for change in comparison.changes],
        **_fields(comparison, skip=("changes",)),
    }


def _change(change: ModelChange) -> dict[str, Any]:
    return {
        "name": change.new.name,
        "baseline": _identity(change.old),
        **_fields(change, skip=("old", "new", "metrics")),
        "metrics": {metric.name: _fields(metric, skip=("name",)) for metric in change.metrics},
    }


def _ranking(ranking: Ranking) -> dict[str, Any]:
    places = zip(ranking.models, ranking.losses, ranking.gaps, strict=True)
    return {
        "metric": ranking.metric,
        "shared_rows": ranking.shared_rows,
        "models": [{"name": m.name, "loss": _plain(loss), "gap": gap} for m, loss, gap in places],
    }


def _fields(facts: Any, skip: Collection[str] = ()) -> dict[str, Any]:
    """What is kept out of `repr` is for plots, and may hold single rows' values."""
    return {
        "conditions" if field.name == "slice" else field.name: _plain(getattr(facts, field.name))
        for field in fields(facts)
        if field.repr and field.name not in skip
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Finding):
        return _finding(value)
    if isinstance(value, Slice):
        return [_condition(condition) for condition in value.conditions]
    if is_dataclass(value):
        return _fields(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value]

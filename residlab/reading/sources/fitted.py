"""Fitted models, known by what they offer, so that their libraries need not be imported."""

import ast
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from residlab.errors import InputError
from residlab.options import Objective, Options
from residlab.reading.sources.arrays import are_names
from residlab.reading.sources.frames import is_table
from residlab.table import Fit, Floats

_POWERS = {"Poisson": 1.0, "Gamma": 2.0}


def is_model(source: Any) -> bool:
    return not is_table(source) and callable(
        getattr(type(source), "predict", None) or getattr(source, "predict", None)
    )


def from_model(model: Any, options: Options) -> tuple[pd.DataFrame | None, Options, Fit | None]:
    """A frame of the rows that it was fitted to, or else options that hold its predictions."""
    if options.features is None and hasattr(getattr(model, "model", None), "endog"):
        return _from_results(model, options)
    if hasattr(model, "endog"):
        raise InputError("This model is not fitted yet. Pass the result of its fit().")
    if options.features is None or options.actual is None or options.predicted is not None:
        raise InputError(
            "Beside an estimator, give features= to predict from and actual=, and no predicted=."
        )
    features, actual = options.features, options.actual
    inputs = features
    if isinstance(actual, str) and isinstance(features, pd.DataFrame) and actual in features:
        actual, inputs = features[actual], features.drop(columns=actual)
    if are_names(actual):
        raise InputError("Beside an estimator, actual= holds the true values themselves.")
    known = getattr(model, "feature_names_in_", None)
    if known is not None and isinstance(inputs, pd.DataFrame) and set(known) <= set(inputs):
        inputs = inputs[list(known)]  # other columns may still explain the error
    try:
        predicted = model.predict(inputs)
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"The estimator could not predict from features=: {error}") from error
    if isinstance(predicted, pd.Series):
        predicted = predicted.to_numpy()
    if hasattr(features, "toarray"):
        features = None  # a sparse matrix's many columns are no use as features
    return None, replace(options, actual=actual, predicted=predicted, features=features), None


def _from_results(results: Any, options: Options) -> tuple[pd.DataFrame, Options, Fit | None]:
    model = results.model
    family = getattr(model, "family", None)
    kind = type(model).__name__
    if kind not in ("OLS", "WLS", "GLM") or np.ndim(model.endog) != 1:
        raise InputError(
            f"Only statsmodels' OLS, WLS and GLM results are read whole, and this is {kind}. "
            "Pass actual= and predicted= instead."
        )
    frame, used = _rows(model, options)

    def spread(values: Any) -> Floats:
        """Over every row, with NaN in those that the fit dropped."""
        whole = np.full((len(frame), *np.shape(values)[1:]), np.nan)
        whole[used] = values
        return whole

    actual = str(model.endog_names)
    fitted = "fitted" if "fitted" not in (actual, *frame) else "fitted values"
    frame = frame.assign(**{actual: spread(model.endog), fitted: spread(results.fittedvalues)})
    prior = model.freq_weights * model.var_weights * model.n_trials if family else model.weights
    prior = np.broadcast_to(prior, len(used))
    weights = spread(prior) if (prior != 1).any() else None
    power = getattr(family, "var_power", _POWERS.get(type(family).__name__, 0.0))
    options = replace(
        options,
        actual=actual,
        predicted=fitted,
        sample_weight=weights if options.sample_weight is None else options.sample_weight,
        objective=options.objective or Objective(power=power if 1 <= power <= 2 else 0.0),
    )
    fit = Fit(spread(model.exog), tuple(map(str, model.exog_names)), weights)
    if family:
        working = spread(prior * family.weights(np.asarray(results.fittedvalues)))
        fit = Fit(fit.design, fit.names, working, spread(results.resid_pearson), results.scale)
    return frame, options, fit


def _rows(model: Any, options: Options) -> tuple[pd.DataFrame, np.typing.NDArray[np.intp]]:
    """The predictors as the user had them, and the positions of the rows that were fitted."""
    data, labels = getattr(model.data, "frame", None), model.data.row_labels
    dropped = getattr(model.data, "missing_row_idx", [])
    count = len(model.endog) + len(dropped)
    used = np.delete(np.arange(count), dropped)
    if data is not None and hasattr(model, "formula"):
        data = pd.DataFrame(data)
        if labels is not None and data.index.is_unique and labels.isin(data.index).all():
            used, count = data.index.get_indexer(labels), len(data)
        if count == len(data):
            terms = _variables(str(model.formula).partition("~")[2])
            named = (options.sample_weight, options.split, options.series, options.time)
            terms |= {*options.id, *options.show, *options.by, *options.ignore}
            terms |= {name for name in named if isinstance(name, str)}
            return data[[name for name in data if name in terms]], used
    design = pd.DataFrame(model.exog, used, model.exog_names).reindex(range(count))
    design = design.loc[:, design.nunique() > 1]
    return (design.set_axis(labels) if labels is not None and count == len(used) else design), used


def _variables(terms: str) -> set[str]:
    """The names in a formula, quoted ones too."""
    quoted = re.findall(r"""Q\(\s*(".*?"|'.*?')\s*\)""", terms)
    return {
        *re.findall(r"\w+(?![\w(])", terms),
        *re.findall("`(.*?)`", terms),
        *map(ast.literal_eval, quoted),
    }

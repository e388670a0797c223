"""Recognise a least-squares fit to these very rows, and rebuild its design from the columns.

Such residuals are orthogonal to every predictor, to within the file's rounding.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from residlab.analysis.stats.arrays import (
    TINY,
    blocks,
    glance,
    in_units,
    mean,
    quantile,
    standardised,
    typical_miss,
)
from residlab.analysis.stats.rounding import precision
from residlab.analysis.stats.splines import least_squares
from residlab.table import Column, Fit, Floats, Predictions

# A t statistic this small comes by chance one time in six. Rounding must explain the rest.
NEARLY_ORTHOGONAL = 0.2
ROUNDING_SDS = 5
COARSEST_ROUNDING = 0.1  # of the residuals' SD
ROUNDING_LEEWAY = 2
FEWEST_DIGITS = 3
EXACT = 1e-6
SOLVER_ERROR = 1e-3  # in a t statistic
MOST_LEVELS, MOST_CROSSED = 60, 12
MOST_CELLS = 50_000_000
SPARE_ROWS = 2

Terms = dict[str, Floats]


def rebuild_design(rows: Predictions) -> Fit | None:
    unit = typical_miss(rows)
    if not rows.features or not _is_orthogonal_to_prediction(rows, unit):
        return None
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights / rows.weights.max()
    rebuilder = _Rebuilder(in_units(rows.residual, unit), in_units(rows.predicted, unit), weights)
    plain = rebuilder.orthogonal(_plain_terms(rows), {})

    def settled(candidates: Terms) -> Terms | None:
        terms = rebuilder.confirmed(candidates)
        if terms is None:
            return None
        by_rounding = _rounding_of(rows, rebuilder.slopes(terms), unit)
        return terms if rebuilder.rounding(terms) * unit <= by_rounding else None

    terms = settled(plain) or settled(
        rebuilder.grown(plain, rebuilder.orthogonal(_derived_terms(rows), plain))
    )
    if terms is None:
        return None
    return Fit(np.column_stack(list(terms.values())), tuple(terms), rows.weights, None, None)


def _is_orthogonal_to_prediction(rows: Predictions, unit: float) -> bool:
    """One quick pass, which all but very few other models fail."""
    centre, products = quantile(glance(rows.predicted), 0.5), np.zeros((3, 3))
    heaviest = 1.0 if rows.weights is None else rows.weights.max()
    for part in blocks(len(rows)):
        actual, predicted = rows.actual[part], rows.predicted[part]
        terms = np.ones((3, len(actual)))
        terms[1], terms[2] = in_units(predicted - centre, unit), in_units(actual - predicted, unit)
        products += (
            terms if rows.weights is None else terms * (rows.weights[part] / heaviest)
        ) @ terms.T
    weight, total = products[0, :2]
    sd, rounding = math.sqrt(products[2, 2] / weight) + TINY, precision(rows.predicted)[1] / unit
    for offset in (-total / weight, float(in_units(centre, unit))):  # with a constant, and without
        term = np.array([offset, 1, 0])
        spread = math.sqrt(max(term @ products @ term, 0) / weight) + TINY
        t = abs(term @ products[2]) / weight * math.sqrt(len(rows)) / spread / sd
        # Rounding adds noise to both sides, and the same noise, which correlates them.
        explained = rounding * (1 / sd + 1 / spread + rounding * math.sqrt(len(rows)) / sd / spread)
        if t <= min(ROUNDING_SDS * ROUNDING_LEEWAY * explained + SOLVER_ERROR, NEARLY_ORTHOGONAL):
            return True
    return False


def _rounding_of(rows: Predictions, slopes: dict[str, float], unit: float) -> float:
    """The most that saving the file can explain. Cross-validated predictions differ by more."""
    (step, digits), sd = precision(rows.predicted)
    for column in (column for column in _numbers(rows) if column.name in slopes):
        values = column.values.astype(float)
        (own_step, own_digits), own = precision(values)
        # A predictor was rounded after the fit only if it was rounded as the predictions were.
        # Whole numbers are taken for exact.
        if 0 < own_step == step < 1 or own_digits == digits > FEWEST_DIGITS:
            sd = math.hypot(sd, slopes[column.name] * unit * own / values.std())
    return ROUNDING_LEEWAY * sd + EXACT * unit


class _Rebuilder:
    def __init__(self, residual: Floats, predicted: Floats, weights: Floats) -> None:
        self.weights, self.root = weights, np.sqrt(weights)
        self.pull = weights * residual
        self.sd = math.sqrt(self.pull @ residual / len(residual)) + TINY
        self._last: dict[tuple[str, ...], tuple[Floats, int]] = {}
        self.has_constant = self.t(np.ones(len(residual))) < NEARLY_ORTHOGONAL
        self.predicted = self._centred(predicted)

    def _centred(self, term: Floats) -> Floats:
        return term - mean(term, self.weights) if self.has_constant else term

    def t(self, term: Floats) -> float:
        length = math.sqrt(self.weights @ (term * term))
        return abs(float(self.pull @ term)) / length / self.sd if length > 0 else math.inf

    def orthogonal(self, terms: Iterator[tuple[str, Floats]], known: Terms) -> Terms:
        found: Terms = {}
        for name, term in terms:
            if (len(found) + len(known)) * len(term) > MOST_CELLS:
                break
            if np.isfinite(term).all() and np.ptp(term):
                term = self._centred(
                    standardised(term) if self.has_constant else term / np.abs(term).max()
                )
                if self.t(term) < NEARLY_ORTHOGONAL:
                    found[name] = term
        return found

    def _basis(self, terms: Terms) -> Floats:
        design = np.column_stack(list(terms.values())) * self.root[:, None]
        left, sizes, _ = np.linalg.svd(design / np.linalg.norm(design, axis=0), full_matrices=False)
        return left[:, sizes > EXACT * sizes[0]]

    def _unexplained(self, terms: Terms) -> tuple[Floats, int]:
        """What the terms leave of the predictions, and the rows to spare."""
        names = tuple(filter(None, terms))  # the constant is out already
        if names not in self._last:
            target = self.predicted * self.root
            basis = self._basis({n: terms[n] for n in names}) if names else target[:, None][:, :0]
            spare = len(target) - basis.shape[1] - self.has_constant
            self._last = {names: (target - basis @ (basis.T @ target), spare)}
        return self._last[names]

    def rounding(self, terms: Terms) -> float:
        left, spare = self._unexplained(terms)
        return math.sqrt(left @ left / max(spare, 1) / self.weights.mean())

    def slopes(self, terms: Terms) -> dict[str, float]:
        """For one SD of each plain term, which then stands for its powers and products too."""
        terms = {name: term for name, term in terms.items() if "[" not in name} or terms
        design = np.column_stack([glance(term) for term in terms.values()])
        slopes = least_squares(design, glance(self.predicted), glance(self.weights))
        slopes *= design.std(axis=0)
        return dict(zip(terms, slopes, strict=True))

    def grown(self, terms: Terms, candidates: Terms) -> Terms:
        """Add the candidate that explains most of the predictions, while one explains much."""
        terms, candidates = dict(terms), dict(candidates)
        while candidates:
            left, spare = self._unexplained(terms)
            others = np.column_stack(list(candidates.values())) * self.root[:, None]
            if terms:
                basis = self._basis(terms)
                others -= basis @ (basis.T @ others)
            gains = (left @ others) ** 2 / ((others * others).sum(axis=0) + EXACT)
            if spare <= 2 * SPARE_ROWS or gains.max() <= max(
                float(left @ left) * min(ROUNDING_SDS**2 / spare, 0.5), (EXACT * self.sd) ** 2
            ):
                break
            name = list(candidates)[int(gains.argmax())]
            terms[name] = candidates.pop(name)
        return terms

    def confirmed(self, terms: Terms) -> Terms | None:
        """The terms that are as orthogonal as the rounding allows, if they give the predictions."""
        while terms:
            left, spare = self._unexplained(terms)
            rounding = math.sqrt(left @ left / max(spare, 1)) / self.sd
            if spare < SPARE_ROWS or rounding > COARSEST_ROUNDING:
                return None
            kept = {
                n: x for n, x in terms.items() if self.t(x) <= ROUNDING_SDS * 2 * rounding + EXACT
            }
            if len(kept) == len(terms):
                constant = {"": np.ones(len(left))} if self.has_constant else {}
                is_exact = (
                    not constant or self.t(constant[""]) <= ROUNDING_SDS * 2 * rounding + EXACT
                )
                return constant | terms if is_exact else None
            terms = kept
        return None


def _numbers(rows: Predictions) -> list[Column]:
    return [column for column in rows.features if column.kind != "category"]


def _dummies(column: Column) -> Iterator[tuple[str, Floats]]:
    levels = np.unique(column.values[:10_000])
    if 1 < len(levels) <= min(MOST_LEVELS, len(column.values) // 2):
        for i, level in enumerate(levels[1:]):
            yield f"{column.name}[{i}]", (column.values == level).astype(float)


def _plain_terms(rows: Predictions) -> Iterator[tuple[str, Floats]]:
    for column in rows.features:
        if column.kind == "category":
            yield from _dummies(column)
        else:
            yield column.name, column.values.astype(float)


def _derived_terms(rows: Predictions) -> Iterator[tuple[str, Floats]]:
    """What formulas usually make of a column, and of two."""
    for column in _numbers(rows):
        x = column.values.astype(float)
        centred = standardised(x)
        with np.errstate(all="ignore"):
            made = {
                "square": centred**2,
                "cube": centred**3,
                "log": np.log(x),
                "root": np.sqrt(x),
                "inverse": 1 / x,
            }
        yield from ((f"{column.name}[{form}]", values) for form, values in made.items())
        yield from _dummies(column)
    plain = [term for _, term in zip(range(MOST_CROSSED), _plain_terms(rows), strict=False)]
    for (one, x), (other, y) in combinations(plain, 2):
        with np.errstate(all="ignore"):
            product = x * y
        yield f"{one}[{other}]", product

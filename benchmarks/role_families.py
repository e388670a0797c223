"""Families whose tables have roles: weights, an objective, bounds, windows or a design."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats

from benchmarks.families import Families, autoregression, plain, start, visible, with_columns
from residlab.teaching.simulate import Case

FAMILIES = Families()
family = FAMILIES.register

REGIONS = ["north", "south", "east", "west"]
STEPS = 6  # of each forecast


def planted(
    table: pd.DataFrame, pattern: str = "", columns: Iterable[str] = (), **options: str
) -> Case:
    return Case(table, {pattern} - {""}, set(columns), options=options)


def amounts(rng: Generator, n: int, kind: str, factor: float = 1, where: str = "") -> pd.DataFrame:
    """Counts, costs or mostly-zero claims, whose mean is `factor` times the prediction."""
    predicted, region = rng.lognormal(0, 0.7, n), rng.choice(REGIONS, n)
    mean = predicted * np.where(region == where if where else True, factor, 1)
    if kind == "poisson":
        actual = rng.poisson(mean)
    elif kind == "gamma":
        actual = mean * rng.gamma(4, 1 / 4, n)
    else:
        actual = rng.gamma(rng.poisson(np.sqrt(mean)), np.sqrt(mean))
    return plain(actual, predicted).table.assign(region=region)


def any_family(rng: Generator) -> str:
    return str(rng.choice(["poisson", "gamma", "tweedie:1.5"]))


@family(25)
def healthy_declared_family(rng: Generator, n: int) -> Case:
    kind = any_family(rng)
    return planted(amounts(rng, n, kind), objective=kind)


@family(400)
def drift_factor_of_a_family(rng: Generator, n: int) -> Case:
    kind, factor = any_family(rng), np.exp(visible(rng, n / 2, 0.3) * rng.choice([-1, 1]))
    return planted(amounts(rng, n, kind, factor), "drift", objective=kind)


@family(1_000)
def drift_group_of_a_family(rng: Generator, n: int) -> Case:
    kind = any_family(rng)
    table = amounts(rng, n, kind, rng.uniform(2, 3), "west")
    return planted(table, "drift", ["region"], objective=kind)


def exposed(rng: Generator, n: int, factor: float) -> pd.DataFrame:
    """Claims a year, on policies that ran for part of one."""
    rate, years, region = rng.gamma(4, 0.1, n), rng.uniform(0.1, 1, n), rng.choice(REGIONS, n)
    claims = rng.poisson(rate * years * np.where(region == "west", factor, 1))
    return plain(claims / years, rate).table.assign(region=region, sample_weight=years)


@family(400)
def healthy_rates_with_exposure(rng: Generator, n: int) -> Case:
    return planted(exposed(rng, n, 1), objective="poisson")


@family(4_000)
def drift_rates_with_exposure(rng: Generator, n: int) -> Case:
    return planted(exposed(rng, n, rng.uniform(2, 3)), "drift", ["region"], objective="poisson")


def weighed(rng: Generator, n: int, weight_of_flaw: float) -> pd.DataFrame:
    model = with_columns(rng, n)
    inside = model.features["region"] == "west"
    model.features["sample_weight"] = rng.uniform(0.5, 2, n) * np.where(inside, weight_of_flaw, 1)
    return model.drift(visible(rng, n / 10, 0.8), inside).case().table


@family(100)
def healthy_flaw_without_weight(rng: Generator, n: int) -> Case:
    return planted(weighed(rng, n, 0))


@family(400)
def drift_weighted_group(rng: Generator, n: int) -> Case:
    return planted(weighed(rng, n, 1), "drift", ["region"])


def aimed(rng: Generator, n: int, below: float, where: str = "") -> pd.DataFrame:
    """Skewed noise, of which 80% lies below the prediction; but `below` in one region, or all."""
    predicted, region = rng.uniform(40, 80, n), rng.choice(REGIONS, n)
    level = np.where(region == where if where else True, below, 0.8)
    actual = predicted + rng.gamma(3, size=n) - stats.gamma.ppf(level, 3)
    return plain(actual, predicted).table.assign(region=region)


@family(25)
def healthy_quantile(rng: Generator, n: int) -> Case:
    return planted(aimed(rng, n, 0.8), objective="quantile:0.8")


@family(25)
def healthy_median_of_skewed_noise(rng: Generator, n: int) -> Case:
    model = start(rng, n)
    model.noise = rng.exponential(size=n) - np.log(2)
    return planted(model.case().table, objective="median")


@family(400)
def drift_quantile_too_low(rng: Generator, n: int) -> Case:
    return planted(aimed(rng, n, rng.uniform(0.4, 0.6)), "drift", objective="quantile:0.8")


@family(1_000)
def drift_quantile_in_a_group(rng: Generator, n: int) -> Case:
    table = aimed(rng, n, rng.uniform(0.3, 0.5), "west")
    return planted(table, "drift", ["region"], objective="quantile:0.8")


def banded(rng: Generator, n: int, width: float = 1, where: str = "") -> pd.DataFrame:
    """An interval of `width` times the right width, in one region or in all."""
    table, level = with_columns(rng, n, "normal").case().table, int(rng.choice([80, 90]))
    multiple = np.where(table.region == where if where else True, width, 1)
    half = stats.norm.ppf(0.5 + level / 200) * multiple
    bounds = {f"lower_{level}": table.predicted - half, f"upper_{level}": table.predicted + half}
    return table.assign(**bounds)


@family(25)
def healthy_interval(rng: Generator, n: int) -> Case:
    return planted(banded(rng, n))


@family(100)
def healthy_interval_of_counts(rng: Generator, n: int) -> Case:
    table = amounts(rng, n, "poisson")
    lower, upper = stats.poisson.interval(0.8, table.predicted)
    return planted(table.assign(lower_80=lower, upper_80=upper), objective="poisson")


@family(100)
def coverage_too_narrow(rng: Generator, n: int) -> Case:
    return planted(banded(rng, n, np.exp(-visible(rng, n / 1.5, 0.3))), "coverage")


@family(400)
def coverage_too_wide(rng: Generator, n: int) -> Case:
    return planted(banded(rng, n, rng.uniform(1.7, 3)), "coverage")


@family(1_000)
def coverage_in_a_group(rng: Generator, n: int) -> Case:
    return planted(banded(rng, n, rng.uniform(0.3, 0.5), "west"), "coverage", ["region"])


@family(400)
def coverage_on_one_side(rng: Generator, n: int) -> Case:
    table = start(rng, n, noise="normal").case().table
    low, high = stats.norm.ppf([0.1, rng.uniform(0.6, 0.72)])
    bounds = {"pred_q10": table.predicted + low, "pred_q90": table.predicted + high}
    return planted(table.assign(**bounds), "coverage")


def backtest(rng: Generator, n: int, series: int, stride: int = STEPS) -> pd.DataFrame:
    """The best forecasts of autoregressions of very different sizes, with each one's `sd`."""
    windows, memory = max(n // (series * STEPS), 1), rng.uniform(0.5, 0.9)
    cutoff = (stride * np.arange(windows)).repeat(STEPS)
    step = np.tile(np.arange(1, STEPS + 1), windows)
    days, parts = pd.date_range("2000-01-01", periods=cutoff[-1] + STEPS + 1), []
    for number, size in enumerate(rng.lognormal(4, 1.5, series)):
        away = autoregression(rng, len(days), memory)
        values = {
            "actual": 12 + away[cutoff + step],
            "predicted": 12 + away[cutoff] * memory**step,
            "sd": np.sqrt(1 - memory ** (2 * step)),
        }
        times = {"ds": days[cutoff + step], "cutoff": days[cutoff], "horizon": step}
        scaled = {name: size * value for name, value in values.items()}
        parts.append(pd.DataFrame({"unique_id": f"s{number}", **times, **scaled}))
    return pd.concat(parts, ignore_index=True)


def forecast(table: pd.DataFrame, pattern: str = "", *columns: str) -> Case:
    return planted(table.drop(columns="sd"), pattern, columns)


def with_interval(table: pd.DataFrame, sd: pd.Series) -> pd.DataFrame:
    half = stats.norm.ppf(0.9) * sd
    return table.assign(lower_80=table.predicted - half, upper_80=table.predicted + half)


@family(400)
def healthy_overlapping_windows(rng: Generator, n: int) -> Case:
    return forecast(backtest(rng, n, int(rng.choice([1, 8])), stride=1))


@family(400)
def healthy_many_short_series(rng: Generator, n: int) -> Case:
    return forecast(backtest(rng, n, n // (STEPS * int(rng.integers(1, 5)))))


@family(400)
def healthy_interval_by_horizon(rng: Generator, n: int) -> Case:
    table = backtest(rng, n, 8, stride=int(rng.choice([1, STEPS])))
    return forecast(with_interval(table, table.sd))


@family(1_000)
def coverage_by_horizon(rng: Generator, n: int) -> Case:
    """Right for the first period, and ever narrower than it should be."""
    table = backtest(rng, n, 8)
    case = forecast(with_interval(table, table.sd / table.horizon**0.7), "coverage")
    case.optional = {"horizon"}  # it is too narrow overall, too
    return case


@family(400)
def drift_smallest_series(rng: Generator, n: int) -> Case:
    table = backtest(rng, n, 8)
    is_smallest = table.unique_id == table.groupby("unique_id").actual.mean().idxmin()
    table.loc[is_smallest, "predicted"] /= 2
    return forecast(table, "drift", "unique_id")


@family(1_000)
def drift_with_the_horizon(rng: Generator, n: int) -> Case:
    table = backtest(rng, n, 8)
    table["predicted"] *= 1 - rng.uniform(0.02, 0.04) * (table.horizon - 1)
    return forecast(table, "drift", "horizon")


@family(400)
def drift_factor_of_every_series(rng: Generator, n: int) -> Case:
    table = backtest(rng, n, 8)
    return forecast(table.assign(predicted=table.predicted * rng.uniform(0.8, 0.9)), "drift")


def fitted(rng: Generator, n: int, far: int = 0, off: float = 0) -> Case:
    """Least squares on its own rows, of which the first `far` lie far out, and `off` SDs off."""
    design = rng.normal(size=(n, rng.integers(1, 4)))
    design[:far, 0] = np.sqrt(n) * rng.uniform(1, 1.1, far)
    actual = 50 + design @ rng.uniform(2, 4, design.shape[1]) + rng.normal(size=n)
    actual[:far] += off
    basis = np.column_stack([np.ones(n), design])
    table = plain(actual, basis @ np.linalg.lstsq(basis, actual, rcond=None)[0]).table
    table = table.join(pd.DataFrame(design).add_prefix("x"))
    if not off:
        return planted(table)
    return Case(table, {"influence"}, rows=set(range(1, far + 1)), optional={"outliers"})


@family()
def healthy_fit_to_its_own_rows(rng: Generator, n: int) -> Case:
    return fitted(rng, n)


@family(25)
def influence_of_one_row(rng: Generator, n: int) -> Case:
    return fitted(rng, n, 1, rng.uniform(8, 14) * rng.choice([-1, 1]))


@family(25)
def influence_of_rows_that_mask_each_other(rng: Generator, n: int) -> Case:
    return fitted(rng, n, 2 if n < 100 else 3, rng.uniform(14, 20) * rng.choice([-1, 1]))

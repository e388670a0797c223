"""Families of simulated tables, flawed and healthy, whose right verdict is known."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from residlab.teaching.simulate import BENDS, FANS, LAYOUTS, NOISES, Case, Simulation, ranks

Family = Callable[[Generator, int], Case]


class Families(dict[str, tuple[Family, int]]):
    """By name, each with the fewest rows at which it can be seen."""

    def register(self, fewest: int = 0) -> Callable[[Family], Family]:
        def add(make: Family) -> Family:
            self[make.__name__] = make, fewest
            return make

        return add


FAMILIES = Families()
family = FAMILIES.register


def start(rng: Generator, n: int, layout: str = "", noise: str = "") -> Simulation:
    """A sound model with any ordinary layout and, half the time, noise that is not normal."""
    layout = layout or str(rng.choice(["even", "bell", "lopsided"]))
    noise = noise or (str(rng.choice(list(NOISES))) if rng.random() < 0.5 else "normal")
    return Simulation(rng, n, layout, noise)


def with_columns(rng: Generator, n: int, noise: str = "") -> Simulation:
    model = start(rng, n, noise=noise)
    model.features = {
        "order_id": rng.permutation(n) + 1_000,
        "age": rng.integers(18, 95, n),
        "weight": rng.gamma(4, 2, n),
        "region": rng.choice(["north", "south", "east", "west"], n),
        "express": rng.random(n) < 0.35,
        "shop": rng.integers(100, 100 + max(5, min(n // 30, 300)), n),
        "rating": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
    }
    return model


def with_dates(rng: Generator, n: int) -> tuple[Simulation, np.ndarray]:
    model, elapsed = start(rng, n), np.sort(rng.random(n))
    model.features["date"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(elapsed * 400 // 1, "D")
    return model, elapsed


def autoregression(rng: Generator, n: int, correlation: float) -> np.ndarray:
    """Noise with an SD of 1, in which each value has this correlation with the next."""
    echo = correlation ** np.arange(80)
    return np.convolve(rng.normal(size=n + 79), echo / np.sqrt(echo @ echo), "valid")


def finish(model: Simulation) -> Case:
    rng = model.rng
    return model.case(rng.uniform(-20, 100), rng.uniform(6, 50), 10 ** rng.uniform(-4, 6))


def visible(rng: Generator, rows: float, least: float = 0.4) -> float:
    """A size that matters, and is 7 to 12 standard errors on this many rows."""
    return max(least, 7 / np.sqrt(rows)) * rng.uniform(1, 1.7)


def visible_ratio(rng: Generator, rows: int) -> float:
    return max(2.4, np.exp(22 / np.sqrt(rows))) * rng.uniform(1, 1.5)


def shifted(model: Simulation, inside: np.ndarray, *columns: str, least: float = 0.8) -> Case:
    rows = inside.sum() * (1 - inside.mean())
    return finish(model.drift(visible(model.rng, rows / 1.5, least), inside, *columns))


def plain(actual: np.ndarray, predicted: np.ndarray, *patterns: str) -> Case:
    return Case(pd.DataFrame({"actual": actual, "predicted": predicted}), set(patterns))


def _healthy(rng: Generator, n: int, **kind: str) -> Case:
    return finish(start(rng, n, **kind))


def _curve(rng: Generator, n: int, bend: str) -> Case:
    return finish(start(rng, n).curve(visible(rng, n / 1.5), bend))


def _fan(rng: Generator, n: int, shape: str) -> Case:
    return finish(start(rng, n).fan(visible_ratio(rng, n), shape))


FAMILIES |= {f"healthy_{k}_noise": (partial(_healthy, noise=k), 0) for k in NOISES}
FAMILIES |= {f"healthy_{k}_layout": (partial(_healthy, layout=k), 0) for k in list(LAYOUTS)[3:]}
FAMILIES |= {f"curve_{k}": (partial(_curve, bend=k), 100 if k in "swave" else 25) for k in BENDS}
FAMILIES |= {f"fan_{k}": (partial(_fan, shape=k), 100) for k in FANS}


@family()
def healthy_weak_model(rng: Generator, n: int) -> Case:
    return start(rng, n).case(width=0.5)


@family()
def healthy_nearly_exact(rng: Generator, n: int) -> Case:
    return start(rng, n).case(width=1e7, unit=1e-5)


@family()
def healthy_huge_offset(rng: Generator, n: int) -> Case:
    return start(rng, n).case(low=1e11)


@family()
def healthy_constant_prediction(rng: Generator, n: int) -> Case:
    return start(rng, n).case(width=0)


@family()
def healthy_whole_numbers(rng: Generator, n: int) -> Case:
    case = start(rng, n, noise="normal").case(3, 8, rng.uniform(0.5, 2))
    case.table = case.table.round({"actual": 0} | ({"predicted": 0} if rng.random() < 0.5 else {}))
    return case


@family(100)
def healthy_very_long_tail(rng: Generator, n: int) -> Case:
    model = start(rng, n)
    model.noise = rng.standard_t(3, n) if rng.random() < 0.5 else rng.lognormal(size=n) - np.e**0.5
    return finish(model)


@family()
def healthy_many_columns(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    model.features |= {f"x{i}": rng.normal(size=n) for i in range(25)}
    return finish(model)


@family(100)
def healthy_weighted(rng: Generator, n: int) -> Case:
    """By exposures, under which light rows are noisier, or by importances."""
    model, weight = with_columns(rng, n), rng.lognormal(size=n)
    model.features["sample_weight"] = weight
    model.spread = weight ** -rng.choice([0, 0.5])
    return finish(model)


@family(25)
def healthy_steady_in_time(rng: Generator, n: int) -> Case:
    return finish(with_dates(rng, n)[0])


@family(100)
def healthy_correlated_in_time(rng: Generator, n: int) -> Case:
    model, _ = with_dates(rng, n)
    model.noise = autoregression(rng, n, rng.uniform(0.5, 0.9))
    model.x = (np.sin(np.arange(n) / n * rng.uniform(3, 40)) + 1 + rng.random(n)) / 3
    return finish(model)


@family(20_000)
def healthy_slight_effects(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n).curve(0.07).fan(1.2).tilt(0.05, "age")
    model.drift(0.15, model.features["region"] == "west").drift(0.05, np.ones(n))
    return Case(finish(model).table)


@family()
def healthy_sorted_by_actual(rng: Generator, n: int) -> Case:
    table = start(rng, n).case(width=4).table.sort_values("actual", ignore_index=True)
    return Case(table.assign(n=np.arange(n)))


@family(25)
def healthy_computed_columns(rng: Generator, n: int) -> Case:
    table = start(rng, n, noise="skewed").case(width=8).table
    miss, area = table.actual - table.predicted, rng.uniform(50, 60, n)
    return Case(
        table.assign(
            a=(100 * miss / table.actual).round(2),
            b=np.log(table.actual),
            c=np.where(miss > 0, "low", "high"),
            d=pd.qcut(table.actual, 3, labels=["small", "medium", "large"], duplicates="drop"),
            area=area,
            per_area=table.actual / area,
        )
    )


@family(100)
def curve_in_a_column(rng: Generator, n: int) -> Case:
    bend = str(rng.choice(["u", "rising", "levelling"]))
    return finish(with_columns(rng, n).curve(visible(rng, n / 1.5), bend, "weight"))


@family()
def curve_nearly_noiseless(rng: Generator, n: int) -> Case:
    return start(rng, n, "even").curve(10 ** rng.uniform(1, 3)).case(width=1e5)


@family(100)
def curve_long_tail_layout(rng: Generator, n: int) -> Case:
    return finish(start(rng, n, "long_tail").curve(visible(rng, n / 2), "levelling"))


@family(100)
def curve_from_a_fitted_line(rng: Generator, n: int) -> Case:
    speed = rng.uniform(1, 3, n)
    actual = 5 * speed**2 + rng.normal(size=n)
    case = plain(actual, np.polyval(np.polyfit(speed, actual, 1), speed), "curve")
    return Case(case.table.assign(speed=speed), {"curve"}, {"speed"})


@family(400)
def fan_of_counts(rng: Generator, n: int) -> Case:
    rate = np.exp(rng.uniform(-2, 3, n))
    return plain(rng.poisson(rate), rate, "fan")


@family(100)
def fan_of_amounts(rng: Generator, n: int) -> Case:
    amount, shape = rng.lognormal(5, 1, n), rng.uniform(2, 30)
    return plain(amount * rng.gamma(shape, 1 / shape, n), amount, "fan")


@family(400)
def fan_of_shares(rng: Generator, n: int) -> Case:
    share = rng.beta(0.7, 0.7, n).clip(0.01, 0.99)
    return plain(rng.binomial(40, share) / 40, share, "fan")


@family(1_000)
def fan_of_rare_claims(rng: Generator, n: int) -> Case:
    risk = rng.uniform(0.02, 0.3, n)
    return plain((rng.random(n) < risk) * rng.gamma(2, 500, n), 1_000 * risk, "fan")


def uneven(model: Simulation, spread: np.ndarray, column: str) -> Case:
    model.spread = spread
    return Case(finish(model).table, {"fan"}, {column})


@family(400)
def fan_in_a_group(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    inside = model.features["region"] == "east"
    return uneven(model, visible_ratio(rng, n) ** inside, "region")


@family(400)
def fan_along_a_column(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    return uneven(model, visible_ratio(rng, n // 2) ** ranks(model.features["weight"]), "weight")


@family(400)
def fan_in_a_period(rng: Generator, n: int) -> Case:
    model, elapsed = with_dates(rng, n)
    inside = np.abs(elapsed * 400 // 1 - rng.uniform(60, 340)) < 60
    return uneven(model, visible_ratio(rng, n) ** inside, "date")


@family()
def drift_offset(rng: Generator, n: int) -> Case:
    return finish(start(rng, n).drift(visible(rng, n), np.ones(n)))


@family()
def drift_tilt(rng: Generator, n: int) -> Case:
    return finish(start(rng, n, str(rng.choice(list(LAYOUTS)))).tilt(visible(rng, n / 1.5)))


@family(25)
def drift_factor(rng: Generator, n: int) -> Case:
    model = start(rng, n)
    return model.drift(visible(rng, n), (model.x + 0.25) / 0.7).case(10, 40)


@family(100)
def drift_tilt_in_a_column(rng: Generator, n: int) -> Case:
    return finish(with_columns(rng, n).tilt(visible(rng, n), "age"))


@family(100)
def drift_range_of_predictions(rng: Generator, n: int) -> Case:
    model, first = start(rng, n), rng.choice([0, 0.3, 0.5, 0.8])
    return shifted(model, np.abs(ranks(model.x) - first - 0.1) <= 0.1, least=1)


@family(100)
def drift_step_in_a_column(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    return shifted(model, model.features["age"] > rng.integers(35, 82), "age")


@family(100)
def drift_group(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    return shifted(model, model.features["region"] == "west", "region")


@family(400)
def drift_numbered_group(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    return shifted(model, model.features["shop"] == 103, "shop", least=1.5)


@family(400)
def drift_small_group_far_off(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    model.features["region"][:12] = "isles"
    return shifted(model, model.features["region"] == "isles", "region", least=12)


@family(400)
def drift_every_group(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    return finish(model.drift(0.8, rng.normal(size=400)[model.features["shop"]], "shop"))


@family(100)
def drift_missing_value(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    return shifted(model, np.isnan(model.features["rating"]), "rating")


@family(1_000)
def drift_where_columns_meet(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n)
    columns = model.features
    if rng.random() < 0.5:
        return shifted(
            model, columns["express"] & (columns["age"] > 66), "express", "age", least=1.5
        )
    inside = columns["express"] & (columns["region"] == "south")
    return shifted(model, inside, "express", "region", least=1.5)


@family(100)
def drift_since_a_date(rng: Generator, n: int) -> Case:
    model, elapsed = with_dates(rng, n)
    return shifted(model, elapsed * 400 // 1 > rng.integers(150, 330), "date")


@family(400)
def drift_month(rng: Generator, n: int) -> Case:
    model = start(rng, n)
    dates = pd.Timestamp("2022-01-01") + pd.to_timedelta(np.sort(rng.integers(1_461, size=n)), "D")
    model.features["date"] = dates
    return shifted(model, dates.month == rng.integers(1, 13), "date", least=1)


@family(100)
def drift_gradual(rng: Generator, n: int) -> Case:
    model, elapsed = with_dates(rng, n)
    course = [elapsed, elapsed**3, np.sin(2 * np.pi * elapsed)][rng.integers(3)]
    return finish(model.drift(visible(rng, n / 1.5), course / course.std(), "date"))


@family()
def outliers_few(rng: Generator, n: int) -> Case:
    return finish(start(rng, n, noise="normal").outliers(1 + min(n // 30, rng.integers(4)), 9))


@family(100)
def outliers_beyond_a_long_tail(rng: Generator, n: int) -> Case:
    noise = str(rng.choice(["skewed", "laplace", "exponential"]))
    return finish(start(rng, n, noise=noise).outliers(3, 20))


@family(400)
def outliers_many(rng: Generator, n: int) -> Case:
    return finish(start(rng, n, noise="normal").outliers(n // 25, 8))


@family(400)
def outliers_of_every_size(rng: Generator, n: int) -> Case:
    model = start(rng, n, noise="normal").outliers(min(n // 50, 200), 1)
    at = np.array(sorted(model.wild)) - 1
    model.noise[at] *= 10 ** rng.uniform(0.6, 2, len(at))
    return finish(model)


def _spoilt(rng: Generator, n: int, side: str) -> Case:
    at = rng.choice(n, max(1, rng.integers(n // 50 + 1)), replace=False)
    case = start(rng, n).mark_wild(at).case(100, 40)
    values = case.table[side].to_numpy().copy()
    values[at] = [-9999, 0, values[at] * 10, values[at] * 1_000][rng.integers(4)]
    case.table[side] = values
    return case


FAMILIES |= {f"outliers_spoilt_{k}": (partial(_spoilt, side=k), 0) for k in ("actual", "predicted")}


@family(400)
def mixed_curve_and_fan(rng: Generator, n: int) -> Case:
    return finish(start(rng, n).curve(visible(rng, n / 2)).fan(visible_ratio(rng, n)))


@family(400)
def mixed_tilt_and_outliers(rng: Generator, n: int) -> Case:
    return finish(start(rng, n, noise="normal").tilt(visible(rng, n)).outliers(4, 10))


@family(400)
def mixed_curve_and_wild_prediction(rng: Generator, n: int) -> Case:
    case = start(rng, n).curve(visible(rng, n)).mark_wild([4]).case()
    case.table.loc[4, "predicted"] *= rng.uniform(4, 50)
    return case


@family(400)
def mixed_fan_and_group(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n).fan(visible_ratio(rng, n))
    return shifted(model, model.features["express"], "express")


@family(4_000)
def mixed_counts_and_group(rng: Generator, n: int) -> Case:
    """Twice the predicted events, which is a small shift beside the noise of one row."""
    rate, region = rng.gamma(3, 0.05, n), rng.choice(["north", "south", "east", "west"], n)
    case = plain(rng.poisson(rate * np.where(region == "west", 2, 1)), rate)
    return Case(case.table.assign(region=region), {"drift", "fan"}, {"region"})


@family(1_000)
def mixed_two_columns_apart(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n).curve(visible(rng, n), "u", "weight")
    return shifted(model, model.features["region"] == "north", "region")


@family(1_000)
def mixed_everything(rng: Generator, n: int) -> Case:
    model = with_columns(rng, n, "normal").curve(0.7).fan(3).outliers(5, 12)
    return shifted(model, model.features["region"] == "east", "region")

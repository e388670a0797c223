"""Writes the sample files: `python -m residlab.samples.generate FOLDER`.

The data are simulated. The predictions are not: each comes from a fit that never saw the row it
predicts, but for `leverage` and the training rows of `claims`. A `-fixed` twin holds the same rows
after one change to the model or, for the outliers, to the mistyped cells.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

# Unlike the newer generators, this one's stream is the same in every version of numpy.
from numpy.random import RandomState
from numpy.typing import ArrayLike

from residlab.table import Floats, Ints

FOLDS = 5
NEWTON_STEPS = 12  # a Poisson fit has converged in half as many
HISTORY, HORIZON = 140, 7  # days that a forecast learns from, and looks ahead
Z_80 = 1.2816  # the normal's SDs either side that hold 80%
Files = dict[str, pd.DataFrame]


def with_intercept(*terms: ArrayLike) -> Floats:
    design = np.column_stack(terms).astype(float)
    return np.column_stack([np.ones(len(design)), design])


def least_squares(design: Floats, target: Floats) -> Floats:
    return np.linalg.lstsq(design, target, rcond=None)[0]


def poisson_coefficients(design: Floats, counts: Floats, exposure: Floats) -> Floats:
    """Of the logarithm of the rate."""
    coefficients = np.zeros(design.shape[1])
    for _ in range(NEWTON_STEPS):
        mean = exposure * np.exp(design @ coefficients)
        coefficients += np.linalg.solve(design.T * mean @ design, design.T @ (counts - mean))
    return coefficients


def cross_validated(target: Floats, *terms: ArrayLike) -> Floats:
    """Each row's prediction from a linear model fitted on the other folds."""
    design = with_intercept(*terms)
    predicted = np.empty(len(target))
    for fold in range(FOLDS):
        held_out = np.arange(len(target)) % FOLDS == fold
        predicted[held_out] = design[held_out] @ least_squares(design[~held_out], target[~held_out])
    return predicted


def scored(
    features: pd.DataFrame, unit: str, actual: Floats, predicted: Floats, decimals: int
) -> pd.DataFrame:
    columns = {f"actual_{unit}": actual, f"predicted_{unit}": predicted}
    return features.assign(
        **{
            name: values.round(decimals) if decimals else values.round().astype(int)
            for name, values in columns.items()
        }
    )


def labels(prefix: str, rows: int) -> list[str]:
    return [f"{prefix}{number:04d}" for number in range(1, rows + 1)]


def orders(random: RandomState, rows: int, rainy_share: float) -> tuple[pd.DataFrame, Floats]:
    zone = random.choice(["A", "B", "C", "D"], rows, p=[0.3, 0.27, 0.25, 0.18])
    weather = np.where(random.random_sample(rows) < rainy_share, "rain", "dry")
    distance = (0.4 + 11 * random.beta(1.7, 2.8, rows)).round(1)
    items = 1 + random.poisson(2.2, rows)
    usual = 9 + 3.1 * distance + 0.9 * items
    flooded = (zone == "C") & (weather == "rain")
    minutes = usual * (1 + random.normal(0, 0.11, rows)) + 8 * flooded
    features = pd.DataFrame(
        {"zone": zone, "weather": weather, "distance_km": distance, "items": items}
    )
    return features, minutes.round(1)


def delivery() -> Files:
    """Fitted in a dry summer and used in autumn, when rain floods the underpass to zone C."""
    random = RandomState(11)
    summer, summer_minutes = orders(random, 4000, rainy_share=0.01)
    autumn, minutes = orders(random, 2400, rainy_share=0.3)
    summer_design, design = (
        with_intercept(season["distance_km"], season["items"]) for season in (summer, autumn)
    )
    predicted = design @ least_squares(summer_design, summer_minutes)
    days = np.datetime64("2025-09-01") + np.sort(random.randint(0, 91, len(autumn))).astype("m8[D]")
    autumn.insert(0, "date", days.astype(str))
    autumn.insert(0, "order_id", labels("D", len(autumn)))
    return {"delivery": scored(autumn, "minutes", minutes, predicted, 1)}


def heights() -> Files:
    """Adult height from the parents' heights: plenty of error, none of it explicable."""
    random, rows = RandomState(12), 400
    mother = random.normal(164, 6.3, rows).round()
    father = random.normal(178, 6.8, rows).round()
    sex = random.choice(["female", "male"], rows)
    male = sex == "male"
    height = 165 + 0.38 * (mother - 164) + 0.4 * (father - 178) + 13 * male
    height = (height + random.normal(0, 5.2, rows)).round(1)
    people = pd.DataFrame(
        {
            "person_id": labels("P", rows),
            "sex": sex,
            "mother_cm": mother.astype(int),
            "father_cm": father.astype(int),
        }
    )
    return {
        "healthy": scored(people, "cm", height, cross_validated(height, mother, father, male), 1)
    }


def braking() -> Files:
    """Stopping distance rises with the square of speed. The twin adds that term."""
    random, rows = RandomState(13), 300
    speed = random.uniform(40, 130, rows).round(1)
    metres = (0.2 * speed + speed**2 / 165 + random.normal(0, 2.4, rows)).round(1)
    runs = pd.DataFrame({"run_id": labels("R", rows), "speed_kmh": speed})
    straight, bent = cross_validated(metres, speed), cross_validated(metres, speed, speed**2)
    return {
        "curve": scored(runs, "metres", metres, straight, 1),
        "curve-fixed": scored(runs, "metres", metres, bent, 1),
    }


def used_cars() -> Files:
    """Prices scatter by a percentage, not by an amount. The twin models their logarithm."""
    random, rows = RandomState(14), 400
    age = random.uniform(0.5, 12, rows).round(1)
    price = (32_000 * np.exp(-0.15 * age + random.normal(0, 0.11, rows))).round(-1)
    cars = pd.DataFrame({"car_id": labels("C", rows), "age_years": age})
    cubic, log_price = (age, age**2, age**3), np.log(price)
    return {
        "fan": scored(cars, "euros", price, cross_validated(price, *cubic), 0),
        "fan-fixed": scored(cars, "log_euros", log_price, cross_validated(log_price, *cubic), 3),
    }


def wheat() -> Files:
    """Sandy fields yield less, and the model is not told the soil. The twin is."""
    random, rows = RandomState(15), 400
    soil = random.choice(["clay", "loam", "sand", "silt"], rows, p=[0.27, 0.33, 0.2, 0.2])
    nitrogen = random.randint(80, 221, rows)
    rain = random.normal(420, 60, rows).round().astype(int)
    tonnes = 1.9 + 0.019 * nitrogen + 0.007 * rain - 1.3 * (soil == "sand")
    tonnes = (tonnes + random.normal(0, 0.42, rows)).round(2)
    fields = pd.DataFrame(
        {"field_id": labels("F", rows), "soil": soil, "nitrogen_kg_ha": nitrogen, "rain_mm": rain}
    )
    soils = [soil == kind for kind in ("loam", "sand", "silt")]
    blind = cross_validated(tonnes, nitrogen, rain)
    told = cross_validated(tonnes, nitrogen, rain, *soils)
    return {
        "drift": scored(fields, "tonnes_ha", tonnes, blind, 2),
        "drift-fixed": scored(fields, "tonnes_ha", tonnes, told, 2),
    }


def lambs() -> Files:
    """Three weights were typed with the decimal point a place too early. The twin mends them."""
    random, rows = RandomState(16), 400
    age = random.randint(60, 121, rows)
    birth = random.normal(4.4, 0.7, rows).round(1)
    weight = (1.5 + 0.22 * age + 1.6 * birth + random.normal(0, 2.1, rows)).round(1)
    typed = weight.copy()
    typed[random.choice(rows, 3, replace=False)] /= 10
    flock = pd.DataFrame({"lamb_id": labels("L", rows), "age_days": age, "birth_kg": birth})
    return {
        "outliers": scored(flock, "kg", typed, cross_validated(typed, age, birth), 2),
        "outliers-fixed": scored(flock, "kg", weight, cross_validated(weight, age, birth), 2),
    }


def houses() -> Files:
    """A line through its own rows, which one vast and derelict farmhouse pulls flat."""
    random, rows = RandomState(17), 25
    area = random.uniform(55, 165, rows).round()
    price = (40 + 2.6 * area + random.normal(0, 24, rows)).round()
    area[17], price[17] = 380, 450
    design = with_intercept(area)
    sales = pd.DataFrame({"house_id": labels("H", rows), "area_m2": area.astype(int)})
    return {"leverage": scored(sales, "price", price, design @ least_squares(design, price), 2)}


def van_insurance() -> Files:
    """Couriers claim far more often, and a Poisson model is not told what a van is used for."""
    random, rows = RandomState(18), 6000
    age = random.randint(21, 71, rows)
    area = random.choice(["city", "town", "country"], rows, p=[0.3, 0.4, 0.3])
    use = random.choice(["private", "trade", "farm", "courier"], rows, p=[0.33, 0.37, 0.15, 0.15])
    years = np.minimum(random.uniform(0.2, 1.6, rows), 1).round(2)
    design = with_intercept(age - 45, area == "city", area == "town")
    rate = np.exp(design @ [-1.6, -0.02, 0.6, 0.25]) * np.where(use == "courier", 2.45, 1)
    claims = random.poisson(rate * years).astype(float)
    train = random.random_sample(rows) < 0.5
    predicted = np.exp(design @ poisson_coefficients(design[train], claims[train], years[train]))
    policies = pd.DataFrame(
        {
            "driver_age": age,
            "area": area,
            "use": use,
            "split": np.where(train, "train", "test"),
            "sample_weight": years,
        }
    )
    return {"claims": scored(policies, "claims_per_year", claims / years, predicted, 3)}


def autoregression(sales: Floats, cutoff: int) -> tuple[Floats, float]:
    """The days after the cutoff, each from its weekday and the day before; and the one-day SD."""

    def design(days: Ints, day_before: ArrayLike) -> Floats:
        return with_intercept(day_before, *(days % 7 == weekday for weekday in range(6)))

    days = np.arange(cutoff - HISTORY, cutoff) + 1
    seen = design(days, sales[days - 1])
    coefficients = least_squares(seen, sales[days])
    path = [sales[cutoff]]
    for day in cutoff + 1 + np.arange(HORIZON):
        path.append((design(np.array([day]), path[-1:]) @ coefficients).item())
    return np.array(path[1:]), float(np.std(sales[days] - seen @ coefficients, ddof=seen.shape[1]))


def shops() -> Files:
    """Daily sales, whose 80% interval is as narrow a week ahead as it is for tomorrow."""
    random, days = RandomState(19), 420
    dates = (np.datetime64("2024-11-04") + np.arange(days).astype("m8[D]")).astype(str)
    week = np.resize([0.9, 0.85, 0.9, 1.0, 1.15, 1.3, 0.9], days)
    usual = {"airport": 900, "centre": 1400, "harbour": 350, "mall": 700, "station": 500}
    windows = []
    for shop, size in usual.items():
        swell = np.zeros(days)
        for day in range(1, days):
            swell[day] = 0.8 * swell[day - 1] + random.normal(0, 0.05)
        sales = (size * (week + swell)).round()
        # Eight days apart, so that a horizon does not always fall on one weekday.
        for cutoff in range(HISTORY, days - HORIZON, HORIZON + 1):
            forecast, sd = autoregression(sales, cutoff)
            ahead = slice(cutoff + 1, cutoff + 1 + HORIZON)
            window = {
                "unique_id": shop,
                "ds": dates[ahead],
                "cutoff": dates[cutoff],
                "y": sales[ahead].astype(int),
                "AR": forecast,
                "AR-lo-80": forecast - Z_80 * sd,
                "AR-hi-80": forecast + Z_80 * sd,
            }
            windows.append(pd.DataFrame(window).round(1))
    return {"backtest": pd.concat(windows)}


def mysteries() -> Files:
    """For lineups: the lesson shows neither. The second has a fan, and the first nothing."""
    random, rows = RandomState(20), 160
    hours = random.uniform(2, 30, rows).round(1)
    marks = (38 + 1.2 * hours + random.normal(0, 7, rows)).round(1)
    students = pd.DataFrame({"student_id": labels("S", rows), "study_hours": hours})
    area = random.randint(25, 190, rows)
    energy = ((100 + 26 * area) * random.uniform(0.75, 1.25, rows)).round()
    homes = pd.DataFrame({"home_id": labels("H", rows), "area_m2": area})
    return {
        "mystery-a": scored(students, "mark", marks, cross_validated(marks, hours), 1),
        "mystery-b": scored(homes, "kwh", energy, cross_validated(energy, area), 0),
    }


def write_samples(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    patterns = (heights, braking, used_cars, wheat, lambs, houses)
    for story in (delivery, *patterns, van_insurance, shops, mysteries):
        for name, frame in story().items():
            frame.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write residlab's sample files.")
    parser.add_argument("folder", type=Path)
    write_samples(parser.parse_args().folder)

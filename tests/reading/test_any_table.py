"""Whatever the names and the cells, reading gives a sound table or a refusal."""

import numpy as np
import pandas as pd
import pytest

from residlab.errors import InputError
from residlab.rendering.phrases.notes import note
from tests.tables import read_table

NAMES = """y actual predicted pred_a xgb Naive yhat yhat_lower yhat_upper lower upper pred_q10
pred_q50 pred_q90 Naive-lo-90 Naive-hi-90 mean 0.1 0.9 .mean .id .model model unique_id item_id ds
timestamp date year cutoff horizon h split is_test fold sample_weight id user_id residual price
price_pred target x -"""
OPTIONS = "id show by ignore split series time cutoff horizon sample_weight predicted"


def random_table(rng):
    rows = int(rng.choice([1, 2, 12, 40]))
    level, steps = rng.normal(50, 10, rows), np.arange(rows)
    makers = [
        *[lambda: level + rng.normal(size=rows)] * 3,
        lambda: steps,
        lambda: steps % 4 + 1,
        lambda: steps // 4,
        lambda: np.zeros(rows),
        lambda: rng.choice([True, False], rows),
        lambda: rng.choice(["train", "test"], rows),
        lambda: (
            np.datetime64("2024-01-01")
            + (rng.permutation(rows) // rng.integers(1, 4)).astype("m8[D]")
        ),
    ]
    names = ["y", "predicted", *rng.choice(NAMES.split(), rng.integers(8))][
        rng.choice([0, 0, 1, 2]) :
    ]
    columns = {n: pd.Series(makers[rng.integers(len(makers))]()) for n in names}
    columns |= {name: pd.Series(makers[0]()) for name in ("y", "predicted") if name in names}
    gaps = [0, 0, 0, 0, 0, 0.2, 1]
    return pd.DataFrame(
        {n: c.mask(rng.random(rows) < rng.choice(gaps)) for n, c in columns.items()}
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_table_is_sound_or_refused(seed, save):
    rng, read = np.random.default_rng(seed), 0
    for _ in range(30):
        data = random_table(rng)
        if data.empty:
            continue
        if rng.random() < 0.3:
            data = pd.concat([data.assign(model=name) for name in "ab"], ignore_index=True)
        options = {
            o: str(rng.choice(data.columns)) for o in rng.choice(OPTIONS.split(), rng.integers(3))
        }
        if rng.random() < 0.2:
            options["actuals"], data = data, data.drop(columns="y", errors="ignore")
        try:
            table = read_table(data if rng.random() < 0.5 else save(data.to_csv()), **options)
        except InputError:
            continue
        read += 1
        roles = [column for column in vars(table.roles).values() if column]
        assert {len(c.values) for c in (*table.features, *roles, *table.shown)} <= {len(table)}
        assert set(table.by) <= {*table.features, *roles}
        searched = table.roles.time, table.roles.series, table.roles.horizon
        assert set(filter(None, searched)) <= set(table.features)
        assert not table.roles.horizon or table.roles.horizon.values.min() >= 1
        assert all(len(table.predictions(model)) for model in table.models)
        assert all(map(note, table.notes))
    assert read

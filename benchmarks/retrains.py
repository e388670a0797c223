"""Models fitted to public data again and again, with only the seed changed."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import train_test_split

from benchmarks.changes import Pair
from benchmarks.fitted import DATA, load

LEARNERS = {
    "boosted": HistGradientBoostingRegressor(max_features=0.7, early_stopping=True),
    "forest": RandomForestRegressor(60, min_samples_leaf=3, max_features=0.5),
}


def retrains(seed: int, fits: int, only: str = "") -> Iterator[tuple[str, Pair]]:
    """Every pair of the fits of one learner to one data set, however far apart they came out."""
    for name in DATA:
        learners = [learner for learner in LEARNERS if only in f"{name}, {learner}"]
        if not learners:
            continue
        x, y = load(name)
        encoded = pd.get_dummies(x, dtype=float)
        train, test = train_test_split(x.index, test_size=0.4, random_state=seed)
        rows = x.loc[test].assign(actual=y).reset_index(drop=True)
        for learner in learners:
            tables = []
            for state in range(seed * fits, (seed + 1) * fits):
                model = LEARNERS[learner].set_params(random_state=state)
                model.fit(encoded.loc[train], y[train])
                tables.append(rows.assign(predicted=model.predict(encoded.loc[test])))
            yield from ((f"{name}, {learner}", pair) for pair in combinations(tables, 2))

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from residlab.samples.generate import FOLDS, write_samples
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import residlab
from residlab.cli import main
from residlab.errors import InputError
from residlab.teaching.samples import SAMPLES, copy_samples, load_sample, sample_path

PATTERNS = {
    **{name: [name] for name in ("curve", "fan", "drift", "outliers")},
    "delivery": ["drift", "fan"],
    "leverage": ["outliers"],
    "claims": ["drift"],
    "mystery-b": ["fan"],
    "backtest": ["coverage"],
}


def expected_patterns(name):
    return PATTERNS.get(name, [])


def findings(source, **options):
    return residlab.diagnose(source, **options).findings


def test_the_generator_writes_exactly_the_shipped_files(tmp_path):
    write_samples(tmp_path)
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}
    shipped = sample_path("healthy").parent.glob("*.csv")
    assert written == {path.name: path.read_text() for path in shipped}
    assert set(written) == {f"{name}.csv" for name in SAMPLES}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_report_names_just_its_pattern(name):
    for source in (sample_path(name), load_sample(name)):
        found = findings(source, objective="poisson" if name == "claims" else None)
        leading = found.drop_duplicates("pattern")
        assert list(leading["pattern"]) == expected_patterns(name)
        assert set(leading["confidence"]) <= {"clear"}


# A fit to its own rows and a back-test's windows are not the same thing with rows taken out.
@pytest.mark.parametrize("name", [name for name in SAMPLES if name not in ("leverage", "backtest")])
def test_the_verdict_does_not_hang_on_a_few_rows(name):
    frame = load_sample(name)
    for fifth in range(5):
        found = findings(frame[frame.index % 5 != fifth].reset_index(drop=True))
        assert list(found["pattern"][found["confidence"] == "clear"]) == expected_patterns(name)


def test_the_findings_are_where_the_stories_put_them():
    delivery, drift, outliers = (
        findings(sample_path(name)).iloc[0] for name in ("delivery", "drift", "outliers")
    )
    assert (set(delivery["columns"]), set(delivery["levels"])) == (
        {"zone", "weather"},
        {"C", "rain"},
    )
    assert (list(drift["columns"]), list(drift["levels"])) == (["soil"], ["sand"])
    corrected = load_sample("outliers")["actual_kg"] != load_sample("outliers-fixed")["actual_kg"]
    assert sorted(outliers["rows"]) == list(np.flatnonzero(corrected) + 1)
    assert "slipped decimal" in outliers["detail"]


def test_the_claims_are_a_poisson_fit_that_is_off_by_half_for_couriers():
    policies = load_sample("claims")
    terms, train = pd.get_dummies(policies[["driver_age", "area"]]), policies["split"] == "train"
    fit = PoissonRegressor(alpha=1e-9, solver="newton-cholesky", tol=1e-9).fit(
        terms[train], policies["actual_claims_per_year"][train], policies["sample_weight"][train]
    )
    np.testing.assert_allclose(policies["predicted_claims_per_year"], fit.predict(terms), atol=1e-3)
    (model,) = residlab.diagnose(policies).to_dict()["models"]
    drift = model["findings"][0]
    assert (drift["levels"], drift["factor"]) == (["courier"], pytest.approx(2, abs=0.1))
    assert {split["label"] for split in model["splits"]} == {"train", "test"}


def test_the_back_tests_interval_holds_for_tomorrow_and_not_for_next_week():
    days = load_sample("backtest")
    ahead = (pd.to_datetime(days["ds"]) - pd.to_datetime(days["cutoff"])).dt.days
    held = days["y"].between(days["AR-lo-80"], days["AR-hi-80"]).groupby(ahead).mean()
    assert held[1] == pytest.approx(0.8, abs=0.06)  # two standard errors
    assert held[7] < 0.6
    (model,) = residlab.diagnose(days).to_dict()["models"]
    assert [each["horizon"] for each in model["forecast"]["horizons"]] == list(held.index)


def test_the_huge_house_steers_the_fit():
    sales = load_sample("leverage")
    (model,) = residlab.diagnose(sales).to_dict()["models"]
    assert model["influence"]["rows"] == [sales["area_m2"].argmax() + 1]


def add_square(stops):
    return stops["actual_metres"], [stops["speed_kmh"], stops["speed_kmh"] ** 2]


def take_log(cars):
    return np.log(cars["actual_euros"]), [cars["age_years"] ** power for power in (1, 2, 3)]


def add_soil(fields):
    soils = [fields["soil"] == soil for soil in ("clay", "loam", "sand")]
    return fields["actual_tonnes_ha"], [fields["nitrogen_kg_ha"], fields["rain_mm"], *soils]


def correct_typos(lambs):
    weight = lambs["actual_kg"].copy()
    weight.iloc[np.array(findings(lambs)["rows"][0]) - 1] *= 10
    return weight, [lambs["age_days"], lambs["birth_kg"]]


@pytest.mark.parametrize(
    ("name", "advice", "follow"),
    [
        ("curve", "square", add_square),
        ("fan", "log of actual_euros", take_log),
        ("drift", "Give the model soil", add_soil),
        ("outliers", "correct it", correct_typos),
    ],
)
def test_following_the_advice_gives_the_fixed_twin(name, advice, follow):
    frame, twin = load_sample(name), load_sample(f"{name}-fixed")
    assert advice in findings(frame)["advice"][0]
    target, terms = follow(frame)
    folds = PredefinedSplit(frame.index % FOLDS)
    refitted = cross_val_predict(LinearRegression(), np.column_stack(terms), target, cv=folds)
    np.testing.assert_allclose(twin.iloc[:, -2:], np.column_stack([target, refitted]), rtol=0.003)


@pytest.mark.parametrize("name", ["fann", "../curve", ""])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(InputError, match="Choose from: delivery, healthy"):
        load_sample(name)


def test_copying_makes_the_folder_and_can_be_repeated(tmp_path):
    for _ in range(2):
        copies = copy_samples(tmp_path / "class" / "data")
    assert [path.read_bytes() for path in copies] == [sample_path(n).read_bytes() for n in SAMPLES]


def test_copying_never_replaces_a_changed_file(tmp_path):
    (tmp_path / "fan.csv").write_text("my work")
    with pytest.raises(InputError, match="nothing was copied"):
        copy_samples(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my work"]


def test_copying_onto_a_file_is_a_clear_error(tmp_path):
    (tmp_path / "data").write_text("")
    with pytest.raises(InputError, match="Choose another folder"):
        copy_samples(tmp_path / "data")


def test_the_guides_commands_run(tmp_path, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for line in guide.split("```sh\n")[1].split("```")[0].splitlines():
        assert main(line.split()[1:]) == 0
    pages = {"residlab-lesson.html", "lineup-1.html", "lineup-2.html", "exercise.html"}
    assert {path.name for path in tmp_path.iterdir()} == {"class-data", *pages}

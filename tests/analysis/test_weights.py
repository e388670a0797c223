import numpy as np
import pandas as pd
import pytest

from tests.analysis.results import frame_of, read


def weighted(rng, rows, kind):
    """A sound model. Under exposures the light rows are noisier, and under importances not."""
    predicted, weight = rng.uniform(40, 80, rows), rng.lognormal(0, 1.3, rows)
    sd = weight**-0.5 if kind == "exposure" else 1
    columns = {"zone": rng.choice(list("ABCDEF"), rows), "age": rng.integers(18, 80, rows)}
    return frame_of(rng.normal(predicted, sd), predicted, sample_weight=weight, **columns)


@pytest.mark.parametrize("objective", ["mean", "poisson", "quantile:0.7"])
def test_whole_numbers_give_the_scores_of_repeated_rows(rng, objective):
    frame = weighted(rng, 300, "importance").assign(sample_weight=rng.integers(0, 5, 300))
    frame = frame.assign(lower_80=frame.predicted - 1, upper_80=frame.predicted + 1.5)
    repeated = frame.loc[frame.index.repeat(frame.sample_weight)].drop(columns="sample_weight")
    one, other = (read(each, by="zone", objective=objective) for each in (frame, repeated))
    assert one.metrics.values == pytest.approx(other.metrics.values)
    for name in ("mae", "rmse", "bias", "ratio"):
        ours, theirs = (getattr(each.slices[0], name).value for each in (one, other))
        assert ours == pytest.approx(theirs)
    for name in ("coverage", "width", "score"):
        assert getattr(one.bands[0], name) == pytest.approx(getattr(other.bands[0], name))


@pytest.mark.parametrize("kind", ["exposure", "importance"])
@pytest.mark.parametrize("rows", [200, 3_000])
def test_sound_models_raise_no_alarm(rng, kind, rows):
    results = [read(weighted(rng, rows, kind)) for _ in range(25)]
    assert sum(bool(each.findings) for each in results) <= 2
    assert sum(each.headroom.is_noteworthy for each in results) <= 2
    assert (
        np.mean(
            [
                e.metrics.intervals["bias"].low < 0 < e.metrics.intervals["bias"].high
                for e in results
            ]
        )
        > 0.85
    )


def test_claim_frequencies_with_their_exposure_raise_no_alarm(rng):
    def table():
        rate, years = rng.gamma(4, 0.04, 6_000), rng.beta(1, 0.6, 6_000).clip(0.003)
        zone = rng.choice(list("ABCDEF"), 6_000)
        return frame_of(rng.poisson(rate * years) / years, rate, sample_weight=years, zone=zone)

    assert sum(bool(read(table(), objective="poisson").findings) for _ in range(12)) <= 1


@pytest.mark.parametrize("kind", ["exposure", "importance"])
def test_a_groups_shift_and_gain_are_weighted(rng, kind):
    frame = weighted(rng, 3_000, kind)
    inside, weight = frame.zone == "C", frame.sample_weight
    frame["actual"] += 2 * inside
    (drift,) = read(frame).findings
    residual = frame.actual - frame.predicted
    assert drift.shift == pytest.approx(np.average(residual[inside], weights=weight[inside]))
    left = (weight @ (residual - 2 * inside) ** 2) / (weight @ residual**2)
    assert drift.gain == pytest.approx(1 - left**0.5, abs=0.015)


def test_a_flaw_in_rows_that_count_for_nothing_is_no_finding(rng):
    frame = weighted(rng, 2_000, "importance")
    frame.loc[frame.zone == "C", "actual"] += 3
    frame.loc[frame.zone == "C", "sample_weight"] = 0
    assert not read(frame).findings


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_weights_units_change_nothing(rng, scale):
    frame = weighted(rng, 1_000, "exposure")
    frame["actual"] += 2 * (frame.zone == "C")
    one, other = read(frame), read(frame.assign(sample_weight=frame.sample_weight * scale))
    assert other.metrics.values == pytest.approx(one.metrics.values)
    assert [f.gain for f in other.findings] == pytest.approx([f.gain for f in one.findings])


def test_weights_that_fade_with_age_raise_no_alarm(rng):
    fading = {
        "sample_weight": np.exp(np.arange(2_000) / 200),
        "date": pd.date_range("2020", periods=2_000),
    }
    frames = (weighted(rng, 2_000, "importance").assign(**fading) for _ in range(30))
    assert sum(bool(read(frame).findings) for frame in frames) <= 2

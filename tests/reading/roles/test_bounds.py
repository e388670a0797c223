import numpy as np
import pandas as pd
import pytest

from residlab.errors import InputError
from tests.reading.tables import ACTUAL, PREDICTED, names
from tests.tables import read_table


def table(header, **options):
    """Each name is followed by how far its column lies from the prediction."""
    cells = (cell.rsplit(":", 1) for cell in header.split(","))
    columns = {name: PREDICTED + float(shift) for name, shift in cells}
    return read_table(pd.DataFrame({"y": ACTUAL, **columns}), **options)


@pytest.mark.parametrize(
    ("header", "level"),
    [
        ("ETS:0,ETS-lo-90:-9,ETS-hi-90:9", 0.9),
        ("NHITS-median:0,NHITS-lo-80.0:-9,NHITS-hi-80.0:9", 0.8),
        ("DeepAR-loc:0,DeepAR-scale:-400,DeepAR-lo-99.5:-9,DeepAR-hi-99.5:9", 0.995),
        ("pred:0,lower_80:-9,upper_80:9", 0.8),
        (".mean:0,95%_lower:-9,95%_upper:9", 0.95),
        ("pred:0,y 0.9 lower:-9,y 0.9 upper:9", 0.9),
        ("pred:0,lower_2.5:-9,upper_97.5:9", 0.95),
        ("y_pred:0,y_pred_low:-9,y_pred_up:9", None),
        ("yhat:0,yhat_lower:-9,yhat_upper:9", None),
        ("fit:0,lwr:-9,upr:9", None),
        ("pred_2:0,pred_2_min:-9,pred_2_max:9", None),
        ("mean:0,mean_ci_lower:-1,mean_ci_upper:1,obs_ci_lower:-9,obs_ci_upper:9", None),
    ],
)
def test_usual_names_of_an_interval(header, level):
    found = table(header)
    ((band,),) = (model.bands for model in found.models)
    assert (band.level, found.features) == (level, ())
    np.testing.assert_array_equal([band.lower, band.upper], [PREDICTED - 9, PREDICTED + 9])


@pytest.mark.parametrize(
    "form", ["pred_q{:.0f}", "p{:.0f}", "TFT-q-{:.0f}", "TFT_ql0.{:.0f}", "0.{:.0f}", "y_0.{:.0f}"]
)
def test_quantiles_alone_have_their_median_as_the_model(form):
    (model,) = table(",".join(f"{form.format(q)}:{q - 50}" for q in (90, 10, 50))).models
    assert (model.name, str(model.objective), model.bands) == (form.format(50), "median", ())
    assert [(q.level, q.name) for q in model.quantiles] == [
        (q / 100, form.format(q)) for q in (10, 50, 90)
    ]


def test_a_point_forecast_keeps_its_quantiles_and_aims_at_the_mean():
    (model,) = table("mean:0,0.1:-9,0.5:1,0.9:9").models
    assert (model.name, str(model.objective), len(model.quantiles)) == ("mean", "mean", 3)


def test_a_lone_quantile_implies_the_objective_unless_one_is_given():
    (model,) = table("pred_q90:9").models
    assert (str(model.objective), model.quantiles) == ("quantile:0.9", ())
    assert str(table("pred_q90:9", objective="poisson").models[0].objective) == "poisson"


def test_each_model_gets_its_own_bounds():
    header = "Naive:0,SeasonalNaive:1,Naive-lo-80:-8,Naive-hi-80:8,Naive-lo-95:-9,Naive-hi-95:9"
    naive, seasonal = table(header).models
    assert ([band.level for band in naive.bands], seasonal.bands) == ([0.8, 0.95], ())
    assert table(header, predicted="SeasonalNaive").models[0].bands == ()


def test_nameless_bounds_go_to_the_model_between_them():
    far, near = table("pred_a:50,pred_b:0,lower:-9,upper:9").models
    assert (far.bands, near.bands[0].names) == ((), ("lower", "upper"))


def test_a_market_s_high_and_low_are_features():
    found = table("pred:0,low:-9,high:9,age_lower:-9,age_upper:9")
    assert (found.models[0].bands, len(names(found.features))) == ((), 4)


def test_options_name_an_interval_and_crossed_bounds_stay_crossed():
    (band,) = table("pred:0,a:9,b:-9", lower="a", upper="b", level="90%").models[0].bands
    assert (band.level, bool((band.lower > band.upper).all())) == (0.9, True)
    assert table("yhat:0,yhat_lower:-9,yhat_upper:9", level=0.8).models[0].bands[0].level == 0.8
    with pytest.raises(InputError, match="needs an interval"):
        table("pred:0", level=0.8)

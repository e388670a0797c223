import numpy as np
import pandas as pd
import pytest

import residlab
from residlab.errors import InputError
from tests.tables import read_table

ROWS = 200


def frame(header):
    """A is actual, P and Q predict it, R is P's residual; a and p are a second target and its
    prediction; X is an unrelated number, T text and D a date. On P's scale, N is unrelated, L
    rises with it but lies higher, and W is an actual that it predicts weakly.
    """
    rng = np.random.default_rng(0)
    first, second = rng.normal(100, 20, ROWS), rng.normal(5000, 900, ROWS)
    guess = first + rng.normal(0, 5, ROWS)
    makers = {
        "A": lambda: first,
        "P": lambda: guess,
        "Q": lambda: first + rng.normal(0, 6, ROWS),
        "R": lambda: first - guess,
        "a": lambda: second,
        "p": lambda: second + rng.normal(0, 100, ROWS),
        "N": lambda: rng.normal(100, 20, ROWS),
        "L": lambda: 0.7 * first + 42 + rng.normal(0, 4, ROWS),
        "W": lambda: guess + rng.normal(0, 25, ROWS),
        "X": lambda: rng.normal(3, 1, ROWS),
        "T": lambda: rng.choice(["u", "v"], ROWS),
        "D": lambda: pd.date_range("2024-01-01", periods=ROWS),
    }
    marked = [cell.rsplit(":", 1) for cell in header.split(",")]
    return pd.DataFrame({name: makers[mark]() for name, mark in marked})


def pairs(table):
    return " ".join(f"{model.actual_name}~{model.predicted_name}" for model in table.models)


@pytest.mark.parametrize(
    "header",
    """y_test:A,y_pred:P | ytrue:A,ypred:P | Y:A,Y_hat:P | y:A,ŷ:P | target:A,oof:P | gt:A,preds:P
    label:A,prediction:P | truth:A,estimate:P | Ground Truth:A,Model Output:P | price:A,predict:P
    Qobs:A,Qsim:P | Q_obs:A,Q_sim:P | obs:A,sim:P | obs:A,mod:P | measured:A,modelled:P
    demand:A,demand_pred:P | SALES_FORECAST:P,SALES:A | predictedprice:P,actualprice:A
    Actuals:A,Forecast:P | True Values:A,Predictions:P | actual:A,expected:P | actual:A,fit:P
    Ist:A,Prognose:P | valeur réelle:A,valeur prédite:P
    valor_real:A,predicción:P | 实际值:A,预测值:P
    実測値:A,予測値:P | 실제값:A,예측값:P | Факт:A,Прогноз:P
    max_temp:A,pred_max_temp:P | high:A,predicted_high:P | actual_error:A,predicted_error:P
    true_class_size:A,pred_class_size:P | actual:A,xgboost:P | actual:A,mine:P | y:A,p50:P
    Actual (kWh):A,Forecast (kWh):P | y_true_0:A,y_pred_0:P | actual_min:A,predicted_min:P
    y_test:A,y_test_pred:P | target:A,pred_target:P | actual:A,pred_mean:P | actual:A,pred_median:P
    truth:A,response:P | Umsatz:A,Umsatzprognose:P | truevalue:A,predvalue:P
    year:A,predicted_year:P | rank:A,predicted_rank:P | actual_score:A,predicted_score:P
    actual lead time:A,predicted lead time:P | last_price:A,predicted_last_price:P""".replace(
        "\n", "|"
    ).split("|"),
)
def test_usual_names(header):
    header = header.strip()
    names = {mark: name for name, mark in (cell.split(":") for cell in header.split(","))}
    assert pairs(read_table(frame(header))) == f"{names['A']}~{names['P']}"


@pytest.mark.parametrize(
    ("header", "expected", "features"),
    [
        (
            "mpg:A,wt:X,.fitted:P,.resid:R,.hat:X,.sigma:X,.cooksd:X,.std.resid:X",
            "mpg~.fitted",
            "wt",
        ),
        (
            ".pred:P,.pred_lower:Q,.pred_upper:Q,price:A,area:a,.config:T",
            "price~.pred",
            "area .config",
        ),
        ("ds:D,trend:Q,weekly:X,rain:X,rain_lower:X,rain_upper:X,yhat:P,y:A", "y~yhat", "ds"),
        (
            "unique_id:T,ds:D,y:A,Mine:P,Mine-lo-90:Q,Theta:Q,price:X",
            "y~Mine y~Theta",
            "unique_id ds price",
        ),
        ("list:Q,sale:A,prediction_label:P", "sale~prediction_label", "list"),
        ("x:X,y:X,price:A,prediction:P,resid:R", "price~prediction", "x y"),
        ("y:A,ESOL:Q,RF:P,GC:Q", "y~ESOL y~RF y~GC", ""),
        ("Real price:A,DNN 1:P,Own 56:Q", "Real price~DNN 1 Real price~Own 56", ""),
        ("y:A,RF_basic:P,CatBoost_rich_fp:Q,size:X", "y~RF_basic y~CatBoost_rich_fp", "size"),
        ("actual:A,predicted:P,challenger:Q,size:X", "actual~predicted actual~challenger", "size"),
        ("y:A,forecast:P,Toto:Q,Moirai:Q", "y~forecast y~Toto y~Moirai", ""),
        ("actual:A,predicted:P,rent:Q", "actual~predicted", "rent"),
        ("actual:A,predicted:P,sim:T,naive:T,ensemble:X", "actual~predicted", "sim naive ensemble"),
        ("y:A,xgb:Q,forecast_p50:P,forecast_p90:Q", "y~xgb y~forecast_p50", ""),
        ("h:A,predicted:P", "h~predicted", ""),
        ("Close:A,Open:Q,High:Q,LSTM_pred_close:P", "Close~LSTM_pred_close", "Open High"),
        ("actual:A,xgboost:a,baseline:P", "actual~xgboost actual~baseline", ""),
        ("sales:A,actual_ly:Q,forecast:P", "sales~forecast", "actual_ly"),
        ("y:A,pred:P,diff:X,variance:X,confidence:X", "y~pred", "diff variance confidence"),
        ("y:A,xgb:P,lgbm:Q,xgb_error:R,xgb_std:X,h:X,lead:X", "y~xgb y~lgbm", "h lead"),
        ("y:A,pred:P,dfb_x:X,cooks_d:X,hat_diag:X,student_resid:X,dffits:X", "y~pred", ""),
        ("price:A,fit:P,lwr:Q,upr:Q", "price~fit", ""),
        ("age:X,price:A,Scored Labels:P", "price~Scored Labels", "age"),
        ("demand:A,demand_p10:Q,demand_p50:P,demand_p90:Q", "demand~demand_p50", ""),
        ("sales:W,forecast:P", "sales~forecast", ""),
        ("Close:A,predicted_price:P", "Close~predicted_price", ""),
        ("y:X,y_true:A,y_pred:P", "y_true~y_pred", "y"),
        ("actual:A,target:Q,forecast:P", "actual~forecast", "target"),
        (
            "actual:A,predicted:P,estimated_salary:a,real_income:a",
            "actual~predicted",
            "estimated_salary real_income",
        ),
        ("actual:A,predicted:P,rain:a,rain_forecast:p", "actual~predicted", "rain rain_forecast"),
        (
            "actual:A,forecast:P,forecast_date:D,forecast_horizon:X",
            "actual~forecast",
            "forecast_date forecast_horizon",
        ),
        (
            "actual:A,predicted:P,residual sugar:X,error_rate:X,abs_error:R",
            "actual~predicted",
            "residual sugar error_rate",
        ),
        ("actual:A,pred:P,pred_std:X,lower:Q,ci_upper:Q,pred_q10:Q,p90:Q", "actual~pred", ""),
        ("actual:A,pred_10:Q,pred_50:P,pred_90:Q", "actual~pred_50", ""),
        ("actual:A,pred_1:P,pred_2:Q,pred_3:X", "actual~pred_1 actual~pred_2 actual~pred_3", ""),
        (
            "actual:A,pred:P,var_1:X,p1:X,p10:X,high:X,shap_age:X",
            "actual~pred",
            "var_1 p1 p10 high",
        ),
        (
            "actual:A,age:X,pred_with_age:P,pred_plain:Q",
            "actual~pred_with_age actual~pred_plain",
            "age",
        ),
        ("y:A,RandomForest:P,xgb:Q,forest_cover:X", "y~RandomForest y~xgb", "forest_cover"),
        ("actual:A,pred_old:P,forecast_new:Q", "actual~pred_old actual~forecast_new", ""),
        ("demand:A,demand_lag1:Q,xgb_demand_pred:P", "demand~xgb_demand_pred", "demand_lag1"),
        ("heat:A,power:a,power_pred:p,heat_pred:P", "power~power_pred heat~heat_pred", ""),
        ("true_x:A,true_y:a,pred_x:P,pred_y:p", "true_x~pred_x true_y~pred_y", ""),
        ("x:A,y:a,x_pred:P,y_pred:p", "x~x_pred y~y_pred", ""),
        (
            "price:A,price_pred:P,price_error:R,price_diff_to_rival:X",
            "price~price_pred",
            "price_diff_to_rival",
        ),
        ("actual:A,predicted:P,predictor:X,actually:X", "actual~predicted", "predictor actually"),
        ("actual:A,pred:P,Actual - Predicted:R,pred/actual:X", "actual~pred", ""),
        ("y:A,mean:P,mean_se:X,obs_ci_upper:Q", "y~mean", ""),
        ("y:A,pred_ridge_0.1:P,pred_ridge_0.9:Q", "y~pred_ridge_0.1 y~pred_ridge_0.9", ""),
        ("log_price:X,price:A,pred_price:P", "price~pred_price", "log_price"),
        (
            "actual_price:A,actual_area:a,predicted_price:P",
            "actual_price~predicted_price",
            "actual_area",
        ),
    ],
)
def test_models_and_features(header, expected, features):
    table = read_table(frame(header))
    assert pairs(table) == expected
    assert " ".join(column.name for column in table.features) == features


@pytest.mark.parametrize(
    ("header", "option"),
    [
        ("left:A,right:P", "--actual and --predicted"),
        ("actual:A,observed:Q,predicted:P", "--actual"),
        ("price:A,list_price:Q,prediction:P", "--actual"),
        ("age:X,prediction:P", "--actuals"),
        ("x:X,y:X,price:A,prediction:P", "'y', 'price'"),
        ("revenue:A,revenue_target:Q,revenue_forecast:P", "'revenue', 'revenue_target'"),
        ("sales:A,target:Q,forecast:P", "'target', 'sales'"),
        ("final:A,test_score:Q,predicted:P", "'final', 'test_score'"),
        ("wait:A,response_time:Q,predicted:P", "'response_time', 'wait'"),
        ("y:A,age:X,RF:P,Weave:Q", "'Weave' may be models too, like 'RF'"),
        ("income:N,prediction:P", "--actuals"),
        ("income:N,.pred:P", "--actuals"),
        ("area:L,prediction:P", "--actuals"),
        ("area:W,predicted_price:P", "--actuals"),
        ("budget:Q,forecast:P", "--actuals"),
        ("xgb:Q,prediction:P", "--actuals"),
        ("price_x:A,price_y:P", "--actual and --predicted"),
        ("last_price:Q,prediction:P", "--actuals"),
        ("actual:A,one:P,other:Q", "--predicted"),
        ("actual:A,age:X", "--predicted"),
        ("actual_area:a,predicted_price:P", "--actual"),
        ("price:A,Label:P", "--actual"),
        ("heat:A,power:a,heat_pred:P,power_pred:p,prediction:X", "--actual"),
    ],
)
def test_doubt_stops_and_names_the_option(read, header, option):
    with pytest.raises(InputError, match=option):
        read(frame(header).to_csv(index=False))


@pytest.mark.parametrize("broken", [None, np.nan, "failed"])
@pytest.mark.parametrize("name", ["predicted", "xgboost", "pred_rf"])
def test_a_broken_prediction_is_never_replaced(name, broken):
    with pytest.raises(InputError, match=name):
        read_table(frame("actual:A,baseline:P,lasso:Q").assign(**{name: broken}))


def test_only_values_make_an_actual_inferred_and_no_gate_stands_on_it():
    for header in ("price:A,price_pred:P", "price:A,.fitted:P,.resid:R"):
        assert not read_table(frame(header)).models[0].actual_inferred
    report = residlab.diagnose(frame("price:A,prediction:P"))
    assert "price was taken, from its values" in str(report)
    with pytest.raises(InputError, match="--actual"):
        report.fail_on("rmse>1000")


def test_one_option_is_enough():
    data = frame("heat:A,power:a,heat_pred:P,power_pred:p")
    for choice in ({"actual": "POWER"}, {"predicted": "power_pred"}):
        table = read_table(data, **choice)
        assert pairs(table) == "power~power_pred"
        assert [column.name for column in table.features] == ["heat"]


def test_models_come_in_the_order_asked_for():
    table = read_table(frame("y:A,pred_a:P,pred_b:Q,pred_c:Q"), predicted=["pred_c", "pred_a"])
    assert pairs(table) == "y~pred_c y~pred_a"
    assert table.notes[0].facts == {"kind": "prediction", "columns": ["pred_b"]}


def test_a_mistyped_name_gets_a_suggestion_in_the_caller_s_terms():
    with pytest.raises(InputError, match=r"for actual=\. Did you mean 'Price'"):
        read_table(frame("Price:A,pred:P"), actual="prise")


def test_a_column_cannot_predict_itself():
    with pytest.raises(InputError, match="both"):
        read_table(frame("y:A,pred:P"), actual="y", predicted="y")


def test_a_frame_s_own_column_index_names_models():
    data = frame("y:A,one:P,other:Q")
    assert pairs(read_table(data, predicted=data.columns[1:])) == "y~one y~other"

import re

import numpy as np
import pandas as pd

import residlab
from residlab.rendering.html import render_html
from residlab.rendering.numbers import number
from tests.rendering.cases import (
    diagnose,
    words,
)


def fitted(x, y):
    return pd.DataFrame({"x": x, "actual": y, "predicted": np.polyval(np.polyfit(x, y, 1), x)})


def line():
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, 40)
    return x, 2 * x + rng.normal(size=40)


def test_a_sound_fit_gets_its_left_out_error_and_no_card():
    x, y = line()
    left_out = [
        y[i] - np.polyval(np.polyfit(np.delete(x, i), np.delete(y, i), 1), x[i]) for i in range(40)
    ]
    page = render_html(diagnose(fitted(x, y)))
    assert words(page).count("In-sample, typically off by") == 1
    assert f"RMSE is {number(np.mean(np.square(left_out)) ** 0.5)} instead of" in words(page)
    assert "No row steers the fit." in page and "Residuals against leverage" in page
    assert "card finding" not in page


def test_a_row_that_steers_gets_a_card_with_the_refit():
    x, y = line()
    x[6], y[6] = 40, 10
    report = residlab.diagnose(fitted(x, y))
    r2 = np.corrcoef(np.delete(x, 6), np.delete(y, 6))[0, 1] ** 2
    for text in (words(report.to_html()), report.to_markdown(), str(report)):
        assert re.search(rf"Fitted again without (it|row 7), .* R² (is )?{r2:.3f} instead", text)
    card = report.to_html().partition("card finding")[2].partition("</section>")[0]
    assert ">row 7</span>" in card and "Leverage" in card and "Cook" in card


def test_an_outlier_that_steers_has_one_card_with_advice_for_a_fit():
    report = residlab.diagnose(residlab.load_sample("leverage"))
    page = report.to_html()
    assert page.count("card finding") == 1
    assert "far off on row 18, which steers the fit." in str(report)
    assert "Report the fit with and without" in page and "training range" not in page


def test_the_one_row_that_sets_a_slope_has_a_card_though_it_is_no_outlier():
    x, y = np.r_[np.full(10, 8.0), 19], np.r_[line()[1][:10], 40]
    said = words(render_html(diagnose(fitted(x, y))))
    assert "Row 11 steers the fit Its leverage is 1" in said


def test_the_verdict_tells_of_rows_that_steer_even_beside_another_finding():
    x, y = line()
    x[:4], y[:4] = [30, 31, 30.5, 31.5], [9, 10, 11, 10]
    opening = str(residlab.diagnose(fitted(x, y))).splitlines()[0]
    assert opening.count("steer the fit") == 1

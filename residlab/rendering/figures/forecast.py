"""A back-test's plots."""

import numpy as np

from residlab.analysis.backtest.forecast import Autocorrelation, Course, Forecast
from residlab.rendering.figures.axis import date_axis, number_axis, residual_axis
from residlab.rendering.figures.plot import Key, Layer, Plot, boxes, dots, line, segments
from residlab.rendering.figures.scatter import zero_line

_MOST_DOTS = 40


def horizon_plot(forecast: Forecast) -> Plot:
    table = forecast.scaled_horizons or forecast.horizons
    assert table is not None
    steps, mae, bias = table.parts.lows, table.mae.value, table.bias.value
    x = number_axis(float(np.nanmin(steps)), float(np.nanmax(steps)), "Periods ahead", whole=True)
    title = (
        "Relative to each series' usual miss"
        if forecast.scaled_horizons
        else "In the target's units"
    )
    y = number_axis(min(*bias, 0), max(mae), title, grid=True)
    layers: list[Layer] = [zero_line(x)]
    for values, colour, name in ((mae, "ink", "MAE"), (bias, "drift", "Bias")):
        layers += [line(steps, values, colour), Key("line", colour, name)]
        layers += [dots(steps, values, colour)] if len(steps) <= _MOST_DOTS else []
    return Plot(x, y, tuple(layers), "MAE and bias at each horizon.")


def autocorrelation_plot(view: Autocorrelation) -> Plot:
    lags = np.arange(1, len(view.values) + 1)
    x = number_axis(0.5, len(lags) + 0.5, "Lag, in periods", whole=True)
    y = residual_axis(min(*view.values, -view.limit), max(*view.values, view.limit), "Correlation")
    seasonal = lags % view.season == 0 if view.season else lags < 0
    layers: list[Layer] = [
        boxes(x.low, -view.limit, x.high, view.limit, "muted"),
        zero_line(x),
        *(
            segments(lags[chosen], 0, lags[chosen], view.values[chosen], colour, 3.5)
            for chosen, colour in ((~seasonal, "dot"), (seasonal, "drift"))
        ),
        Key("area", "muted", "Chance"),
        *([Key("line", "drift", "Seasonal lags")] if view.season else []),
    ]
    return Plot(x, y, tuple(layers), "The residuals' autocorrelation at each lag.")


def course_plot(course: Course, is_date: bool) -> Plot:
    x = (date_axis if is_date else number_axis)(course.time[0], course.time[-1])
    values = np.r_[course.actual, course.forecast]
    y = number_axis(values.min(), values.max(), grid=True)
    # Each window gets a line of its own, unless they are single steps.
    starts = np.flatnonzero(np.diff(course.window)) + 1
    starts = starts[: 0 if len(starts) > len(course.time) / 2 else None]
    time, forecast = (np.insert(v, starts, np.nan) for v in (course.time, course.forecast))
    layers = (
        line(course.time, course.actual, "ink", 1.5),
        line(time, forecast, "drift", 2),
        Key("line", "ink", "Actual"),
        Key("line", "drift", "Forecast"),
    )
    return Plot(x, y, layers, "Actual and forecast values over time.")

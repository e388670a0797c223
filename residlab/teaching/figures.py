"""The plots that only the lesson has."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from residlab.analysis.model import ModelResult
from residlab.analysis.views.clouds import make_cloud
from residlab.rendering.figures.axis import number_axis, residual_axis
from residlab.rendering.figures.plot import Key, Label, Plot, dots, line, segments
from residlab.rendering.figures.residuals import Frame, Size, frame_for, residual_plot, scatter_plot
from residlab.rendering.figures.scatter import row_layers, zero_line
from residlab.rendering.numbers import signed
from residlab.table import Floats
from residlab.teaching.demonstrations import Fit, Line, guessing

DEAREST = 1200  # that a house can be dragged to


def shared_frame(fits: Iterable[Fit], title: str = "Predicted") -> Frame:
    """Axes that hold every row of every fit, however far out."""
    predicted, residual = np.hstack([(fit.predicted, fit.residual) for fit in fits])
    across = number_axis(predicted.min(), predicted.max(), title)
    return across, residual_axis(residual.min(), residual.max())


def even_frame(fit: Fit, reach: float, title: str = "Predicted") -> Frame:
    """Axes with zero in the middle, and room for residuals of `reach` either way."""
    return shared_frame([fit], title)[0], residual_axis(-reach, reach)


def plain_plot(fit: Fit, frame: Frame, alt: str, size: Size = "medium") -> Plot:
    return scatter_plot(fit.predicted, fit.residual, frame=frame, size=size, alt=alt)


def marked_plot(model: ModelResult, frame: Frame) -> Plot:
    """The report's plot without its badges and legend, whose work the lesson's words do."""
    plot = residual_plot(model, numbered=False, frame=frame, size="medium")
    return replace(plot, layers=tuple(layer for layer in plot.layers if not isinstance(layer, Key)))


def model_frame(title: str, *models: ModelResult) -> Frame:
    return frame_for(*(model.views.residuals.rows for model in models), title=title)


def stem_plot(fit: Fit, frame: Frame, alt: str, *, empty: bool = False) -> Plot:
    """Each residual as a dot on a stalk. An empty plot is for the page's script to fill."""
    x, y = frame
    stems = segments(fit.predicted, 0, fit.predicted, fit.residual, "curve", 2, 0.6)
    rows = () if empty else (stems, dots(fit.predicted, fit.residual, "curve", 9))
    return Plot(x, y, (zero_line(x), *rows), alt)


def first_look(fit: Fit, rows: Iterable[int], alts: tuple[str, str]) -> tuple[Plot, Plot]:
    """The misses as gaps from the line of perfect predictions, then with that line laid flat."""
    low, high = fit.predicted.min() - 3, fit.predicted.max() + 3
    x, y = number_axis(low, high, "Predicted minutes"), number_axis(low, high, "Actual minutes")
    gaps = (
        line([x.low, x.high], [x.low, x.high], "ink", 1, 0.7),
        segments(fit.predicted, fit.predicted, fit.predicted, fit.actual, "curve", 2, 0.6),
        dots(fit.predicted, fit.actual, "curve", 9),
    )
    reach = 1.3 * fit.scores.worst_miss
    flat = stem_plot(fit, (x, residual_axis(-reach, reach)), alts[1])
    slanted = Plot(x, replace(y, grid=True), gaps, alts[0])

    def labelled(plot: Plot, heights: Floats) -> Plot:
        labels = (
            Label(fit.predicted[row], heights[row], signed(fit.residual[row], 1), "ink", "right")
            for row in rows
        )
        return replace(plot, layers=(*plot.layers, *labels))

    return labelled(slanted, fit.actual), labelled(flat, fit.residual)


def line_plots(houses: Line, titles: tuple[str, str], alt: str) -> tuple[Plot, Plot]:
    """For the page's script to add the line and the two rows that move; and with them drawn."""
    x, y = number_axis(0, houses.x.max(), titles[0]), number_axis(0, DEAREST, titles[1], grid=True)
    ends, others = np.array([x.low, x.high]), houses.others
    fixed = (
        line(ends, houses.at(ends), "muted", 1, dashed=True),
        dots(houses.x[others], houses.y[others], "dot", 7, 0.8),
    )
    moving = (
        line(ends, houses.at(ends), "ink", 2.5),
        dots(houses.x[~others], houses.y[~others], "curve", 14),
    )
    return Plot(x, y, fixed, alt), Plot(x, y, (*fixed, *moving), alt)


def agreement_plot(fit: Fit, alt: str) -> Plot:
    """Actual against predicted, both on the scale of the actual values."""
    low, high = fit.actual.min(), fit.actual.max()
    x, y = number_axis(low, high, "Predicted"), number_axis(low, high, "Actual", grid=True)
    cloud = make_cloud(fit.predicted, fit.actual, len(fit.actual))
    perfect = line([x.low, x.high], [x.low, x.high], "ink", 1, 0.7)
    return Plot(x, y, (*row_layers(cloud, x, y, scale=0.7), perfect), alt, "small")


def mape_plot(best: Mapping[str, Fit], alt: str) -> Plot:
    """MAPE for each single guess, with the guess that each metric would choose."""
    actual = best["mape"].actual
    guesses = np.linspace(0, 1.25 * actual.mean(), 80)
    percents = 100 * np.array([guessing(guess, actual).scores.mape for guess in guesses])
    x = number_axis(0, guesses[-1], "One guess for every car, in euros")
    y = number_axis(0, percents.max(), "MAPE, %", grid=True)
    marks: list[Label] = []
    layers = [line(guesses, percents, "dot", 2.5)]
    for name, fit in best.items():
        guess, height = fit.predicted[0], 100 * fit.scores.mape
        colour = "drift" if name == "mape" else "curve"
        layers.append(dots(guess, height, colour, 11))
        below = name != "rmse"
        marks.append(Label(guess, height + (-9 if below else 9), name.upper(), colour))
    return Plot(x, y, (*layers, *marks), alt)


def sloped_plot(across: Floats, fit: Fit, title: str, colour: str, alt: str) -> Plot:
    """Residuals against either column, with their least-squares line."""
    x = number_axis(fit.actual.min(), fit.actual.max(), title)
    plot = scatter_plot(across, fit.residual, frame=(x, shared_frame([fit])[1]), alt=alt)
    ends = np.array([across.min(), across.max()])
    trend = line(ends, np.polyval(np.polyfit(across, fit.residual, 1), ends), colour, 3)
    return replace(plot, layers=(*plot.layers, trend))

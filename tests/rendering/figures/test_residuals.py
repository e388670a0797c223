import io

import matplotlib
import pytest
from matplotlib.figure import Figure

from residlab.rendering.figures.fonts import font_for
from residlab.rendering.figures.residuals import plot_residuals, residual_plot
from tests.rendering.cases import diagnose, diagnosis_of, flawed


def test_a_sentinel_is_drawn_at_the_edge_with_its_size():
    plot = residual_plot(diagnosis_of("sentinel").models[0])
    assert -6 < plot.y.low < plot.y.high < 6
    assert "▼" in [label.text for label in plot.labels]
    assert any("−10," in label.text for label in plot.labels)


@pytest.mark.parametrize(
    ("name", "colour"), [("u", "curve"), ("log", "fan"), ("band", "drift"), ("pair", "drift")]
)
def test_findings_are_drawn_unless_unmarked(name, colour):
    model = diagnosis_of(name).models[0]
    assert colour in {mark.colour for mark in residual_plot(model).marks}
    assert colour not in {mark.colour for mark in residual_plot(model, marked=False).marks}


@pytest.mark.parametrize("name", ["group", "band", "log", "sentinel"])
def test_draws_on_ordinary_axes_and_changes_no_settings(name):
    frame = flawed(name).rename(columns={"predicted": "$x^$", "zone": "$y_$"})
    model, settings = diagnose(frame, predicted="$x^$").models[0], matplotlib.rcParams.copy()
    ax = Figure().add_subplot()
    assert plot_residuals(model, ax) is ax
    ax.figure.savefig(io.BytesIO(), format="png")
    assert ax.get_xlabel() == "Predicted ($x^$)"
    assert len(ax.collections[0].get_offsets()) >= len(frame) - 4
    assert matplotlib.rcParams.copy() == settings


@pytest.mark.parametrize("names", [("log", "group"), ("group", "log")])
def test_shared_axes_hold_both_plots_below_their_legends(names):
    figure = Figure(figsize=(9, 4))
    axes = figure.subplots(1, 2, sharey=True)
    for ax, name in zip(axes, names, strict=True):
        plot_residuals(diagnosis_of(name).models[0], ax)
    figure.savefig(io.BytesIO(), format="png")
    for ax in axes:
        heights = ax.transData.transform(ax.collections[0].get_offsets())[:, 1]
        assert ax.bbox.y0 < heights.min() < heights.max() < ax.get_legend().get_window_extent().y0


def test_numbers_are_left_out_where_no_cards_follow():
    model = diagnosis_of("log").models[0]
    assert [label.text for label in residual_plot(model).labels] == ["1"]
    plot = residual_plot(model, numbered=False)
    assert not plot.labels and not any(key.number for key in plot.keys)


def test_the_legend_names_no_line_where_every_prediction_is_the_same():
    assert not residual_plot(diagnose(flawed("offset").assign(predicted=50)).models[0]).keys


@pytest.mark.parametrize("label", ["東京", "서울（江南）", "الرياض"])
def test_other_scripts_are_drawn_in_a_font_that_has_them(label):
    if not font_for("東서"):
        pytest.skip("no installed font has Chinese, Japanese and Korean")
    frame = flawed("group").replace({"zone": {"C": label}}).rename(columns={"predicted": label})
    ax = plot_residuals(diagnose(frame, predicted=label).models[0], Figure().add_subplot())
    ax.figure.savefig(io.BytesIO(), format="png")  # which warns of any glyph that is missing
    assert ax.get_xlabel() == f"Predicted ({label})"
    assert ax.get_legend().get_texts()[0].get_text() == f"Rows where zone is {label}"

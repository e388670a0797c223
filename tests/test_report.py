import json
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pandas as pd
import pytest
from matplotlib.figure import Figure

import residlab
from residlab import InputError, diagnose
from tests.tables import predictions

HEALTHY, BROKEN = predictions(), predictions(zone_shift=8)


@pytest.fixture(scope="module")
def report():
    return diagnose(BROKEN)


def test_every_public_name_loads():
    assert all(getattr(residlab, name) and name in dir(residlab) for name in residlab.__all__)
    assert not hasattr(residlab, "nothing")


def test_a_frame_a_file_and_arrays_agree(report, tmp_path):
    BROKEN.to_csv(tmp_path / "model.csv", index=False)
    arrays = diagnose(actual=BROKEN.actual, predicted=BROKEN.predicted, features=BROKEN[["zone"]])
    for other in (diagnose(tmp_path / "model.csv"), arrays):
        assert other.metrics.to_numpy() == pytest.approx(report.metrics.to_numpy(), nan_ok=True)
        assert other.findings.levels.tolist() == [["C"]]


def test_the_callers_frame_is_left_alone():
    frame = BROKEN.copy()
    diagnose(frame, baseline=frame, ignore="id", show="zone").to_html()
    pd.testing.assert_frame_equal(frame, BROKEN)


@pytest.mark.parametrize(
    "baseline", [HEALTHY, HEALTHY.predicted, list(HEALTHY.predicted), HEALTHY[["predicted"]].values]
)
def test_a_baseline_beside_arrays(baseline):
    found = diagnose(actual=BROKEN.actual, predicted=BROKEN.predicted, baseline=baseline)
    assert found.to_dict()["comparison"]["verdict"] == "worse"


@pytest.mark.parametrize("baseline", [HEALTHY, HEALTHY.predicted])
def test_a_baseline_beside_a_frame_and_an_array(baseline):
    frame = BROKEN.drop(columns="predicted")
    found = diagnose(frame, "actual", BROKEN.predicted.to_numpy(), baseline)
    assert found.to_dict()["comparison"]["verdict"] == "worse"


def test_a_baseline_for_each_of_several_arrays():
    old = {"a": BROKEN.predicted, "b": HEALTHY.predicted}
    new = {"a": HEALTHY.predicted, "b": BROKEN.predicted}
    found = diagnose(actual=HEALTHY.actual, predicted=new, baseline=old).to_dict()["comparison"]
    assert [(m["name"], m["verdict"]) for m in found["models"]] == [("a", "better"), ("b", "worse")]


def test_an_error_in_the_baseline_says_so():
    with pytest.raises(InputError, match="In the baseline"):
        diagnose(HEALTHY, baseline=HEALTHY[["id", "zone"]])


def test_save_goes_by_the_ending(report, tmp_path):
    def saved(name, **options):
        return report.save(tmp_path / name, **options).read_text(encoding="utf-8")

    assert saved("a.html") == report.to_html()
    assert saved("b.html", exercise=True) == report.to_html(exercise=True) != report.to_html()
    assert saved("a.md") == report.to_markdown()
    assert json.loads(saved("a.json")) == report.to_dict()


def test_save_spares_its_input_after_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    HEALTHY.to_csv("model.txt", index=False)
    found = diagnose("model.txt")
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(InputError, match="overwrite an input"):
        found.save(tmp_path / "model.txt")


def test_frames(report):
    assert report.metrics.loc["predicted", "mae"] == report.to_dict()["models"][0]["metrics"]["mae"]
    (finding,) = report.findings.itertuples()
    assert (finding.pattern, finding.columns) == ("drift", ["zone"])
    assert finding.title in repr(report)
    nothing = diagnose(HEALTHY).findings
    assert nothing.empty
    assert list(nothing) == list(report.findings)


def test_drawing_changes_no_matplotlib_state(report):
    before = dict(dict.items(matplotlib.rcParams))
    ax = Figure().subplots()
    assert report.plot(ax) is ax
    assert ax.has_data()
    report.to_html()
    assert dict(dict.items(matplotlib.rcParams)) == before
    with pytest.raises(InputError, match="Choose from: predicted"):
        report.plot(ax, model="other")


def test_threads_give_the_same_page(report):
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda frame: diagnose(frame).to_html(), [BROKEN] * 3)) == {
            report.to_html()
        }


def test_styles_stay_out_of_the_notebook(report, open_page):
    page = open_page(f"<!doctype html><meta charset=utf-8><h1>Notes</h1>{report._repr_html_()}")
    assert page.evaluate("document.styleSheets.length") == 0
    assert "zone" in page.frame_locator("iframe").locator("body").inner_text()


@pytest.mark.parametrize(
    ("new_name", "old_name"),
    [("sales_zone", "sales_zone"), ("sales_zone", "Sales Zone"), ("", "sales_zone")],
)
def test_an_ignored_column_is_in_no_output_of_a_comparison(new_name, old_name):
    def private(frame, name):
        labelled = frame.assign(**{name: "private " + frame.zone}) if name else frame
        return labelled.drop(columns="zone")

    def outputs(**options):
        found = diagnose(private(BROKEN, new_name), baseline=private(HEALTHY, old_name), **options)
        return found.to_html() + found.to_markdown() + found.to_json() + repr(found)

    assert "private" in outputs()
    hidden = outputs(ignore="sales_zone")
    assert "private" not in hidden
    assert old_name not in hidden


@pytest.mark.parametrize("baseline", [None, HEALTHY, HEALTHY.predicted])
def test_a_mistyped_name_to_ignore_is_refused(baseline):
    with pytest.raises(InputError, match=r"^There is no column 'zoen'.* Did you mean 'zone'"):
        diagnose(BROKEN, baseline=baseline, ignore="zoen")

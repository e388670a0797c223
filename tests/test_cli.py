"""The command, run in this process. tests/command/test_process.py runs it as its own."""

import json
import os
import webbrowser
from pathlib import Path

import pytest

from residlab import __version__, diagnose
from residlab.cli import main
from residlab.teaching.samples import SAMPLES
from tests.tables import predictions

NEW, OLD = predictions(zone_shift=8), predictions()


@pytest.fixture
def residlab(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    NEW.to_csv("new.csv", index=False)
    OLD.to_csv("old.csv", index=False)
    return lambda line: (main(line.split()), *capsys.readouterr())


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_a_report_is_the_same_through_both_doors(residlab):
    status, out, err = residlab("report new.csv --json r.json --markdown r.md")
    report = diagnose("new.csv")
    assert (status, err) == (0, "")
    assert out == f"{report}\n\nReport: new-report.html\nJSON: r.json\nMarkdown: r.md\n"
    written = contents()
    assert written["new-report.html"].decode() == report.to_html()
    assert written["r.md"].decode() == report.to_markdown()
    assert json.loads(written["r.json"]) == report.to_dict()


@pytest.mark.parametrize(
    ("name", "page"),
    [("sub/v1.2.csv", "v1.2-report.html"), ("sub/model.csv.gz", "model-report.html")],
)
def test_the_page_goes_in_the_current_folder(residlab, name, page):
    os.mkdir("sub")
    OLD.to_csv(name, index=False)
    assert residlab(f"report {name}")[0] == 0
    assert Path(page).exists()


def test_standard_output_carries_nothing_else(residlab):
    status, out, err = residlab("report new.csv --json - --fail-on drift")
    assert (status, json.loads(out)["source"]) == (1, "new.csv")
    assert "Report: new-report.html" in err


def test_a_failed_gate_still_writes_everything(residlab):
    line = "report new.csv --baseline old.csv --json r.json --markdown r.md"
    status, _, err = residlab(f"{line} --fail-on worse --fail-on fan")
    assert status == 1
    assert err.startswith("residlab: Failed on 'worse'")
    assert "'fan'" not in err
    assert {"new-report.html", "r.json", "r.md"} <= set(contents())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("report", "FILE or --sample"),
        ("report new.csv --sample fan", "FILE or --sample"),
        ("report --sample fans", "Did you mean 'fan'"),
        ("report missing.csv", "missing.csv"),
        ("report new.csv --baseline missing.csv", "missing.csv"),
        ("report new.csv --predicted guess", "guess"),
        ("report new.csv --baseline=", "empty"),
        ("report new.csv --colour", "--colour"),
        ("report new.csv --json a --json b", "only once"),
        ("report new.csv --json new-report.html", "Two outputs"),
        ("report new.csv --json nowhere/r.json", "does not exist"),
        ("report new.csv -o new.csv", "overwrite an input"),
        ("report new.csv --baseline old.csv --markdown old.csv", "overwrite an input"),
        ("report new.csv --actuals old.csv --json old.csv", "overwrite an input"),
        ("report - --baseline -", "Only one input"),
        ("report new.csv -o - --open", "--open"),
        ("report new.csv --fail-on worse", "no baseline"),
        ("report missing.csv --fail-on worst", "Did you mean 'worse'"),
        ("lineup new.csv -o new.csv", "overwrite an input"),
        ("lesson --seed -1", "whole number"),
        ("new.csv", "report"),
    ],
)
def test_bad_input_is_one_line_and_touches_nothing(residlab, line, cause):
    Path("new-report.html").write_text("earlier")
    before = contents()
    status, out, err = residlab(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert contents() == before


def test_an_undefined_bound_writes_nothing(residlab):
    OLD.assign(actual=0).to_csv("old.csv", index=False)
    before = contents()
    assert residlab("report old.csv --fail-on r2<0")[0] == 2
    assert contents() == before


def test_a_fault_is_not_mistaken_for_the_gate(residlab, monkeypatch):
    monkeypatch.setattr("residlab.pipeline.analyse_model", lambda *_, **__: 1 / 0)
    status, _, err = residlab("report new.csv")
    assert status == 70
    assert "ZeroDivisionError" in err


@pytest.mark.parametrize(
    ("new", "old", "flags"),
    [
        (NEW.drop(columns="actual"), OLD.drop(columns="actual"), "--actuals truth.csv"),
        (NEW.drop(columns="actual"), OLD, "--actuals truth.csv --id id"),
        (NEW.rename(columns={"predicted": "v2"}), OLD, "--predicted v2"),
        (NEW.assign(email="a", note="b"), OLD, "--ignore email --show note"),
        (
            NEW.set_axis(list("kzap"), axis=1),
            OLD.set_axis(list("kzap"), axis=1)[::-1],
            "--actual a --predicted p --id k",
        ),
    ],
)
def test_flags_serve_the_baseline_where_they_fit(residlab, new, old, flags):
    new.to_csv("new.csv", index=False)
    old.to_csv("old.csv", index=False)
    OLD[["id", "actual"]][::-1].to_csv("truth.csv", index=False)
    status, out, err = residlab(f"report new.csv --baseline old.csv --json - {flags}")
    assert status == 0, err
    (change,) = json.loads(out)["comparison"]["models"]
    assert (change["verdict"], change["pairing"]["by"]) == ("worse", "id")
    assert change["metrics"]["mae"]["old"] == pytest.approx(abs(OLD.actual - OLD.predicted).mean())


def test_an_exercise_keeps_the_verdict_off_the_terminal(residlab):
    assert residlab("report --sample fan --exercise -o a.html") == (0, "Report: a.html\n", "")


@pytest.mark.parametrize("has_browser", [True, False])
def test_open(residlab, monkeypatch, has_browser):
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda url: opened.append(url) or has_browser)
    status, _, err = residlab("report new.csv --open -o a#b.html")
    assert (status, opened) == (0, [Path("a#b.html").resolve().as_uri()])
    assert ("no browser" in err) != has_browser


def test_samples(residlab):
    assert [line.split()[0] for line in residlab("samples")[1].splitlines()] == list(SAMPLES)
    assert residlab("samples --copy data")[0] == 0
    assert {path.stem for path in Path("data").iterdir()} == set(SAMPLES)


@pytest.mark.parametrize("command", ["lesson", "lineup new.csv"])
def test_the_seed_decides_the_page(residlab, command):
    first, again, other = (residlab(f"{command} -o - --seed {seed}")[1] for seed in (1, 1, 2))
    assert first and first == again != other


def test_help_and_version(residlab):
    assert residlab("--version") == (0, f"residlab {__version__}\n", "")
    assert residlab("")[0] == 2
    for command in ("", "report", "samples", "lesson", "lineup"):
        status, out, _ = residlab(f"{command} --help")
        assert status == 0
        assert "examples:" in out

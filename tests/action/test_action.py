"""The steps of action.yml, run in a shell."""

import json
import os
import re
import shlex
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import yaml

from residlab.cli import main
from residlab.command.arguments import build_parser
from tests.tables import predictions

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs bash")
ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_bytes())
MARKER = "<!-- residlab:residlab -->"
FAILED = "### ❌ The check failed\n"
WORSE = {"file": "new.csv", "baseline": "old.csv", "fail-on": "worse\n\nrmse > 99\n"}
MISSING = {"file": "missing.csv"}
OWN_INPUTS = {"file", "name", "upload", "comment", "token"}
# The action places the outputs itself, and the rest are for a person at a terminal.
NOT_INPUTS = {"output", "json", "markdown", "help", "open", "sample", "exercise"}
WRITES_A_REPORT = """
flags = dict(each[2:].split("=", 1) for each in sys.argv if "=" in each)
for name in ("output", "json", "markdown"):
    pathlib.Path(flags[name]).write_text(json.dumps({"arguments": sys.argv[1:]}))
"""


@pytest.fixture(autouse=True)
def workspace(tmp_path):
    predictions(zone_shift=8).to_csv(tmp_path / "new.csv", index=False)
    predictions().to_csv(tmp_path / "old.csv", index=False)


@pytest.fixture
def good_comment(api):
    api.add(f"{MARKER}\nAll was well.", api.user)
    return api.comments[0]


@pytest.fixture
def stand_in(tmp_path):
    """A Python whose residlab is the given code."""

    def make(code=WRITES_A_REPORT):
        home = tmp_path / "stand-in"
        venv.create(home, symlinks=True)
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
        (packages / "residlab.py").write_text(f"import json, os, pathlib, sys\n{code}")
        return home / "bin/python"

    return make


def test_no_input_becomes_script_text():
    scripts = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]
    assert scripts
    assert not any("${{" in script for script in scripts)


def test_every_flag_is_an_input(capsys):
    main(["report", "--help"])
    flags = re.findall(r"(?m)^  (?:-\w.*?, )?--([a-z-]+)", capsys.readouterr().out)
    assert set(flags) - NOT_INPUTS == ACTION["inputs"].keys() - OWN_INPUTS


def test_each_input_arrives_as_its_flag(run_action, stand_in):
    given = {name: f"-my {name}" for name in ACTION["inputs"].keys() - OWN_INPUTS}
    done = run_action(given | {"file": "new.csv", "by": "zone\n\n day \n"}, python=stand_in())
    arguments = json.loads(Path(done.outputs["json"]).read_bytes())["arguments"]
    parsed = vars(build_parser().parse_args(arguments))
    assert parsed["by"] == ["zone", "day"]
    for name in given.keys() - {"by"}:
        assert parsed[name.replace("-", "_")] in (given[name], [given[name]])


def test_it_posts_and_then_fails(run_action, api, tmp_path):
    # Modules of the user's, named like ones that venv, pip and residlab import.
    for module in ("tokenize", "json", "numpy"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('Imported from the workspace')")
    done = run_action(WORSE, install=bool(os.environ.get("CI")), PYTHONPATH=str(tmp_path))
    assert (done.status, done.outputs["verdict"]) == (1, "worse"), done.log
    assert "<svg" in Path(done.uploaded["path"]).read_text(encoding="utf-8")
    assert done.summary.startswith(f"{FAILED}\nFailed on `worse`.\n")
    assert done.summary.splitlines()[-1] == (
        "[Open the full report](https://example.com/artifact) · "
        "[Log](https://github.com/owner/project/actions/runs/42) · Commit c0ffee1"
    )
    assert [comment["body"] for comment in api.comments] == [f"{MARKER}\n{done.summary}"]


@pytest.mark.parametrize(
    ("inputs", "problem"),
    [
        (MISSING, "could not make a report"),
        ({"file": "new.csv", "fail-on": "worse"}, "Could not evaluate `worse`."),
        ({"file": "tiny.csv", "fail-on": "rmse>99\ndrift"}, "Could not evaluate `drift`."),
        ({"file": "new.csv", "upload": "false"}, "`upload` must be html, zip or none."),
    ],
)
def test_a_gate_that_cannot_tell_replaces_a_good_comment(
    run_action, good_comment, tmp_path, inputs, problem
):
    predictions(rows=8).to_csv(tmp_path / "tiny.csv", index=False)
    done = run_action(inputs)
    assert (done.status, done.uploaded) == (2, None)
    assert good_comment["body"].startswith(f"{MARKER}\n{FAILED}")
    assert problem in good_comment["body"]
    assert problem in done.log.partition("::error")[2]


@pytest.mark.parametrize(
    "code", ["", "raise ImportError", f"{WRITES_A_REPORT}os.kill(os.getpid(), 9)"]
)
def test_a_command_that_dies_does_not_pass(run_action, stand_in, good_comment, code):
    assert run_action({"file": "new.csv"}, python=stand_in(code)).status == 2
    assert FAILED in good_comment["body"]


def test_a_failed_install_replaces_a_good_comment(run_action, good_comment, tmp_path):
    (tmp_path / "tokenize.py").write_text("raise SystemExit('Imported from the workspace')")
    done = run_action(WORSE, install=True, PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path))
    assert done.failed_step == "install"
    assert (tmp_path / "residlab-venv/bin/pip").exists(), done.log
    assert "could not be run" in good_comment["body"]


@pytest.mark.parametrize("install", [False, True])
@pytest.mark.parametrize(("before", "rest"), [("", ""), ("/opt/own", ":/opt/own")])
def test_python_is_told_where_its_library_is(run_action, tmp_path, install, before, rest):
    python, seen = tmp_path / "tool cache/bin/python", tmp_path / "seen"
    python.parent.mkdir(parents=True)
    python.write_text(
        f'#!/bin/sh\necho "$LD_LIBRARY_PATH" >> {shlex.quote(str(seen))}\n'
        f'[ "$3" != venv ] && exec {shlex.quote(sys.executable)} "$@"\n'
    )
    python.chmod(0o755)
    run_action(MISSING, install=install, python=python, LD_LIBRARY_PATH=before)
    assert seen.read_text().splitlines() == [f"{tmp_path}/tool cache/lib{rest}"] * 2


@pytest.mark.parametrize(
    ("upload", "host", "archive", "link"),
    [
        ("", "github.com", "false", "Open"),
        ("", "tenant.ghe.com", "false", "Open"),
        ("ZIP", "github.com", "true", "Download"),
        ("none", "github.com", None, None),
        ("", "git.example.com", None, None),
        ("zip", "git.example.com", "true", "Download"),
    ],
)
def test_the_upload(run_action, stand_in, upload, host, archive, link):
    inputs = {"file": "new.csv", "upload": upload}
    done = run_action(inputs, python=stand_in(), GITHUB_SERVER_URL=f"https://{host}")
    page = Path(done.outputs["html"])
    assert (done.status, page.exists()) == (0, True)
    assert done.uploaded == (archive and {"name": page.stem, "path": str(page), "archive": archive})
    assert re.findall(r"(\w+) the full report", done.summary) == ([link] if link else [])


def test_a_refusal_falls_back_to_the_summary(run_action, api):
    api.fail("POST", 403)
    done = run_action({"file": "new.csv"}, upload_works=False)
    assert (done.status, api.comments) == (0, [])
    assert "a fork's" in done.log
    assert "zone" in done.summary
    assert FAILED not in done.summary
    assert "Open the full report" not in done.summary


@pytest.mark.parametrize(("comment", "status"), [("False", 0), ("no", 2)])
def test_no_comment_unless_it_is_wanted(run_action, stand_in, api, comment, status):
    done = run_action({"file": "new.csv", "comment": comment}, python=stand_in())
    assert done.summary
    assert (done.status, api.comments) == (status, [])


def test_awkward_inputs_stay_text(run_action, api, tmp_path):
    file, column = "-my $HOME's file.csv", '--guess "$(date)"; v2'
    predictions().rename(columns={"predicted": column}).to_csv(tmp_path / file, index=False)
    done = run_action({"file": file, "predicted": column, "name": "eu/west --> 1"})
    assert done.status == 0
    assert json.loads(Path(done.outputs["json"]).read_bytes())["models"][0]["predicted"] == column
    assert api.comments[0]["body"].splitlines()[0].count("-->") == 1
    assert done.log.startswith("::stop-commands::")

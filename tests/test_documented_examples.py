"""The examples in the pages on the front doors are run as they are written."""

import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
import yaml

from residlab import GateFailure, Report, diagnose, load_sample
from residlab.analysis.checks.notices import Code
from residlab.cli import main
from residlab.command.arguments import build_parser
from tests.tables import predictions

ROOT = Path(__file__).parent.parent
posix = pytest.mark.skipif(os.name != "posix", reason="needs bash")


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
    assert found
    return found


def shell(script, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path} | variables
    return subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


@pytest.fixture
def project():
    """A repository whose last commit made the model worse."""
    Path("predict.py").write_text("import shutil, sys; shutil.copy('model.txt', sys.argv[1])")
    commit = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit"
    for shift in (0, 8):
        predictions(zone_shift=shift).to_csv("model.txt", index=False)
        shell(f"git init -q && git add . && {commit} -qm change").check_returncode()


@pytest.mark.parametrize(
    "page", ["python.md", "metrics.md", "forecasts.md", "patterns/influence.md"]
)
def test_python_examples(page):
    exec("\n".join(blocks(page, "python")), {})


@pytest.mark.parametrize("page", ["command.md", "metrics.md"])
def test_command_examples(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line


def test_the_verdict_on_the_page_on_forecasts(capsys):
    assert main(shlex.split(blocks("forecasts.md", "sh")[0])[1:]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.startswith(blocks("forecasts.md", "text")[0].strip())


@pytest.mark.parametrize("pattern", sorted(page.stem for page in ROOT.glob("docs/patterns/*.md")))
def test_a_patterns_page_shows_it_and_then_its_fix(pattern):
    for line in blocks(f"patterns/{pattern}.md", "sh")[0].splitlines():
        assert main([*shlex.split(line)[1:], "--json", "out.json"]) == 0
        (model,) = json.loads(Path("out.json").read_bytes())["models"]
        named = [finding["pattern"] for finding in model["findings"]]
        named += ["influence"] if model["influence"] and model["influence"]["rows"] else []
        assert (pattern in named) != line.endswith("-fixed")


def names_in(page):
    return set(re.findall(r"`(?:report\.)?(\w+)", (ROOT / "docs" / page).read_text("utf-8")))


def test_every_keyword_attribute_notice_and_metric_is_documented():
    keywords = list(inspect.signature(diagnose).parameters)[1:]
    attributes = [name for name in vars(Report) if not name.startswith("_")]
    data = diagnose(load_sample("healthy")).to_dict()
    fields = [*data, *data["models"][0]]
    assert {*keywords, *attributes, *fields, *get_args(Code)} - names_in("python.md") == set()
    assert set(data["models"][0]["metrics"]) - names_in("metrics.md") == set()


@pytest.mark.parametrize("command", ["", "report", "samples", "lesson", "lineup"])
def test_help_has_valid_examples_and_only_documented_flags(command, capsys):
    main(f"{command} --help".split())
    text = capsys.readouterr().out
    for example in re.findall(r"^  residlab (.+?)(?:  .*)?$", text, re.M):
        assert build_parser().parse_args(shlex.split(example)).command
    manual = (ROOT / "docs/command.md").read_text(encoding="utf-8")
    assert [flag for flag in re.findall(r"--[a-z-]+", text) if flag not in manual] == []


@posix
def test_the_workflow_passes_actionlint(project):
    if not shutil.which("actionlint") and not os.environ.get("CI"):
        pytest.skip("actionlint is not installed")
    # As a local action, its inputs and metadata are checked too.
    shutil.copy(ROOT / "action.yml", ".")
    workflow = Path(".github/workflows/model.yml")
    workflow.parent.mkdir(parents=True)
    workflow.write_text(blocks("pull-requests.md", "yaml")[0].replace("OWNER/residlab@REF", "./"))
    done = shell("actionlint")
    assert done.returncode == 0, done.stdout + done.stderr


@posix
def test_the_workflows_files_fail_the_pytest_check(project, tmp_path):
    steps = yaml.safe_load(blocks("pull-requests.md", "yaml")[0])["jobs"]["residuals"]["steps"]
    shell(steps[-2]["run"], RUNNER_TEMP=str(tmp_path), GITHUB_WORKSPACE=os.getcwd())
    exec(blocks("pull-requests.md", "python")[0], names := {})
    with pytest.raises(GateFailure, match="worse"):
        names["test_the_model_is_no_worse"]()


@posix
def test_the_gitlab_job(project, tmp_path):
    job = yaml.safe_load(blocks("pull-requests.md", "yaml")[1])["residuals"]
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD^", "CI_PROJECT_DIR": os.getcwd()}
    done = shell("\n".join(job["script"]), TMPDIR=str(tmp_path), **variables)
    assert done.returncode == 1
    assert "Failed on 'worse'" in done.stderr
    assert all(map(os.path.exists, job["artifacts"]["paths"]))

"""Stand-ins for GitHub: its REST API on loopback, and a runner for the action's steps."""

import importlib
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
BOT = {"login": "github-actions[bot]", "type": "Bot"}
PULL_REQUEST = {"pull_request": {"number": 7, "head": {"sha": "c0ffee1"}}}
NOW = 1_000_000


class Handler(BaseHTTPRequestHandler):
    """The repository owner/project, in which only pull request 7 takes comments."""

    def answer(self):
        url, api = urlsplit(self.path), self.server
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        route = f"{self.command} {url.path.removeprefix('/repos/owner/project')}"
        fault = next((each for each in api.faults if route.startswith(each.route)), None)
        if not fault or fault.lands:
            status, reply = self.serve(route, dict(parse_qsl(url.query)), sent)
        if fault:
            api.faults.remove(fault)
            status, reply = fault.status, {"message": fault.message}
        if status is None:
            return
        self.send_response(status)
        for name, value in fault.headers.items() if fault else ():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def serve(self, route, query, sent):
        api = self.server
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        window = slice((page - 1) * size, page * size)
        if self.headers["Authorization"] != "Bearer test-token":
            return 401, {}
        if route == "GET /user":
            return (403, {}) if api.user is BOT else (200, api.user)
        if route == "GET /pulls":
            return 200, [p for p in api.pulls if p["head"]["label"] == query["head"]][window]
        if route == "GET /issues/7/comments":
            return 200, api.comments[window]
        if route == "POST /issues/7/comments":
            api.add(sent["body"], api.user)
            return 201, {}
        if route.startswith("PATCH /issues/comments/"):
            api.comments[int(route.rpartition("/")[2])].update(sent)
            return 200, {}
        return 404, {}

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


class Api(HTTPServer):
    user = BOT  # whose token the action holds

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.comments, self.pulls, self.faults = [], [], []

    def add(self, body, user):
        self.comments.append({"id": len(self.comments), "body": body, "user": user})

    def fail(self, route, status, headers=None, message="", times=1, lands=False):
        """A status of None hangs up. If the request `lands`, it takes effect all the same."""
        fault = {"route": route, "status": status, "headers": headers or {}, "message": message}
        self.faults += [SimpleNamespace(**fault, lands=lands)] * times


@pytest.fixture
def api():
    with Api() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def runner(api, tmp_path):
    """The variables that a runner sets."""
    return {
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_API_URL": f"http://127.0.0.1:{api.server_port}",
        "GITHUB_EVENT_PATH": str(tmp_path / "event"),
        "GITHUB_OUTPUT": str(tmp_path / "output"),
        "GITHUB_REPOSITORY": "owner/project",
        "GITHUB_RUN_ID": "42",
        "GITHUB_SERVER_URL": "https://github.com",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "RUNNER_OS": "Linux",
        "RUNNER_TEMP": str(tmp_path),
    }


@pytest.fixture
def publish(runner, tmp_path, monkeypatch, capsys):
    """Publishes "New result" in this process, where the clock stands still at NOW."""
    (tmp_path / "report.md").write_text("New result")
    step = next(step for step in ACTION["runs"]["steps"] if step["id"] == "publish")
    given = {"INPUTS_TOKEN": "test-token", "REPORT_SUMMARY": str(tmp_path / "report.md")}
    for name, value in (runner | dict.fromkeys(step["env"], "") | given).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.syspath_prepend(ROOT / "action")
    pauses = []
    monkeypatch.setattr("github_api.sleep", pauses.append)
    monkeypatch.setattr("github_api.time", lambda: NOW)

    def run(event=PULL_REQUEST):
        (tmp_path / "event").write_text(json.dumps(event))
        importlib.import_module("publish").main()
        assert "New result" in (tmp_path / "summary").read_text(encoding="utf-8")
        warning = capsys.readouterr().out.partition("::warning")[2]
        return SimpleNamespace(pauses=pauses, warning=warning)

    run.now = NOW
    return run


def is_due(step, context, failed):
    """Reads the two kinds of condition that action.yml has."""
    terms = step.get("if", "").removeprefix("${{ ").removesuffix(" }}").split(" && ")
    if failed and "!cancelled()" not in terms:
        return False
    needed = [re.fullmatch(r"(\S+) != ''", t)[1] for t in terms if t not in ("", "!cancelled()")]
    return all(map(context.get, needed))


@pytest.fixture
def run_action(runner, tmp_path):
    """Runs the steps in tmp_path. Only with `install` is the slow installing step really run."""

    def run(inputs, install=False, upload_works=True, python=sys.executable, **variables):
        assert inputs.keys() <= ACTION["inputs"].keys()
        output, summary = tmp_path / "output", tmp_path / "summary"
        (tmp_path / "event").write_text(json.dumps(PULL_REQUEST))
        summary.write_text("")
        context = {"github.token": "test-token"}

        def fill(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context.get(found[1], ""), text)

        for name, spec in ACTION["inputs"].items():
            context[f"inputs.{name}"] = inputs.get(name, fill(spec.get("default", "")))
        result = SimpleNamespace(status=0, failed_step=None, log="", uploaded=None)
        for step in ACTION["runs"]["steps"]:
            if not is_due(step, context, result.failed_step):
                continue
            if step["id"] == "python":
                outputs = {"python-path": str(python)}
            elif step["id"] == "install" and not install:
                outputs = {"python": str(python)}
            elif step["id"] == "upload":
                result.uploaded = {name: fill(value) for name, value in step["with"].items()}
                outputs = {"artifact-url": "https://example.com/artifact" if upload_works else ""}
            else:
                output.write_text("")
                env = os.environ | runner | variables
                env |= {name: fill(value) for name, value in step["env"].items()}
                if step["id"] == "publish":
                    env["no_proxy"] = "127.0.0.1"
                shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
                done = subprocess.run(shell, cwd=tmp_path, env=env, capture_output=True, text=True)
                result.log += done.stdout + done.stderr
                if done.returncode:
                    assert step["id"] in ("install", "gate"), result.log
                    result.status, result.failed_step = done.returncode, step["id"]
                outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
            context |= {f"steps.{step['id']}.outputs.{name}": v for name, v in outputs.items()}
        result.summary = summary.read_text(encoding="utf-8")
        result.outputs = {name: fill(spec["value"]) for name, spec in ACTION["outputs"].items()}
        return result

    return run

"""The action's first half: run the command, and hand its results to the later steps.

It succeeds whatever the command says, so that the result is posted before the gate is applied.
"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs

PASSED, FAILED, CANNOT_TELL = 0, 1, 2  # as the command's exit statuses


def run(paths: dict[str, Path]) -> tuple[int, str]:
    """The command's exit status, and what it printed."""
    flags = [f"--{flag}={value}" for flag in inputs.FLAGS for value in inputs.given(flag)]
    flags += [f"--{flag}={path}" for flag, path in paths.items()]
    # -I keeps modules in the workspace from standing in for the installed ones.
    command = [sys.executable, "-I", "-X", "utf8", "-m", "residlab", "report", *flags, "--"]
    done = subprocess.run(
        [*command, *inputs.given("file")],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.returncode, done.stdout.decode("utf-8", "replace")


def log(text: str) -> None:
    """Print text that holds users' labels, which the runner must not take for its commands."""
    token = secrets.token_hex()
    sys.stdout.buffer.write(f"::stop-commands::{token}\n{text}\n::{token}::\n".encode())


def problem(said: str, has_report: bool) -> str:
    """Names only the workflow's conditions: the cause may quote a cell, so it stays in the log."""

    def named(phrase: str) -> str:
        found = (text for text in inputs.given("fail-on") if f"{phrase} '{text}'" in said)
        return ", ".join(f"`{text}`" for text in dict.fromkeys(found))

    if failed := named("Failed on"):
        return f"Failed on {failed}."
    if unknown := named("Cannot evaluate"):
        return f"Could not evaluate {unknown}. The job's log says why."
    return f"{'' if has_report else 'residlab could not make a report. '}The job's log says why."


def diagnose() -> dict[str, object]:
    if mistake := inputs.mistake():
        return {"status": CANNOT_TELL, "problem": mistake}
    folder = Path(tempfile.mkdtemp(prefix="residlab-", dir=os.environ["RUNNER_TEMP"]))
    # This becomes the artifact's name, which cannot be used twice in a run, or its re-runs.
    page = folder / f"{inputs.key()}-report-{secrets.token_hex(3)}.html"
    results, summary = folder / "report.json", folder / "summary.md"
    status, said = run({"output": page, "json": results, "markdown": summary})
    log(said)

    has_report = all(path.exists() for path in (page, results, summary))
    # Python itself exits with 1 when it cannot start, and a killed process may give anything.
    if status not in (PASSED, FAILED) or not has_report:
        status = CANNOT_TELL
    outputs: dict[str, object] = {"status": status}
    if status != PASSED:
        outputs["problem"] = problem(said, has_report)
    if has_report:
        verdict = (json.loads(results.read_bytes()).get("comparison") or {}).get("verdict", "")
        outputs |= {"html": page, "json": results, "summary": summary, "verdict": verdict}
        if (upload := inputs.upload()) != "none":
            outputs |= {"artifact": page.stem, "archive": json.dumps(upload == "zip")}
    return outputs


def main() -> None:
    outputs = diagnose()
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as file:
        file.writelines(f"{name}={value}\n" for name, value in outputs.items())


if __name__ == "__main__":
    main()

"""What only a real process shows: pipes, signals, encodings and terminals."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.tables import predictions

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")
REPORT = [sys.executable, "-m", "residlab", "report"]
CSV = predictions(zone_shift=8).replace({"zone": {"C": "東京"}}).to_csv(index=False).encode()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.txt").write_bytes(CSV)


def test_a_terminal_that_cannot_encode_a_label():
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [*REPORT, "-", "--markdown", "-", "--fail-on", "drift"]
    done = subprocess.run(command, input=CSV, capture_output=True, env=env)
    assert done.returncode == 1
    assert "東京" in done.stdout.decode()
    assert "\\u6771\\u4eac" in done.stderr.decode("ascii")
    assert b" -> about" in done.stderr
    assert "東京" in Path("stdin-report.html").read_text(encoding="utf-8")


def test_closed_streams_and_an_unknown_backend_do_no_harm():
    env = os.environ | {"MPLBACKEND": "not-installed"}
    done = subprocess.run([*REPORT, "model.txt"], env=env, preexec_fn=lambda: os.closerange(0, 3))
    assert done.returncode == 0
    assert Path("model-report.html").exists()


def test_redirected_streams_cannot_overwrite_the_input():
    with open("model.txt", "rb") as source, open("model.txt", "ab") as appended:
        read = subprocess.run([*REPORT, "-", "-o", "model.txt"], stdin=source, stderr=PIPE)
        written = subprocess.run([*REPORT, "model.txt", "-o", "-"], stdout=appended, stderr=PIPE)
    assert (read.returncode, written.returncode) == (2, 2)
    assert Path("model.txt").read_bytes() == CSV


@pytest.mark.parametrize(("gate", "status", "lines"), [("fan", 141, 1), ("drift", 1, 2)])
def test_a_closed_pipe_spoils_neither_the_files_nor_the_gate(gate, status, lines):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*REPORT, "model.txt", "--json", "-", "--fail-on", gate]
    done = subprocess.run(command, stdout=writer, stderr=PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr.count(b"\n")) == (status, lines)
    assert Path("model-report.html").exists()


def interruptible():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits SIG_IGN


def test_a_long_run_shows_progress_on_a_terminal_and_stops_on_ctrl_c():
    Path("stdin-report.html").write_text("earlier")
    screen, terminal = os.openpty()
    options = {"stdin": PIPE, "stderr": terminal, "preexec_fn": interruptible}
    with subprocess.Popen([*REPORT, "-"], **options) as process:
        os.close(terminal)
        shown = b""
        while b"Reading the predictions... " not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert os.read(screen, 10_000).endswith(b" \rresidlab: Interrupted.\r\n")
    os.close(screen)
    assert Path("stdin-report.html").read_text() == "earlier"


def test_ctrl_c_while_writing_leaves_no_draft():
    os.mkfifo("pipe")
    command = [*REPORT, "model.txt", "--json", "pipe"]
    with subprocess.Popen(command, stderr=PIPE, preexec_fn=interruptible) as process:
        while process.poll() is None and not any(Path().glob(".residlab-*")):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.05)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b"residlab: Interrupted.\n"
    assert sorted(os.listdir()) == ["model.txt", "pipe"]

import io
import time

from residlab.command import console


def test_progress_is_silent_when_piped(monkeypatch, capsys):
    monkeypatch.setattr(console, "QUIET_SECONDS", 0)
    with console.Progress() as announce:
        announce("Reading")
        time.sleep(0.05)
    assert capsys.readouterr() == ("", "")


def test_control_characters_are_spelled_out():
    console.tell("a\x1b[2Jb\nc", stream := io.StringIO())
    assert stream.getvalue() == "a\\x1b[2Jb\nc\n"


def test_progress_needs_no_escape_codes(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(console, "QUIET_SECONDS", 0)
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with console.Progress() as announce:
        announce("Reading")
        while "Reading" not in terminal.getvalue():
            time.sleep(0.01)
    assert "\x1b" not in terminal.getvalue()
    assert terminal.getvalue().endswith(" \r")

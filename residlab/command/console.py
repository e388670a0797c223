"""Talking to the terminal: plain lines, and progress on long runs."""

import shutil
import sys
import threading
import time
from contextlib import suppress
from typing import TextIO

QUIET_SECONDS = 1.5  # runs shorter than this show no progress
_STAND_INS = {"→": "->", "−": "-", "·": "|", "²": "2", "×": "x", "…": "..."}


def tell(text: str, stream: TextIO) -> None:
    """Print, with escapes for control characters and for whatever the terminal cannot encode."""
    plain = "".join(c if c == "\n" or not _is_control(c) else ascii(c)[1:-1] for c in text)
    encoding = stream.encoding or "utf-8"
    for symbol, stand_in in _STAND_INS.items():
        if not symbol.encode(encoding, "ignore"):
            plain = plain.replace(symbol, stand_in)
    print(plain.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def complain(message: str) -> None:
    with suppress(OSError):  # there is nowhere left to say so
        tell(f"residlab: {message}", sys.stderr)


def blank_line() -> str:
    """Clears the terminal's line with spaces, as older Windows consoles print escape codes."""
    return f"\r{' ' * _width()}\r"


def _width() -> int:
    return shutil.get_terminal_size().columns - 1


def _is_control(character: str) -> bool:
    return character < " " or "\x7f" <= character <= "\x9f"


class Progress:
    """Shows the current step and the time so far on one line, if standard error is a terminal."""

    def __init__(self) -> None:
        self._step = "Starting"
        self._done = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __call__(self, step: str) -> None:
        self._step = step

    def __enter__(self) -> Progress:
        if sys.stderr.isatty():
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        if self._painter.is_alive():
            self._painter.join()

    def _paint(self) -> None:
        start = time.monotonic()
        if self._done.wait(QUIET_SECONDS):
            return
        with suppress(OSError):
            while not self._done.is_set():
                line = f"{self._step}... {time.monotonic() - start:.0f} s"
                print(blank_line() + line[: _width()], end="", file=sys.stderr, flush=True)
                self._done.wait(0.25)
            print(blank_line(), end="", file=sys.stderr, flush=True)

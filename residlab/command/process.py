"""Sets up and ends the command's own short-lived process. The library does none of this."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader
from typing import NoReturn

from residlab.command.console import blank_line

INTERRUPTED = 130


def run_and_exit(main: Callable[[], int]) -> NoReturn:
    _prepare()
    status = INTERRUPTED  # unless main returns
    # Registered first, so it runs after the libraries' own clean-up, and skips only the teardown.
    atexit.register(lambda: _leave(status))
    status = main()
    sys.exit(status)


@contextmanager
def unwinding_on_interrupt() -> Iterator[None]:
    """For work that must clean up after itself, Ctrl-C raises KeyboardInterrupt as usual."""
    if signal.getsignal(signal.SIGINT) is not _stop:
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, _stop)


class _IdleModules:
    """scipy fetches every attribute of numpy, and so would import these, and with them pytest."""

    NAMES = ("numpy.f2py", "numpy.testing")

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self.NAMES else None
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
        return spec


def _prepare() -> None:
    sys.meta_path.insert(0, _IdleModules())
    # The matrices are small, so BLAS's threads would only cost time to start and to wait on.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage.
    gc.set_threshold(1_000_000)
    # No window is opened, and a notebook's shell may name a backend that is not installed here.
    os.environ.pop("MPLBACKEND", None)
    # Its remarks on font caches and read-only home folders have no bearing on the result.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _stop)


def _stop(*_: object) -> NoReturn:
    """Libraries turn KeyboardInterrupt into other errors, or wait for their threads."""
    with suppress(OSError):
        os.write(2, f"{blank_line() if os.isatty(2) else ''}residlab: Interrupted.\n".encode())
    os._exit(INTERRUPTED)


def _leave(status: int) -> NoReturn:
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)

"""The command's front door: how each outcome becomes an exit status."""

import sys
from collections.abc import Sequence
from typing import NoReturn

from residlab.command import actions
from residlab.command.arguments import build_parser
from residlab.command.console import complain
from residlab.command.process import INTERRUPTED, run_and_exit
from residlab.errors import InputError

BAD_INPUT = 2
INTERNAL_ERROR = 70  # not Python's usual 1, which would read as a gate that failed


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status, with no lasting effect on the process."""
    parser = build_parser()
    try:
        given = parser.parse_args(argv)
        if given.command is None:
            parser.print_help(sys.stderr)
            return BAD_INPUT
        return actions.COMMANDS[given.command](given)
    except SystemExit:  # --help and --version
        return 0
    except InputError as error:
        complain(str(error))
        return BAD_INPUT
    except MemoryError:
        complain("Out of memory. Use fewer rows, or leave columns out with --ignore.")
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("Interrupted.")
        return INTERRUPTED
    except Exception:
        sys.excepthook(*sys.exc_info())
        complain("This is a fault in residlab. Please report it, with the lines above.")
        return INTERNAL_ERROR


def run() -> NoReturn:
    """The installed script."""
    run_and_exit(main)

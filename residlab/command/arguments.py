"""The command's flags and help. Nothing slow is imported here."""

import argparse
from typing import Any, NoReturn

from residlab import __version__
from residlab.errors import InputError
from residlab.options import DEFAULT_TOLERANCE

_EXAMPLES = """\
examples:
  residlab report --sample delivery --open     see a report now
  residlab report model.csv                    write model-report.html
  residlab report new.csv --baseline old.csv --fail-on worse
  residlab lesson --seed 7                     a lesson with its own quiz

Each command has its own help, such as: residlab report --help"""

_REPORT_EXAMPLES = """\
examples:
  residlab report model.csv --open
  residlab report model.csv --actual price --predicted ridge --predicted forest
  residlab report predictions.csv --actuals truth.csv --id order_id
  residlab report --sample claims --objective poisson --by area
  residlab report new.csv --baseline old.csv --fail-on worse --markdown pr.md
  residlab report model.csv --fail-on drift --fail-on 'rmse>5' --json -
  residlab report --sample delivery --exercise

A PATH of - is standard output, which then carries nothing else.

exit status:
  0  done
  1  a --fail-on condition holds; every output was still written
  2  bad input or usage; no output file was touched"""

_FILE = (
    "predictions: CSV (also compressed), JSON, Parquet, Excel, or a folder of parts; - for stdin"
)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See: {self.prog} --help")


class _Once(argparse.Action):
    """Refuses a second value, where argparse would drop the first, and an empty one."""

    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: Any, *_: Any
    ) -> None:
        if getattr(given, self.dest) is not None:
            raise argparse.ArgumentError(self, "give it only once")
        if value == "":
            raise argparse.ArgumentError(self, "it is empty; is a shell variable unset?")
        setattr(given, self.dest, value)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="residlab",
        description="Reads a regression model's residuals and says what is wrong, where,\n"
        "and what to try next.",
        epilog=_EXAMPLES,
    )
    parser.add_argument("--version", action="version", version=f"residlab {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, purpose: str, examples: str) -> argparse.ArgumentParser:
        sentence = f"{purpose[0].upper()}{purpose[1:]}."
        added = commands.add_parser(name, help=purpose, description=sentence, epilog=examples)
        added.register("action", None, _Once)
        return added

    _report(command("report", "diagnose predictions and write one HTML page", _REPORT_EXAMPLES))
    command(
        "samples",
        "list the simulated samples, or copy them",
        "examples:\n  residlab samples\n  residlab samples --copy class-data",
    ).add_argument("--copy", metavar="FOLDER", help="copy the CSV files into this folder")

    lesson = command(
        "lesson",
        "write a lesson on reading residuals, with a quiz",
        "examples:\n  residlab lesson --open\n  residlab lesson --seed 7 -o group-7.html",
    )
    _page(lesson, "residlab-lesson.html")
    _seed(lesson, "another seed gives another quiz (default: 0)")

    lineup = command(
        "lineup",
        "hide a residual plot among 19 with no pattern",
        "examples:\n  residlab lineup model.csv --open\n  residlab lineup --sample mystery-a",
    )
    _source(lineup)
    _page(lineup, "lineup-CODE.html")
    _seed(lineup, "another seed gives other decoys and another hiding place (default: 0)")
    return parser


def _report(parser: argparse.ArgumentParser) -> None:
    columns = _source(parser)
    columns.add_argument(
        "--show", metavar="COL", action="append", default=[], help="add to the worst-rows table"
    )
    columns.add_argument(
        "--ignore",
        metavar="COL",
        action="append",
        default=[],
        help="keep out of the analysis and of every output",
    )
    model = parser.add_argument_group("the model and its rows")
    model.add_argument(
        "--objective",
        metavar="WHAT",
        help="mean (the default), median, quantile:0.9, poisson, gamma or tweedie:1.5",
    )
    model.add_argument("--sample-weight", metavar="COL", help="weights for every figure")
    model.add_argument("--split", metavar="COL", help="marks training and held-out rows")
    model.add_argument(
        "--by", metavar="COL", action="append", help="scores for each group or range; repeatable"
    )
    forecasts = parser.add_argument_group("back-tests and intervals (usual names need no flags)")
    forecasts.add_argument("--series", metavar="COL", help="names each series")
    forecasts.add_argument("--time", metavar="COL", help="the time that a row is for")
    forecasts.add_argument("--cutoff", metavar="COL", help="the last time that the model saw")
    forecasts.add_argument("--horizon", metavar="COL", help="periods ahead")
    forecasts.add_argument("--lower", metavar="COL", help="an interval's lower bound")
    forecasts.add_argument("--upper", metavar="COL", help="its upper bound")
    forecasts.add_argument("--level", metavar="SHARE", help="the coverage it claims, such as 0.9")
    outputs = _page(parser, "NAME-report.html")
    outputs.add_argument("--json", metavar="PATH", help="also write the results as JSON")
    outputs.add_argument("--markdown", metavar="PATH", help="also write a pull-request summary")
    outputs.add_argument(
        "--exercise",
        action="store_true",
        help="for students: fold the verdict and all names away, in exercise-CODE.html",
    )
    gate = parser.add_argument_group("comparing and gating")
    gate.add_argument("--baseline", metavar="FILE", help="earlier predictions to compare with")
    gate.add_argument(
        "--tolerance",
        metavar="SHARE",
        help=f"the rise in loss that still counts as the same (default: {DEFAULT_TOLERANCE})",
    )
    gate.add_argument(
        "--fail-on",
        metavar="WHAT",
        action="append",
        default=[],
        help="exit 1 on: worse, new-finding, a pattern such as drift, any (pattern), "
        "or a quoted bound such as 'rmse>5' or 'r2<0.8'; may be repeated",
    )


def _source(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    parser.add_argument("file", metavar="FILE", nargs="?", help=_FILE)
    group = parser.add_argument_group("input (columns with usual names need no flags)")
    group.add_argument("--sample", metavar="NAME", help="in place of FILE; see: residlab samples")
    group.add_argument("--actual", metavar="COL", action="append", help="the true values")
    group.add_argument(
        "--predicted", metavar="COL", action="append", help="the predictions; repeat for each model"
    )
    group.add_argument("--actuals", metavar="FILE", help="a second file with the true values")
    group.add_argument(
        "--id", metavar="COL", action="append", help="names each row, and joins files"
    )
    group.add_argument("--encoding", metavar="NAME", help="such as cp1252 (default: detected)")
    return group


def _page(parser: argparse.ArgumentParser, default: str) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="PATH", help=f"the page (default: {default})")
    group.add_argument("--open", action="store_true", help="open the page in a browser")
    return group


def _seed(parser: argparse.ArgumentParser, purpose: str) -> None:
    def whole_number(text: str) -> int:
        if not text.isdecimal():
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
        return int(text)

    parser.add_argument("--seed", metavar="N", type=whole_number, help=purpose)

"""What each command does. Usage is checked before anything slow is imported."""

import os
import sys
import zlib
from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
lazy import webbrowser

from residlab import outputs
from residlab.command.console import Progress, complain, tell
from residlab.command.process import unwinding_on_interrupt
from residlab.errors import InputError
from residlab.options import Options
from residlab.outputs import STANDARD_STREAM, Destination
from residlab.teaching.samples import SAMPLES, copy_samples, sample_path
lazy from residlab import gate
lazy from residlab.pipeline import examine
lazy from residlab.reading import read_table
lazy from residlab.rendering.terminal import render_text
lazy from residlab.report import Report
lazy from residlab.teaching.lesson import render_lesson
lazy from residlab.teaching.lineup import render_lineup

GATE_FAILED = 1
PIPE_CLOSED = 141  # what a shell gives for SIGPIPE
_SILENT_GATE = "In an exercise, only the exit status says whether a --fail-on condition holds."
_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zip", ".zst")


def report(given: Namespace) -> int:
    source = _source(given)
    inputs = _inputs(source, given.baseline, given.actuals)
    default = _veiled("exercise", source) if given.exercise else f"{_stem(source)}-report.html"
    page = _page(given, default)
    wanted = {"Report": page, "JSON": given.json, "Markdown": given.markdown}
    places = _places(wanted, inputs)
    options = Options.of(**vars(given))

    with Progress() as announce:
        conditions = gate.parse(given.fail_on, has_baseline=given.baseline is not None)

        diagnosis = examine(source, given.baseline, options, announce)
        failures = gate.failures(conditions, diagnosis)
        announce("Drawing the page")
        result = Report(diagnosis)
        render: dict[str, Callable[[], str]] = {
            "Report": lambda: result.to_html(exercise=given.exercise),
            "JSON": result.to_json,
            "Markdown": result.to_markdown,
        }
        texts = {kind: render[kind]() for kind in places}
        # An exercise would be spoiled by its answer on the projector.
        summary = _SILENT_GATE * bool(given.fail_on) if given.exercise else render_text(diagnosis)

    status = _deliver(places, texts, summary, given.open)
    for failure in () if given.exercise else failures:
        complain(failure)
    return GATE_FAILED if failures else status


def lesson(given: Namespace) -> int:
    places = _places({"Lesson": _page(given, "residlab-lesson.html")}, frozenset())
    with Progress() as announce:
        announce("Drawing the lesson")
        page = render_lesson(given.seed or 0)
    return _deliver(places, {"Lesson": page}, "", given.open)


def lineup(given: Namespace) -> int:
    source = _source(given)
    inputs = _inputs(source, given.actuals)
    places = _places({"Lineup": _page(given, _veiled("lineup", source))}, inputs)
    with Progress() as announce:
        announce("Reading the predictions")
        table = read_table(source, Options.of(**vars(given)))
        announce("Drawing the lineup")
        page = render_lineup(table, given.seed or 0)
    return _deliver(places, {"Lineup": page}, "", given.open)


def samples(given: Namespace) -> int:
    if given.copy is not None:
        lines = [f"Copied {len(copy_samples(given.copy))} simulated samples to {given.copy}"]
    else:
        width = max(map(len, SAMPLES))
        lines = [f"{name:{width}}  {story} (simulated)" for name, story in SAMPLES.items()]
    return _deliver({}, {}, "\n".join(lines), show=False)


COMMANDS = {command.__name__: command for command in (report, lesson, lineup, samples)}


def _source(given: Namespace) -> str:
    if (given.file is None) == (given.sample is None):
        raise InputError(
            f"Give either a FILE or --sample NAME, as in: residlab {given.command} model.csv"
        )
    return given.file if given.sample is None else str(sample_path(given.sample))


def _inputs(*names: str | None) -> frozenset[outputs.Identity]:
    if names.count(STANDARD_STREAM) > 1:
        raise InputError("Only one input can be standard input. Give the other as a file.")
    if STANDARD_STREAM in names and sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a table in, or give a file.")
    return outputs.identities(names)


def _stem(source: str) -> str:
    if source == STANDARD_STREAM:
        return "stdin"
    path = Path(os.path.abspath(source))
    return Path(path.stem).stem if path.suffix.lower() in _COMPRESSIONS else path.stem


def _veiled(kind: str, source: str) -> str:
    """A page's name that differs from file to file, but gives nothing of the file's name away."""
    return f"{kind}-{zlib.crc32(os.fsencode(_stem(source))) % 16**6:06x}.html"


def _page(given: Namespace, default: str) -> str:
    if given.open and given.output == STANDARD_STREAM:
        raise InputError("--open needs the page in a file. Give -o a path, or leave it out.")
    return default if given.output is None else given.output


def _places(
    wanted: Mapping[str, str | None], inputs: frozenset[outputs.Identity]
) -> dict[str, Destination]:
    names = {kind: name for kind, name in wanted.items() if name is not None}
    return dict(zip(names, outputs.destinations(list(names.values()), inputs), strict=True))


def _deliver(
    places: Mapping[str, Destination], texts: Mapping[str, str], summary: str, show: bool
) -> int:
    """Write the outputs, of which the page is the first, and say what was found and where."""
    files = {kind: place for kind, place in places.items() if place.file is not None}
    paths = "\n".join(f"{kind}: {place.name}" for kind, place in files.items())
    stdout_is_taken = any(place.is_stdout for place in places.values())
    try:
        with unwinding_on_interrupt():
            outputs.write({place: texts[kind] for kind, place in places.items()})
        if message := "\n\n".join(filter(None, [summary.rstrip(), paths])):
            tell(message, sys.stderr if stdout_is_taken else sys.stdout)
    except OSError as error:
        written = " Every file was still written." if files else ""
        complain(f"The output was cut short: {error.strerror}.{written}")
        return PIPE_CLOSED
    if show:
        _open(next(iter(places.values())))
    return 0


def _open(page: Destination) -> None:
    if page.file is None or not webbrowser.open(page.file.as_uri()):
        complain(f"Found no browser to open. Open {page.name} yourself.")

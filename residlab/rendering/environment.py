"""The Jinja environment that every page and sentence comes from."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import (
    Environment,
    FileSystemBytecodeCache,
    PackageLoader,
    StrictUndefined,
    select_autoescape,
)
from jinja2.bccache import Bucket
from markupsafe import Markup

from residlab.rendering import escaping, numbers, units
from residlab.rendering.date_code import parse_dates
from residlab.rendering.figures.palette import DARK, LIGHT
from residlab.rendering.phrases import notes

if TYPE_CHECKING:
    from residlab.rendering.figures.plot import Plot

_FILTERS = (
    numbers.aligned,
    numbers.count,
    numbers.counted,
    numbers.exact,
    numbers.listed,
    numbers.magnitude,
    numbers.moment,
    numbers.number,
    numbers.percent,
    numbers.position,
    numbers.rough,
    numbers.score,
    numbers.signed,
    escaping.literal,
    escaping.markdown,
    escaping.printable,
    escaping.short,
    units.unit,
)


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling the templates takes ten times as long as drawing a page, so runs share the work.

    The cache holds no user data, and a report never fails for want of it.
    """

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("residlab.templates", "."),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    with suppress(OSError, RuntimeError):  # no private temporary folder is to be had
        jinja.bytecode_cache = _CompiledTemplates(pattern="residlab-%s.cache")
    jinja.filters.update({function.__name__: function for function in _FILTERS})
    jinja.filters.update(sentence=notes.note, parse_dates=parse_dates)
    jinja.globals.update(say=say, figure=figure, palettes={"light": LIGHT, "dark": DARK})
    return jinja


def render(template: str, /, **context: Any) -> str:
    return environment().get_template(template).render(context)


def say(macro: str, /, *args: Any, **kwargs: Any) -> str:
    """One line of plain text: "fan.title" is the macro `title` of wording/fan.txt.

    Pages call this rather than import the macro, which would mark users' text as safe HTML.
    """
    file, name = macro.split(".")
    module = environment().get_template(f"wording/{file}.txt").module
    return escaping.printable(getattr(module, name)(*args, **kwargs))


def figure(plot: Plot) -> Markup:
    """A plot as HTML that fills the width it is given."""
    # Imported here so that plain text never waits for matplotlib.
    from residlab.rendering.figures.svg import draw_marks

    return Markup(render("partials/plot.html", plot=plot, shapes=draw_marks(plot)))

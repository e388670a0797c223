"""The Jinja environment that every page comes from."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from jinja2 import (
    Environment,
    FileSystemBytecodeCache,
    PackageLoader,
    StrictUndefined,
    select_autoescape,
)
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from residlab.rendering import escaping, numbers
from residlab.rendering.figures.palette import DARK, LIGHT
from residlab.rendering.figures.plot import Plot
from residlab.rendering.figures.svg import draw_marks

_LONG_NAME = re.compile(r"\S{20,}")
_FILTERS = (
    numbers.count,
    numbers.counted,
    numbers.exact,
    numbers.number,
    numbers.percent,
    numbers.position,
    numbers.rough,
    numbers.score,
    numbers.signed,
    escaping.short,
)


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling the templates takes longer than drawing a page, so runs share the work.

    The cache holds no user data, and a report never fails for want of it or for damage to it.
    """

    def load_bytecode(self, bucket: Bucket) -> None:
        try:
            super().load_bytecode(bucket)
        except Exception:  # a damaged pickle can raise nearly anything
            bucket.reset()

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
    jinja.filters.update(breakable=breakable)
    jinja.globals.update(figure=figure, palettes={"light": LIGHT, "dark": DARK})
    return jinja


def render(template: str, /, **context: Any) -> str:
    return environment().get_template(template).render(context)


def breakable(text: str) -> Markup:
    """Text in which a long name wraps between its words, not within one."""
    return Markup(_LONG_NAME.sub(lambda name: name[0].replace("_", "_<wbr>"), escape(text)))


def figure(plot: Plot) -> Markup:
    """A plot as HTML that fills the width it is given."""
    return Markup(render("partials/plot.html", plot=plot, shapes=draw_marks(plot)))

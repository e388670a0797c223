"""What a report is made of. Every text is plain, and each output escapes it in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

if TYPE_CHECKING:
    from residlab.rendering.figures.plot import Plot


@dataclass(frozen=True)
class Text:
    kind: ClassVar = "text"
    text: str
    style: Literal["plain", "title", "headline", "support", "small", "notice", "alarm"] = "plain"
    lead: str = ""  # in bold, before the text


@dataclass(frozen=True)
class Mark:
    """A link, or a pill in a colour of the palette."""

    text: str
    colour: str | None = None
    link: str = ""


@dataclass(frozen=True)
class Cell:
    text: str = ""
    marks: Sequence[Mark] = ()
    strong: bool = False
    aside: str = ""  # small, after the text
    help: str = ""  # folded away


Row = Sequence[Cell | str]


@dataclass(frozen=True)
class Grid:
    """A table. Each column is a name, a number or text, and the first heads the rows."""

    kind: ClassVar = "grid"
    headers: Sequence[str]
    columns: str  # a letter for each: "n" for a name, "#" for a number, "t" for text
    rows: Sequence[Row]
    name: str = ""

    @property
    def cells(self) -> list[list[Cell]]:
        return [[c if isinstance(c, Cell) else Cell(c) for c in row] for row in self.rows]


@dataclass(frozen=True)
class Figure:
    """Drawn only if it is shown."""

    kind: ClassVar = "figure"
    draw: Callable[[], Plot]
    title: str = ""
    caption: str = ""


@dataclass(frozen=True)
class Stat:
    name: str
    gloss: str
    value: str
    interval: str


@dataclass(frozen=True)
class Stats:
    kind: ClassVar = "stats"
    stats: Sequence[Stat]


@dataclass(frozen=True)
class Facts:
    kind: ClassVar = "facts"
    facts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Card:
    """A finding, or anything else that has a story, advice and a plot."""

    kind: ClassVar = "card"
    anchor: str
    colour: str
    pattern: str
    title: str
    detail: str
    advice: str
    figure: Figure
    help: str
    number: str = ""
    confidence: str = ""
    gain: str = ""
    terms: str = ""
    code: str = ""
    code_title: str = ""


@dataclass(frozen=True)
class Group:
    """Blocks in a box, side by side, under a heading, or folded behind a title."""

    kind: ClassVar = "group"
    layout: Literal["box", "row", "panels", "section", "article", "fold", "help"]
    blocks: Sequence[Block | None]
    title: str = ""
    anchor: str = ""
    is_open: bool = False
    aside: str = ""  # what a closed fold says under its title

    @property
    def contents(self) -> list[Block]:
        return present(self.blocks)


Block = Text | Grid | Figure | Stats | Facts | Card | Group


def present(blocks: Sequence[Block | None]) -> list[Block]:
    """Without whatever has nothing to show."""
    return [
        block
        for block in blocks
        if block
        and not (isinstance(block, Text) and not block.text)
        and not (isinstance(block, Grid) and not block.rows)
        and not (isinstance(block, Group) and not block.contents)
    ]


def box(*blocks: Block | None, title: str = "") -> Group:
    return Group("box", blocks, title)


def row(*blocks: Block | None) -> Group:
    return Group("row", blocks)


def section(title: str, *blocks: Block | None) -> Group:
    return Group("section", blocks, title)


def how_to_read(text: str) -> Group:
    return Group("help", [Text(text)], "How to read this")


def small(text: str) -> Text:
    return Text(text, "small")

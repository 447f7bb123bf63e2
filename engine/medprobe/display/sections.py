"""Words, tables and charts in a form that both an exported report and a page can show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, slots=True)
class Table:
    """A `folded` table opens on a click."""

    title: str
    rows: Sequence[Mapping[str, Any]]
    note: str = ""
    folded: bool = False

    @property
    def columns(self) -> list[str]:
        """Those that hold something."""
        named = dict.fromkeys(key for row in self.rows for key in row)
        return [key for key in named if any(row.get(key) not in (None, "") for row in self.rows)]


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    figure: "Figure"
    folded: bool = False


@dataclass(frozen=True, slots=True)
class Pictures:
    """SVG markup by the label of its tab. It goes into the page unescaped, so it must come from `graph_svg`."""

    tabs: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Pubmed:
    """A cell that links to PubMed records."""

    pmids: Sequence[str]


@dataclass(frozen=True, slots=True)
class Quote:
    """`url` must be a web address."""

    label: str
    text: str
    source: str
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Quotes:
    """A cell that cites its sources."""

    quotes: Sequence[Quote]

    def __str__(self) -> str:
        return " | ".join(f"{quote.label}: {quote.text} ({quote.source})" for quote in self.quotes)


Block = str | Table | Chart | Pictures
Blocks = Sequence[Block | None]


def chart(title: str, figure: "Figure | None", *, folded: bool = False) -> Chart | None:
    """None when there was nothing to draw."""
    return None if figure is None else Chart(title, figure, folded)


@dataclass(frozen=True, slots=True)
class Section:
    """A block that is a string is a paragraph. Empty blocks are left out, and so is a section of nothing else."""

    title: str
    blocks: Blocks

    @property
    def shown(self) -> list[Block]:
        return [block for block in self.blocks if block and (not isinstance(block, Table) or block.rows)]

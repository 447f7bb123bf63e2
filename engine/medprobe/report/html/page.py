"""Sections of text, tables and charts as one HTML file that needs nothing else."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from medprobe import __version__
from medprobe.display import numbers, style
from medprobe.display.sections import Chart, Section
from medprobe.report.tables import NOTICE

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_ROWS = 10_000
_TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    source: str
    sections: Sequence[Section]
    cautions: Sequence[str] = field(default_factory=list)

    @property
    def charts(self) -> list[Chart]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]


def on_paper(figure: "Figure") -> "Figure":
    """A copy with a white background and dark text; the shared style leaves both to the dashboard's theme."""
    from plotly.graph_objects import Figure

    font = {"color": style.INK, "family": style.PAPER_FONT}
    return Figure(figure).update_layout(template="none", paper_bgcolor="white", font=font)


def _allowed(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def render(template: str, **values: object) -> bytes:
    """A template filled in, with every value escaped unless the template says otherwise."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    config = style.PLOTLY_CONFIG | {"responsive": True}
    environment.filters |= {
        "cell": numbers.cell,
        "kind": lambda value: type(value).__name__,
        "plot": lambda figure: json.loads(on_paper(figure).to_json()) | {"config": config},
    }
    made = f"Exported by medprobe {__version__} on {datetime.now(UTC):%Y-%m-%d}."
    return environment.get_template(template).render(notice=NOTICE, made=made, **values).encode("utf-8", "replace")


def page_bytes(page: Page) -> bytes:
    """The page's policy lets it run only its own scripts and fetch nothing, whatever text it holds."""
    scripts = [(_TEMPLATES / "report.js").read_text(encoding="utf-8")]
    if page.charts:
        from plotly.offline import get_plotlyjs

        scripts.insert(0, get_plotlyjs())
    return render(
        "report.html",
        page=page,
        sections=[section for section in page.sections if section.shown],
        scripts=scripts,
        allowed_scripts=" ".join(map(_allowed, scripts)),
        most_rows=MOST_ROWS,
    )

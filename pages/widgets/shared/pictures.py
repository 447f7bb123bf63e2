"""Charts as picture files. The visitor's own browser draws them, so the server needs none."""

import json
import secrets
from functools import cache
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

import streamlit as st

from medprobe.display import style
from pages.server import preload

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@cache
def page_scripts() -> str:
    """Make the camera of every chart save on white, load Plotly before a chart is asked for, and keep Back right."""
    names = ("pictures.js", "preload.js", "history.js")
    texts = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)
    # Streamlit loads this file with the first chart. Should it rename the file, that chart only comes later.
    plotly = next(Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js"), Path()).name
    script = Template("".join(texts)).substitute(
        ink=style.INK, font=style.PAPER_FONT, server=preload.PATH, plotly=f"/static/js/{plotly}"
    )
    return f'<script>{script}</script><span class="camera"></span>'


def save_picture(figure: "Figure", name: str, image_format: str) -> None:
    """Download a figure at its own size, as "png" or "svg". A chart must be on the page, since that loads Plotly."""
    size = {"width": figure.layout.width, "height": figure.layout.height, "scale": 2 if image_format == "png" else 1}
    arguments = json.dumps([json.loads(figure.to_json()), {"filename": name, "format": image_format, **size}])
    arguments = arguments.replace("<", "\\u003c")
    # The token makes a second request for the same file a new script.
    script = f"<script>/* {secrets.token_hex(4)} */ Plotly.downloadImage(...{arguments})</script>"
    st.html(script, unsafe_allow_javascript=True)

"""A pane as the bytes of a file, which depend on neither the time nor the user's matplotlibrc."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

import matplotlib
import numpy as np
from matplotlib.font_manager import fontManager

from ..plots.content import PaneContent
from .slide import draw_slide
from .styles import INK

# DejaVu comes with matplotlib. These supply the scripts that it lacks, where they are installed.
FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Source Han Sans", "WenQuanYi Zen Hei"),
    *("Droid Sans Fallback", "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei"),
)
_SETTINGS = {
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # so that text is as wide in PNG as in SVG and PDF
    "text.color": INK,
    "svg.hashsalt": "fitscope",  # ids are otherwise random
    "agg.path.chunksize": 10_000,
    "lines.solid_capstyle": "round",
}
_NO_DATES: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_settings_lock = Lock()


def render(content: PaneContent, formats: Sequence[str]) -> list[bytes]:
    """Draw a pane once, and return its file in each format."""
    files = []
    with own_settings():
        figure = draw_slide(content)
        for form in formats:
            stream = io.BytesIO()
            figure.savefig(stream, format=form, metadata=_NO_DATES.get(form))
            files.append(stream.getvalue())
    return files


@contextmanager
def own_settings() -> Iterator[None]:
    """Replace matplotlib's settings, which are global, and put them back afterwards."""
    with _settings_lock, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcdefaults()
        installed = set(fontManager.get_font_names())
        fonts = ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed)]
        settings: Any = {**_SETTINGS, "font.family": fonts}
        matplotlib.rcParams.update(settings)
        with np.errstate(all="ignore"):
            yield

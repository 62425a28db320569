"""matplotlib's settings for a look: its defaults, then ours, then those of the brand's style."""

import logging
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.rcsetup import cycler

from reportgen.document.blocks import Look
from reportgen.errors import InputError, suggestion
from reportgen.figures.fonts import Typeface, families, is_truetype
from reportgen.figures.text import TEXT_SIZE, TICK_SIZE, TITLE_SIZE
from reportgen.figures.theme import GRID, INK, MUTED, darkened, palette

Settings = dict[Any, Any]  # rcParams

_OURS: Settings = {
    "font.size": TEXT_SIZE,
    "axes.titlesize": TITLE_SIZE,
    "axes.titleweight": "bold",
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.labelcolor": INK,
    "axes.labelpad": 2.5,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.xmargin": 0.03,
    "axes.ymargin": 0.04,
    "axes.titley": 1.0,  # spares matplotlib the search for a place
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "lines.markersize": 5.4,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.6,
    "svg.fonttype": "none",
    "path.simplify": False,
}
_TICKS = {"labelsize": TICK_SIZE, "color": MUTED, "major.size": 3, "major.width": 0.6, "major.pad": 3}
_OURS |= {f"{axis}tick.{key}": value for axis in "xy" for key, value in _TICKS.items()}
# A style gives colours and strokes. Type and sizes must suit the page, and other settings could run LaTeX.
_STYLED = re.compile(
    r"axes\.(facecolor|edgecolor|labelcolor|titlecolor|linewidth|prop_cycle|axisbelow|grid|grid\.axis|spines\.\w+)"
    r"|grid\.\w+|lines\.(linewidth|markersize)|text\.color|figure\.facecolor"
    r"|[xy]tick\.(color|labelcolor|direction|top|right|bottom|left|major\.(size|width))"
)
_SETTINGS_LOCK = Lock()  # rcParams belong to the whole process


@contextmanager
def styled(look: Look) -> Iterator[None]:
    """Within this the caller's own settings have no effect, and after it they are as they were."""
    with _SETTINGS_LOCK, mpl.rc_context(_settings(look)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a format that would show the gap is refused instead
        yield


def _settings(look: Look) -> Settings:
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    style = {key: value for key, value in read_style(look.brand.style).items() if _STYLED.fullmatch(key)}
    colors = [darkened(color, contrast=2) for color in palette(look)]
    if "axes.prop_cycle" in style:
        colors[len(look.brand.colors) :] = style.pop("axes.prop_cycle").by_key().get("color", colors)
    if style.get("axes.grid"):
        style.setdefault("axes.grid.axis", "both")
    if "text.color" in style:
        style.setdefault("axes.labelcolor", style["text.color"])
    for ticks in ("xtick", "ytick"):
        style.setdefault(f"{ticks}.labelcolor", style.get(f"{ticks}.color", style.get("text.color", INK)))
    journal = look.template == "appendix"
    of_look = {
        "font.family": [_registered(family) for family in families(look)],
        "axes.prop_cycle": cycler(color=colors),
        "axes.spines.left": journal,
        "ytick.left": journal,
        # Journals ask for TrueType, but matplotlib can embed PostScript outlines only as Type 3.
        "pdf.fonttype": 42 if all(is_truetype(family.regular) for family in families(look)) else 3,
    }
    return defaults | _OURS | of_look | style


def _registered(family: Typeface) -> str:
    """A name that only these files have, which stays known so that a figure can be drawn again later."""
    name = f"{family.name} ({zlib.crc32(repr(family).encode()):08x})"
    if not any(entry.name == name for entry in fontManager.ttflist):
        for weight, file in ((400, family.regular), (700, family.bold)):
            fontManager.ttflist.append(FontEntry(fname=str(file), name=name, weight=weight, size="scalable"))
    return name


def read_style(style: str | Path) -> Settings:
    """Read here and not by `matplotlib.style`, which would also fetch a URL or import a package."""
    if not style:
        return {}
    if style == "default":
        return dict(mpl.rcParamsDefault)
    if isinstance(style, str):
        built_in = {file.stem: file for file in sorted(Path(mpl.get_data_path(), "stylelib").glob("[!_]*.mplstyle"))}
        if style not in built_in:
            hint = suggestion(style, built_in)
            raise InputError(f"brand.style: '{style}' is not a matplotlib style or a .mplstyle file. {hint}")
        style = built_in[style]

    def refuse(record: logging.LogRecord) -> bool:
        raise ValueError(record.getMessage().strip().splitlines()[0])

    logger = logging.getLogger("matplotlib")  # which only logs a bad line, and goes on
    logger.addFilter(refuse)
    try:
        return dict(mpl.rc_params_from_file(style, use_default_template=False))
    except OSError as error:
        raise InputError(f"brand.style: can't read {style} ({error.strerror}). Check the path.") from None
    except ValueError as error:
        raise InputError(f"brand.style: {error}. Correct the file.") from None
    finally:
        logger.removeFilter(refuse)

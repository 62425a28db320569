"""A scene as PDF or PNG, painted by matplotlib."""

from io import BytesIO
from itertools import groupby
from typing import Literal

from matplotlib import style
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox

from reportgen.document.blocks import Look
from reportgen.figures.fonts import families, family_of
from reportgen.figures.marks import Label, Scene, Shape

# Type 42 embeds real fonts, which keeps text searchable and journals content.
_SETTINGS = {"pdf.fonttype": 42, "path.simplify": False, "path.snap": False, "text.hinting": "none"}
_METADATA = {"pdf": {"CreationDate": None}, "png": {}}


def paint(scene: Scene, look: Look, format: Literal["pdf", "png"]) -> bytes:
    with style.context(["default", _SETTINGS]):
        figure = Figure(figsize=(scene.width / 72, scene.height / 72))
        to_page = Affine2D().scale(1 / 72, -1 / 72).translate(0, scene.height / 72) + figure.dpi_scale_trans
        for shape in scene.shapes:
            figure.add_artist(_patch(shape, to_page))
        for label in scene.labels:
            _write(label, look, figure, to_page)
        file = BytesIO()
        figure.savefig(file, format=format, dpi=240, metadata=_METADATA[format])
    return file.getvalue()


def _patch(shape: Shape, to_page: Transform) -> PathPatch:
    paths = (Path([*path, path[0]], closed=True) if shape.fill else Path(path) for path in shape.paths)
    patch = PathPatch(
        Path.make_compound_path(*paths),
        transform=to_page,
        facecolor=to_rgba(shape.fill, shape.opacity) if shape.fill else "none",
        edgecolor=shape.stroke or "none",
        linewidth=shape.width,
        linestyle=(0, [length / shape.width for length in shape.dash]) if shape.dash else "solid",
        capstyle="round" if shape.round else "butt",
        joinstyle="round",
    )
    if shape.clip:
        left, top, right, bottom = shape.clip
        patch.set_clip_box(TransformedBbox(Bbox.from_extents(left, bottom, right, top), to_page))
    return patch


def _write(label: Label, look: Look, figure: Figure, to_page: Transform) -> None:
    """Each run of characters names its font file, so no font need be installed."""
    chain, along = families(look), 0.0
    for family, characters in groupby(label.text, lambda character: family_of(character, chain, label.type.bold)):
        text = "".join(characters)
        x, y = (label.x, label.y - along) if label.turned else (label.x + along, label.y)
        figure.text(
            x,
            y,
            text,
            transform=to_page,
            font=family.file(label.type.bold),
            size=label.type.size,
            color=label.color,
            rotation=90 * label.turned,
            rotation_mode="anchor",
            parse_math=False,
        )
        along += label.type.width(text)

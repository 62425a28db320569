"""A scene as PNG, painted by matplotlib."""

from io import BytesIO
from threading import Lock

from matplotlib import style
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox

from reportgen.document.blocks import Look
from reportgen.figures.fonts import runs
from reportgen.figures.marks import Label, Scene, Shape

_SETTINGS = {"path.simplify": False, "path.snap": False, "text.hinting": "none"}
_SETTINGS_LOCK = Lock()  # rcParams belong to the whole process


def to_png(scene: Scene, look: Look) -> bytes:
    with _SETTINGS_LOCK, style.context(["default", _SETTINGS]):
        figure = Figure(figsize=(scene.width / 72, scene.height / 72))
        to_page = Affine2D().scale(1 / 72, -1 / 72).translate(0, scene.height / 72) + figure.dpi_scale_trans
        for shape in scene.shapes:
            figure.add_artist(_patch(shape, to_page))
        for label in scene.labels:
            _write(label, look, figure, to_page)
        file = BytesIO()
        figure.savefig(file, format="png", dpi=240)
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
    along = 0.0
    for file, text in runs(label.text, look, label.type.bold):
        x, y = (label.x, label.y - along) if label.turned else (label.x + along, label.y)
        figure.text(
            x,
            y,
            text,
            transform=to_page,
            font=file,
            size=label.type.size,
            color=label.color,
            rotation=90 * label.turned,
            rotation_mode="anchor",
            parse_math=False,
        )
        along += label.type.width(text)

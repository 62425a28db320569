"""Scenes as PDF drawings with searchable text, for a file of their own or for a report's pages.

WeasyPrint can draw SVG, but it lays out each letter separately, which took a quarter of a report's time.
"""

from io import BytesIO

import pydyf

from reportgen.document.blocks import Look
from reportgen.figures.marks import Label, Scene, Shape
from reportgen.figures.vector_fonts import EmbeddedFonts


def to_pdf(scene: Scene, look: Look) -> bytes:
    pdf, drawing = pydyf.PDF(), pydyf.Stream()
    page = pydyf.Stream([f"{scene.width:g} 0 0 {scene.height:g} 0 0 cm /chart Do"])
    pdf.add_object(drawing)
    pdf.add_object(page)
    draw_into(pdf, [(drawing, scene)], look)
    resources = pydyf.Dictionary({"XObject": pydyf.Dictionary({"chart": drawing.reference})})
    entries = {"Type": "/Page", "Parent": pdf.pages.reference, "Contents": page.reference, "Resources": resources}
    pdf.add_page(pydyf.Dictionary({**entries, "MediaBox": pydyf.Array([0, 0, scene.width, scene.height])}))
    file = BytesIO()
    pdf.write(file, version=b"1.5")
    return file.getvalue()


def draw_into(pdf: pydyf.PDF, drawings: list[tuple[pydyf.Stream, Scene]], look: Look) -> None:
    """Make each of the PDF's streams a form that fills the unit square with its scene, as an image would."""
    fonts = EmbeddedFonts(look)
    for stream, scene in drawings:
        stream.stream = ["1 j", *map(_shape, scene.shapes), *(_label(label, fonts) for label in scene.labels)]
        stream.compress = True
    font_resources = fonts.add_to(pdf)
    for stream, scene in drawings:
        opacities = {f"a{shape.opacity}": pydyf.Dictionary({"ca": shape.opacity}) for shape in scene.shapes}
        stream.extra = {
            "Type": "/XObject",
            "Subtype": "/Form",
            "BBox": pydyf.Array([0, 0, scene.width, scene.height]),
            "Matrix": f"[{1 / scene.width:.9f} 0 0 {-1 / scene.height:.9f} 0 1]",
            "Resources": pydyf.Dictionary({"Font": font_resources, "ExtGState": pydyf.Dictionary(opacities)}),
        }


def _shape(shape: Shape) -> str:
    steps = [f"q /a{shape.opacity} gs"]
    if clip := shape.clip:
        steps.append(f"{clip.left:.2f} {clip.top:.2f} {clip.width:.2f} {clip.height:.2f} re W n")
    if shape.fill:
        steps.append(f"{_rgb(shape.fill)} rg")
    if shape.stroke:
        dash = " ".join(map(str, shape.dash))
        steps.append(f"{_rgb(shape.stroke)} RG {shape.width:g} w {shape.round:d} J [{dash}] 0 d")
    for path in shape.paths:
        steps += (f"{x:.2f} {y:.2f} {'l' if index else 'm'}" for index, (x, y) in enumerate(path))
        if shape.fill:
            steps.append("h")
    return " ".join([*steps, "S" if not shape.fill else "B" if shape.stroke else "f", "Q"])


def _label(label: Label, fonts: EmbeddedFonts) -> str:
    direction = "0 -1 -1 0" if label.turned else "1 0 0 -1"  # the scene's y runs down, and a glyph's up
    runs = (f"/{name} {label.type.size:g} Tf <{glyphs}> Tj" for name, glyphs in fonts.encode(label))
    return f"BT {_rgb(label.color)} rg {direction} {label.x:.2f} {label.y:.2f} Tm {' '.join(runs)} ET"


def _rgb(color: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in bytes.fromhex(color[1:]))

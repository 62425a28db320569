"""A scene as SVG: few elements, real text and no ids, so that any number of them can sit inside one page."""

from html import escape

from reportgen.document.blocks import Look
from reportgen.figures.fonts import Family, families
from reportgen.figures.marks import Label, Scene, Shape


def css_name(family: Family) -> str:
    """The name under which a page embeds a family. No installed font has it, so none can stand in."""
    return "Report-" + "".join(filter(str.isalnum, family.name))


def to_svg(scene: Scene, look: Look) -> bytes:
    chain = families(look)
    names = ",".join(f"'{name}'" for name in [*map(css_name, chain), chain[0].name])
    width, height = f"{scene.width:g}", f"{scene.height:g}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
            f'viewBox="0 0 {width} {height}" font-family="{escape(names)}" stroke-linejoin="round">',
            *map(_path, scene.shapes),
            *map(_text, scene.labels),
            "</svg>",
        ]
    ).encode()


def _path(shape: Shape) -> str:
    end = "Z" if shape.fill else ""
    outline = "".join("M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in path) + end for path in shape.paths)
    style = f'fill="{shape.fill or "none"}"'
    if shape.opacity < 1:
        style += f' fill-opacity="{shape.opacity}"'
    if shape.stroke:
        style += f' stroke="{shape.stroke}" stroke-width="{shape.width:g}"'
    if shape.dash:
        style += f' stroke-dasharray="{" ".join(map(str, shape.dash))}"'
    if shape.round:
        style += ' stroke-linecap="round"'
    element = f'<path d="{outline}" {style}/>'
    if not shape.clip:
        return element
    # A nested viewport clips its content without the id that a clip path needs.
    x, y, width, height = (f"{value:.2f}" for value in (*shape.clip[:2], shape.clip.width, shape.clip.height))
    return f'<svg x="{x}" y="{y}" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}">{element}</svg>'


def _text(label: Label) -> str:
    x, y = f"{label.x:.2f}", f"{label.y:.2f}"
    style = f'font-size="{label.type.size:g}" fill="{label.color}"'
    if label.type.bold:
        style += ' font-weight="700"'
    if label.turned:
        style += f' transform="rotate(-90 {x} {y})"'
    return f'<text x="{x}" y="{y}" {style}>{escape(label.text, quote=False)}</text>'

"""The report as a LaTeX document, with each table and figure in a file of its own."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from reportgen.document.blocks import Document, Look
from reportgen.errors import InputError
from reportgen.figures.fonts import check_glyphs, face, families, heading_family, is_truetype, share_out
from reportgen.render.editable_view import TALLEST_FIGURE, editable_view
from reportgen.render.logo_image import logo_image
from reportgen.render.templating import environment, explained
from reportgen.render.tex_table import table_values
from reportgen.render.tex_text import address, beyond_latin, escape

_UNICODE_ONLY = "% Has characters that need LuaLaTeX or XeLaTeX, with a font that holds them.\n"


def write_tex(document: Document, figures: Mapping[str, bytes]) -> dict[str, bytes]:
    """`figures` holds PDFs by anchor. The result holds files by relative path."""
    look, logo = document.look, logo_image(document.look)
    continued = document.words["continued"]
    tables = {table.anchor: table_values(table, look, continued) for table in document.tables()}
    sources = {f"tables/{anchor}.tex": _filled("table", look, values) for anchor, values in tables.items()}
    sources = {path: _UNICODE_ONLY + source if beyond_latin(source) else source for path, source in sources.items()}
    data = editable_view(document)
    data |= {
        "keys": {block.anchor: _key(block.anchor) for block in document.anchored()},
        "links": {link: Markup(address(link)) for link in data["addresses"]},
        "logo": bool(logo),
        "long": [anchor for anchor, values in tables.items() if values["long"]],
        "tallest": TALLEST_FIGURE,
        "fonts": None,
    }
    report = _filled("report", look, data)
    fonts, font_files = _fonts("".join([report, *sources.values()]), look)
    sources["report.tex"] = _filled("report", look, data | {"fonts": fonts}) if fonts else report
    return {
        **{path: source.encode() for path, source in sources.items()},
        **{f"figures/{anchor}.pdf": figures[anchor] for anchor in document.charts()},
        **({"figures/logo.png": logo.png} if logo else {}),
        **font_files,
    }


def _key(anchor: str) -> Markup:
    """An anchor as the argument of \\label."""
    return Markup(re.sub(r"[^\w-]", lambda odd: f":{ord(odd[0]):x}:", anchor, flags=re.ASCII))


def _fonts(source: str, look: Look) -> tuple[dict[str, object] | None, dict[str, bytes]]:
    """Latin Modern sets Latin text. A brand's font or another script needs font files, and a Unicode engine."""
    foreign = beyond_latin(source)
    if not foreign and not look.brand.fonts:
        return None, {}
    check_glyphs(source, look)
    text, heading = families(look)[0], heading_family(look)
    files = list(dict.fromkeys(text.files + heading.files))
    # TeX has no chain of fonts, so a character that any style lacks is bound to a font that has it.
    lacking = {c for c in set(source) if not c.isascii() and any(c not in face(file).characters for file in files)}
    spares = share_out("".join(lacking), families(look))
    files += [family.regular for family in spares if family.regular not in files]
    # A user's file name could hold anything, so the copies are numbered.
    names = {file: f"font-{index}.{'ttf' if is_truetype(file) else 'otf'}" for index, file in enumerate(files, 1)}
    fonts = {
        "required": bool(foreign),
        "text": [names[file] for file in text.files],
        "heading": [names[file] for file in heading.files],
        "spares": [(names[family.regular], sorted(characters)) for family, characters in spares.items()],
    }
    return fonts, {f"fonts/{name}": file.read_bytes() for file, name in names.items()}


@cache
def _templates(folder: Path | None) -> Environment:
    """Braces belong to TeX, so tags are written <% %> and << >>. Every value is escaped unless marked safe."""
    return environment(folder).overlay(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        keep_trailing_newline=True,
        autoescape=False,
        finalize=lambda value: value if isinstance(value, Markup) else escape(str(value)),
    )


def _filled(name: str, look: Look, data: Mapping[str, object]) -> str:
    folder = look.templates and look.templates.resolve()
    try:
        return _templates(folder).get_template(f"tex/{name}.tex.j2").render(data)
    except Exception as error:
        if folder is None:
            raise
        raise InputError(explained(error, folder)) from None

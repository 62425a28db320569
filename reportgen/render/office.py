"""What Word and PowerPoint files share: parts of XML, zipped so that the same parts give the same bytes."""

import re
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from jinja2 import Environment

from reportgen.document.blocks import Look
from reportgen.render.direction import with_numbers_in_order
from reportgen.render.editable import file_date, printable
from reportgen.render.templating import environment

# For the spelling checker. Paper size is the only sign of which English is meant.
_LOCALES = {("en", "a4"): "en-GB", ("en", "letter"): "en-US", ("de", "a4"): "de-DE", ("de", "letter"): "de-DE"}


def locale(look: Look) -> str:
    return _LOCALES.get((look.language, look.paper), look.language)


@cache
def _templates() -> Environment:
    return environment(None).overlay(finalize=lambda value: printable(value) if type(value) is str else value)


def filled(template: str, data: Mapping[str, object]) -> bytes:
    xml = with_numbers_in_order(_templates().get_template(template).render(data))
    return (
        b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n' + re.sub(r">\s*\n\s*<", "><", xml).strip().encode()
    )


def zipped(parts: Mapping[str, bytes]) -> bytes:
    output, date = BytesIO(), file_date().timetuple()[:6]
    with ZipFile(output, "w") as package:
        for name, content in parts.items():
            package.writestr(ZipInfo(name, date), content, ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED)
    return output.getvalue()

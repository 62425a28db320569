"""Fill a page template in a sandbox. The user's folder is searched first, and ours is also `reportgen/NAME`."""

import re
import traceback
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined, TemplateNotFound, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.document.blocks import Look
from reportgen.errors import InputError, suggestion
from reportgen.render.direction import with_numbers_in_order

_OURS = str(files("reportgen.templates"))
# The first group is markup, and elements that can hold none, which pass unchanged.
_FRAGILE = re.compile(
    r"(<(svg|style|title)\b.*?</\2>|<[^>]*>)|(?:[−+][$£¥₠-⃀]|(?<=\u00a0)\.)\d+(?:[.,]\d+)*", re.DOTALL
)


@cache
def environment(folder: Path | None) -> Environment:
    ours = FileSystemLoader(_OURS)
    return ImmutableSandboxedEnvironment(
        loader=ChoiceLoader([PrefixLoader({"reportgen": ours}), FileSystemLoader(folder or []), ours]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def fill(look: Look, data: Mapping[str, object]) -> str:
    """A line may break inside −$5 or .05, which would change the number, so such signs are tied to their digits."""
    page = with_numbers_in_order(_rendered(look, data))
    return _FRAGILE.sub(lambda found: found[1] or f'<span class="tied">{found[0]}</span>', page)


def _rendered(look: Look, data: Mapping[str, object]) -> str:
    name, folder = f"{look.template}.html", look.templates and look.templates.resolve()
    if folder is None:
        return environment(None).get_template(name).render(data)
    if not folder.is_dir():
        raise InputError(f"templates: {look.templates} is not a folder. Check the path.")
    try:
        page = environment(folder).get_template(name).render(data)
    except Exception as error:  # a template can raise anything, such as a division by zero
        raise InputError(explained(error, folder)) from None
    for file in (folder / name, folder / "base.html"):
        if file.is_file():
            _check_blocks(file)
    return page


def explained(error: Exception, folder: Path) -> str:
    # Jinja rewrites tracebacks so that frames name the template's file and line.
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_relative_to(folder)
    ]
    place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else str(folder)
    if isinstance(error, RecursionError):
        return f'{place}: the template extends or includes itself. Name ours as "reportgen/NAME".'
    if isinstance(error, TemplateNotFound):
        return f"{place}: there is no template '{error.name}'. Put it in {folder}, or correct the name."
    return f"{place}: {str(error).rstrip('.')}. Correct the template."


def _check_blocks(file: Path) -> None:
    """Jinja passes over a block that the parent lacks, so a misspelt one would change nothing."""
    known = environment(None).get_template("base.html").blocks
    tree = environment(None).parse(file.read_text(encoding="utf-8"))
    extends_ours = any(
        isinstance(node.template, nodes.Const) and str(node.template.value).startswith("reportgen/")
        for node in tree.find_all(nodes.Extends)
    )
    for block in tree.body if extends_ours else ():
        if isinstance(block, nodes.Block) and block.name not in known:
            raise InputError(
                f"{file}, line {block.lineno}: there is no block '{block.name}'. {suggestion(block.name, known)}"
            )

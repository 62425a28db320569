"""A study as the document that its template describes."""

from collections.abc import Callable

from reportgen.compose.appendix import appendix
from reportgen.compose.brief import brief
from reportgen.compose.builder import Builder
from reportgen.compose.content import Content
from reportgen.compose.requests import OWN_SECTIONS
from reportgen.compose.result_fields import Json
from reportgen.compose.titles import titles
from reportgen.compose.update import update
from reportgen.document.blocks import Document, Section, SectionRole
from reportgen.errors import InputError, listing
from reportgen.wording.speaker import Speaker

ROLES: dict[str, SectionRole] = {"summary": "summary", "methods": "technical"}


def compose(
    content: Content, stored: Callable[[], Json], group: str | None = None, previous: Json | None = None
) -> Document:
    study, names = content.study, content.names
    config, build = study.config, Builder(names)
    if config.template == "update":
        outline = update(build, content, stored(), previous)
    else:
        outline = (brief if config.template == "brief" else appendix)(build, content)
    sections: list[Section] = []
    for key in dict.fromkeys(outline if config.sections is None else config.sections):
        if key not in outline:
            raise InputError(
                f"{config.place('sections')}: the {config.template} has no '{key}'. It has: {listing(outline)}."
            )
        blocks = list(outline[key]())
        if key in ("findings", "models", *OWN_SECTIONS):
            sections += [block for block in blocks if isinstance(block, Section)]
        else:
            role = ROLES.get(key, "body") if config.template == "brief" or key == "summary" else "body"
            sections += build.section(build.say(f"section.{key}"), blocks, role, anchor=key)
    outcomes = {Speaker(names, analysis.model).outcome for analysis in content.detailed}
    default = build.say("title.default", outcome=outcomes.pop() if len(outcomes) == 1 else "")
    return build.document(titles(names, study.dataset, default, group), sections)

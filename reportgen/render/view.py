"""The document as plain data: all that a template can see."""

import os
from datetime import UTC, datetime
from typing import Any, Literal
from urllib.parse import urlsplit

from reportgen.document.blocks import Block, Callout, Document, Figure, Items, Look, Paragraph, Section, Table, Text
from reportgen.figures import theme
from reportgen.figures.fonts import css_name, families, heading_family
from reportgen.figures.measure import WIDTH, Type
from reportgen.render.logo import logo_uri
from reportgen.render.paper import LANDSCAPE_MARGIN
from reportgen.render.table_view import table_view

_ENTRIES_ON_FIRST_PAGE = 44


def view(document: Document, medium: Literal["screen", "print"] = "screen") -> dict[str, Any]:
    look, viewer = document.look, _Viewer(document)
    text_fonts = ", ".join(map(css_name, families(look)))
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "")
    sections = [viewer.block(section, 2, section.title) for section in document.sections]
    turn_headings(sections)
    return {
        "medium": medium,
        "title": document.title,
        "short_title": viewer.running_head(document.title),
        "subtitle": document.subtitle,
        "authors": list(document.authors),
        "date": document.date,
        "created": datetime.fromtimestamp(int(epoch), UTC).isoformat() if epoch.isdecimal() else "",
        "logo": logo_uri(look.brand.logo),
        "footer": look.brand.footer,
        "words": dict(document.words),
        "language": look.language,
        "template": look.template,
        "style": look.style,
        "paper": look.paper,
        "landscape": {"margin": LANDSCAPE_MARGIN} if any(table.landscape for table in document.tables()) else None,
        "fonts": {
            "branded": bool(look.brand.fonts),
            "text": text_fonts,
            "heading": f"{css_name(heading_family(look))}, {text_fonts}",
        },
        "colors": {"branded": bool(look.brand.colors), **colors(look)},
        "sections": sections,
        "contents": _contents(document, medium),
    }


def colors(look: Look) -> dict[str, str]:
    primary, accent = theme.palette(look)[:2]
    if len(look.brand.colors) == 1:
        accent = theme.mix(primary, theme.WHITE, 0.6)
    return {
        "primary": theme.darkened(primary),
        "accent": accent,
        "accent_text": theme.darkened(accent),
        "tint": theme.mix(primary, theme.WHITE, 0.06),
        "ink": theme.INK,
        "muted": theme.MUTED,
        "line": theme.mix(theme.MUTED, theme.WHITE, 0.3),
    }


def turn_headings(parts: list[dict[str, Any]]) -> None:
    """A heading directly above a landscape table goes on its page, or it would be left alone at the foot of another."""
    for part in parts:
        if part["kind"] == "section":
            turn_headings(part["blocks"])
            part["landscape"] = any(first["landscape"] for first in part["blocks"][:1])


def _contents(document: Document, medium: str) -> list[list[dict[str, Any]]]:
    """Columns of entries. In print they must leave room for the first findings, which fill a brief's page."""
    entries = [
        {"anchor": entry.anchor, "number": entry.number, "title": entry.title, "top": entry is section}
        for section in document.sections
        for entry in (section, *section.blocks)
        if isinstance(entry, Section) and entry.title
    ]
    if medium == "screen":
        return [entries]
    if document.look.template == "brief":
        return []
    top = [entry for entry in entries if entry["top"]]
    return _in_columns(entries if len(entries) <= _ENTRIES_ON_FIRST_PAGE else top)


def _in_columns(entries: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Two columns, split before the top-level entry that is nearest the middle."""
    starts = (index for index, entry in enumerate(entries) if entry["top"])
    split = min(starts, key=lambda index: abs(index - len(entries) / 2 - 0.1), default=0)
    return [column for column in (entries[:split], entries[split:]) if column]


class _Viewer:
    def __init__(self, document: Document) -> None:
        self.look, self.words = document.look, document.words
        self.anchors = {block.anchor for block in document.anchored()}
        self.labels = {f"#{b.anchor}": b.label for b in document.blocks() if isinstance(b, Table | Figure)}

    def block(self, block: Block, level: int, home: str) -> dict[str, Any]:
        """`home` is the title of the top-level section that holds it."""
        match block:
            case Paragraph():
                return {"kind": "paragraph", "role": block.role, "text": self.text(block.text)}
            case Items():
                return {"kind": "list", "role": block.role, "entries": [self.text(item) for item in block.items]}
            case Callout():
                return {"kind": "callout", "title": block.title, "text": block.text}
            case Table():
                continued = f"{block.label} ({self.words['continued']})"
                return {
                    "kind": "table",
                    "continued": continued,
                    "section_title": self.running_head(home) if block.landscape else "",
                    **self.captioned(block),
                    **table_view(block, self.look),
                }
            case Figure():
                stop = "" if block.caption.endswith(".") else "."
                return {"kind": "figure", **self.captioned(block), "alt": f"{block.caption}{stop} {block.note}".strip()}
            case Section():
                return {
                    "kind": "section",
                    "anchor": block.anchor,
                    "number": block.number,
                    "title": block.title,
                    "short_title": self.running_head(block.title),
                    "role": block.role,
                    "level": level,
                    "blocks": [
                        {"anchor": f"{block.anchor}.{index}", "landscape": False, **self.block(part, level + 1, home)}
                        for index, part in enumerate(block.blocks, 1)
                    ],
                }

    def text(self, text: Text) -> list[dict[str, Any]]:
        return [
            {
                **vars(span),
                "link": span.link if self.leads_somewhere(span.link) else "",
                "reference": span.link in self.labels and span.text.split() == self.labels[span.link].split(),
            }
            for span in text
        ]

    def leads_somewhere(self, link: str) -> bool:
        """A link to a dropped section, or one that would run a script, is set as plain text."""
        if link.startswith("#"):
            return link[1:] in self.anchors
        return urlsplit(link.partition("/")[0]).scheme in ("", "http", "https", "mailto")

    def running_head(self, title: str) -> str:
        """As much of a title as fits in half the top margin."""
        lines = Type(self.look, 8).wrap(title, WIDTH * 0.46)
        return f"{lines[0].rstrip(',:;')}…" if len(lines) > 1 else "".join(lines)

    def captioned(self, block: Table | Figure) -> dict[str, str]:
        separator = ". "
        if self.look.template != "appendix" or self.look.style == "apa":
            separator = "\u2002"
        elif self.look.style == "aea" and isinstance(block, Table):
            separator = "—"
        return {"separator": separator, **{key: getattr(block, key) for key in ("anchor", "label", "caption", "note")}}

"""Numbers a finished document's tables, figures and sections in reading order, and every reference to them."""

from collections.abc import Callable
from dataclasses import replace

from reportgen.document.blocks import Block, Document, Figure, Paragraph, Section, Span, Table


def numbered(document: Document, label: Callable[[str, int], str]) -> Document:
    """`label` words a key and a number. Only an appendix numbers its sections, on the first two levels."""
    final: dict[str, tuple[str, str]] = {}
    for kind, name, key in ((Table, "table", "writer.table"), (Figure, "figure", "writer.figure")):
        anchors = (
            block.anchor for block in document.blocks() if isinstance(block, Table | Figure) and isinstance(block, kind)
        )
        final |= {anchor: (f"{name}-{number}", label(key, number)) for number, anchor in enumerate(anchors, 1)}

    def reference(span: Span) -> Span:
        anchor, text = final.get(span.link[1:], ("", ""))
        return Span(text, link=f"#{anchor}") if anchor and not span.text else span

    def section(old: Section, number: str) -> Section:
        inner = [block for block in old.blocks if isinstance(block, Section)]
        numbers = {id(part): f"{number}.{place}" if number.isdigit() else "" for place, part in enumerate(inner, 1)}
        return replace(
            old, number=number, blocks=tuple(renumbered(block, numbers.get(id(block), "")) for block in old.blocks)
        )

    def renumbered(block: Block, number: str) -> Block:
        match block:
            case Section():
                return section(block, number)
            case Table(anchor) | Figure(anchor):
                return replace(block, anchor=final[anchor][0], label=final[anchor][1])
            case Paragraph(text):
                return replace(block, text=tuple(map(reference, text)))
        return block

    counted = document.look.template == "appendix"
    sections = (section(old, str(place) if counted else "") for place, old in enumerate(document.sections, 1))
    return replace(document, sections=tuple(sections))

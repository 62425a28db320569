"""A document as plain text for a terminal, without its figures."""

import re
import textwrap
from collections.abc import Iterator
from itertools import islice

from reportgen.document.blocks import Block, Callout, Document, Items, Paragraph, Section, Table


def write_text(document: Document, width: int) -> str:
    """From after the first heading, which a terminal does not need."""
    text = "\n\n".join(part for block in islice(document.blocks(), 1, None) for part in _parts(block, width))
    # Control characters in the data must not reach the terminal as commands.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text).replace("\u00a0", " ")


def _parts(block: Block, width: int) -> Iterator[str]:
    match block:
        case Section(title=title):
            yield f"{title}\n{'=' * min(len(title), width)}"
        case Paragraph(text):
            yield textwrap.fill("".join(span.text for span in text), width)
        case Items(items):
            yield "\n".join(_hanging("- ", "".join(span.text for span in item), width) for item in items)
        case Callout(title, text):
            yield _hanging("! ", f"{title}. {text}", width)
        case Table():
            yield "\n".join([textwrap.fill(block.caption, width), *_table(block, width)])


def _hanging(mark: str, text: str, width: int) -> str:
    return textwrap.fill(text, width, initial_indent=mark, subsequent_indent=" " * len(mark))


def _table(table: Table, width: int) -> Iterator[str]:
    """Prose goes beneath its row, where it has room."""
    narrow = [index for index, column in enumerate(table.columns) if column.kind != "prose"]
    lines = [[" ".join(filter(None, (c.group, c.header, c.below))) for c in table.columns if c.kind != "prose"]]
    for row in table.rows:
        texts = [f"{cell.text} {cell.below}".strip() for cell in row.cells] + [""] * len(narrow)
        if row.indented:
            texts[0] = "  " + texts[0]
        lines.append([texts[i] for i in narrow])
    sizes = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line, shown in zip(lines, [None, *table.rows], strict=True):
        yield "  ".join([line[0].ljust(sizes[0]), *map(str.rjust, line[1:], sizes[1:])]).rstrip()
        if shown is None:
            yield "-" * min(sum(sizes) + 2 * len(sizes) - 2, width)
        else:
            yield from (_hanging("    ", cell.text, width) for i, cell in enumerate(shown.cells) if i not in narrow)
    if table.note:
        yield textwrap.fill(table.note, width)

"""A document's prose for slides, where no table or figure has a number."""

import re
from collections.abc import Iterable, Iterator

from reportgen.document.blocks import Block, Items, Paragraph, Text

_MARK = "\ue002"  # stands for a reference
_MARKS = rf"{_MARK}(?:,? (?:\w+ )?{_MARK})*"
_SHORTENED = "".join(rf"(?<!\b{word}\.)" for word in ("vs", "St", "Dr", "Mr", "Ms", "No", "Nr", "ca", r"\w\.\w"))
_SENTENCE_END = re.compile(rf"(?<=[.!?]){_SHORTENED} (?=[A-ZÄÖÜ„“\d{_MARK}])|(?<=[.!?]) (?={_MARK})")


def sentences(text: str) -> list[str]:
    return [part for part in _SENTENCE_END.split(text.strip()) if part]


def unreferenced(text: Text) -> str:
    """Without "(Figure 2)", and without any sentence that is about Figure 2."""
    marked = "".join(_MARK if re.fullmatch(r"#(table|figure)-\d+", span.link) else span.text for span in text)
    marked = re.sub(rf" \({_MARKS}\)|; {_MARKS}(?=\))", "", marked)
    return " ".join(sentence for sentence in sentences(marked) if _MARK not in sentence)


def prose(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        texts = [block.text] if isinstance(block, Paragraph) else block.items if isinstance(block, Items) else []
        yield from filter(None, map(unreferenced, texts))

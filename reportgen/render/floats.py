"""Fills the gap left by a table or figure that moved whole to the next page, since WeasyPrint has no page floats.

What follows the block moves up ahead of it, as in a journal. Heights come from a first layout, so they hold for any
font or style sheet. Lengths are in CSS pixels.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

Part = dict[str, Any]  # a block of the view
Page = Mapping[str, Sequence[float]]  # the left, top, right and bottom of each element that has an id

_BLANK = 0.3  # the share of a page that is worth a second layout
_UNTIDY = 0.12  # the share that is worth filling once there is one
_MARGIN = 18  # allowed above a block whose own was dropped at the top of a page
_SLACK = 8  # left free, since margins change a little with a block's neighbours
_MOST_WAITING = 3
_SPILL = 40  # left free before a landscape table, where a line too many would have a page to itself
_HEADINGS = 100  # allowed for those that a landscape table leaves behind


@dataclass(eq=False)
class _Block:
    part: Part
    siblings: list[Part]
    zone: str  # the summary, finding or technical notes that it may not leave
    height: float = 0  # with the space and any headings above it
    gap: float = 0  # left on the page before, if it starts a page

    @property
    def is_landscape(self) -> bool:
        return bool(self.part["landscape"])

    @property
    def is_whole(self) -> bool:
        return self.part["kind"] in ("figure", "callout") or bool(self.part.get("short")) or self.is_landscape

    @property
    def can_wait(self) -> bool:
        """One that opens a section stays with its heading."""
        return self.is_whole and self.part["kind"] != "callout" and self.part is not self.siblings[0]


def close_gaps(sections: list[Part], pages: Sequence[Page]) -> bool:
    """Rearrange the view's sections if any page is left too blank. Returns whether they need setting again."""
    blocks = list(_blocks(sections, ""))
    frames = [page["report"] for page in pages if "report" in page]
    if len(frames) < 2 or not all(any(block.part["anchor"] in page for page in pages) for block in blocks):
        return False  # a template of the user's may leave out the ids
    top, bottom = frames[1][1], frames[0][3]
    _measure(blocks, pages, frames[0][1], top, bottom)
    for index, block in enumerate(blocks):
        if block.gap > _BLANK * (bottom - top) and block.is_whole:
            return _Filler(blocks[index:], block.gap, bottom - top).fill()
    return False


def _blocks(parts: list[Part], zone: str) -> Iterator[_Block]:
    for part in parts:
        if part["kind"] == "section":
            yield from _blocks(part["blocks"], zone if part["role"] == "body" else part["anchor"])
        else:
            yield _Block(part, parts, zone)


def _measure(blocks: list[_Block], pages: Sequence[Page], start: float, top: float, bottom: float) -> None:
    last_page, end, turned = 0, start, False
    for block in blocks:
        boxes = {n: page[block.part["anchor"]] for n, page in enumerate(pages) if block.part["anchor"] in page}
        if min(boxes) > last_page:
            block.gap, end = 0 if turned else bottom - end, top - _MARGIN
        block.height = -end
        last_page, end = max(boxes), boxes[max(boxes)][3]
        block.height += end + (len(boxes) - 1) * (bottom - top)
        turned = block.is_landscape


class _Filler:
    """Follows the blocks down the pages, starting with `room` left on one."""

    def __init__(self, blocks: list[_Block], room: float, page: float) -> None:
        self.queue, self.room, self.page = deque(blocks), room, page
        self.changed = False
        self.turned = False  # whether the last block was a landscape table, so that no page has been begun

    def fill(self) -> bool:
        while self.queue:
            block = self.queue.popleft()
            if block.is_landscape:
                self._fill_before(block)
                self.room = self.page
            else:
                if block.is_whole and block.height > self.room:
                    self._turn_page(block)
                self.room = (self.room - block.height) % self.page
            self.turned = block.is_landscape
        return self.changed

    def _fill_before(self, table: _Block) -> None:
        """A landscape table ends a page wherever it stands, so it even leaves its heading if text can follow that."""
        if self.turned or not self.queue or self.room <= _UNTIDY * self.page:
            return
        self.room -= _SPILL
        if not table.can_wait:
            following, self.room = self.queue[0], self.room - _HEADINGS
            if following.siblings is not table.siblings or following.part["kind"] == "table" or not self._next_fits():
                return
        self._move_up_past(table)

    def _next_fits(self) -> bool:
        """An equation stays with the line that introduces it."""
        following = self.queue[0]
        tied = sum(other.height for other in islice(self.queue, 1, 2) if other.part.get("role") == "equation")
        return not following.is_landscape and following.height + tied + _SLACK <= self.room

    def _turn_page(self, block: _Block) -> None:
        if block.can_wait and self.room > _UNTIDY * self.page:
            self._move_up_past(block)
        # With nothing to move up, a table breaks after all. One of sentences loses least by it.
        prose = any(column["kind"] == "prose" for column in block.part.get("columns", ()))
        if block.part["kind"] == "table" and self.room > self.page * (_BLANK if prose else 0.5):
            block.part["short"], self.changed = False, True
        else:
            self.room = self.page + _MARGIN

    def _move_up_past(self, block: _Block) -> None:
        """Tables keep their order, and so do figures."""
        waiting = [block]
        while self.queue and (following := self.queue[0]).zone == block.zone:
            if self._next_fits() and all(other.part["kind"] != following.part["kind"] for other in waiting):
                self.room, self.changed = self.room - following.height, True
                for other in reversed(waiting):
                    _place_after(other, following)
            elif following.can_wait and len(waiting) < _MOST_WAITING:
                waiting.append(following)
            else:
                break
            self.queue.popleft()
        self.queue.extendleft(reversed(waiting[1:]))


def _place_after(block: _Block, other: _Block) -> None:
    block.siblings.remove(block.part)
    block.siblings = other.siblings
    other.siblings.insert(other.siblings.index(other.part) + 1, block.part)

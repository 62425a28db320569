"""The sections that back up what a client asked for: changes, scores and accuracy. Any template may have them."""

from collections.abc import Iterator

from reportgen.compose.accuracy import accuracy_blocks
from reportgen.compose.builder import Builder, Outline
from reportgen.compose.content import Content
from reportgen.compose.scores import scores_blocks
from reportgen.compose.what_if import what_if_blocks
from reportgen.document.blocks import Block, Section
from reportgen.wording.requests import Replies
from reportgen.wording.speaker import Speaker

OWN_SECTIONS = ("what_if", "scores", "accuracy")


def requested(build: Builder, content: Content, summarised: Replies | None = None) -> Outline:
    """The scores of the `summarised` model have a table in the summary."""

    def section(key: str, replies: Replies, blocks: Iterator[Block], headline: str) -> list[Section]:
        title = build.say(key, model=build.names.model(replies.analysis.spec) if content.replies[1:] else "")
        return build.section(title, blocks, "finding", headline=headline)

    def what_ifs() -> Iterator[Block]:
        for each in (each for each in content.replies if each.what_ifs):
            headline = build.say("what_if.table") if each.what_ifs[1:] else each.what_ifs[0].headline
            yield from section("section.what_if", each, what_if_blocks(build, each.analysis), headline)

    def scores() -> Iterator[Block]:
        for each in content.replies:
            if (found := each.analysis.requests.scores) and each.scores:
                blocks = scores_blocks(build, each.analysis, found, each is summarised)
                yield from section("section.scores", each, blocks, each.scores.headline)

    def accuracy() -> Iterator[Block]:
        for each in content.replies:
            if (found := each.analysis.requests.accuracy) and each.accuracy:
                blocks = accuracy_blocks(build, Speaker(build.names, each.analysis.model), found)
                yield from section("section.accuracy", each, blocks, each.accuracy.headline)

    return dict(zip(OWN_SECTIONS, (what_ifs, scores, accuracy), strict=True))

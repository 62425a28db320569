"""How much a mixed model's groups differ: in words, and each group's own estimate."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.answers.answer import Answer
from reportgen.compose import observations, plotting
from reportgen.compose.builder import Builder, Drawing
from reportgen.document.blocks import Block
from reportgen.document.charts import Axis, Chart, Estimates, Panel, Rule
from reportgen.effects.groups import Spread, each_group
from reportgen.wording import groups
from reportgen.wording.catalogue import capitalised
from reportgen.wording.numbers import PLAIN
from reportgen.wording.speaker import Speaker

MOST_PANELS, MOST_NAMED = 3, 30


def group_blocks(build: Builder, speaker: Speaker, answers: Sequence[Answer], technical: bool) -> Iterator[Block]:
    if not speaker.model.fit.groups:
        return
    spreads = [
        s
        for s in groups.spreads_of(speaker, answers)
        if technical or not (s.moves and speaker.model.meaning.reading.is_ratio)
    ]
    figures = build.figures([_chart(speaker, spreads[:MOST_PANELS])])
    sentences = [groups.shares(speaker), *(groups.spread_sentence(speaker, spread) for spread in spreads)]
    yield from build.paragraph(
        [*sentences, build.pointer("spread.pointer", figures)], lead=speaker.say("spread.title") if technical else ""
    )
    yield from figures


def _panel(speaker: Speaker, spread: Spread) -> Panel | None:
    names, model = speaker.names, speaker.model
    grouping = next(each for each in model.problem.random if ":".join(each.columns) == spread.grouping)
    sizes = np.bincount(grouping.groups.codes)
    codes = np.flatnonzero(sizes >= (1 if names.config.shows_rows else observations.FEWEST_ROWS))
    if len(codes) < 2:
        return None
    found = {code: groups.on_scale(speaker, spread, index) for code, index in each_group(model, spread, codes).items()}
    scale, ticks = model.meaning.reading, ((0.0, ""),)
    if not spread.moves:
        unit, y = speaker.level_unit, plotting.outcome_axis(speaker)
    else:
        unit = speaker.unit(scale)
        y = plotting.axis(
            names,
            speaker.say("spread.axis", ratio=scale.is_ratio, step=speaker.short(spread.moves[0])),
            PLAIN if scale.is_ratio else unit,
            log=scale.is_ratio,
        )
    named = tuple(
        (float(place), names.level(spread.grouping, grouping.groups, code)) for place, code in enumerate(found)
    )
    x = Axis(capitalised(groups.many(speaker, spread.grouping)), ticks=named if len(found) <= MOST_NAMED else ticks)
    centre = groups.on_scale(speaker, spread).value * unit.multiple
    return Panel(x, y, (Rule(y=centre), plotting.whiskers(range(len(found)), list(found.values()), unit.multiple)))


def _chart(speaker: Speaker, spreads: Sequence[Spread]) -> Drawing | None:
    if not (panels := tuple(filter(None, (_panel(speaker, spread) for spread in spreads)))):
        return None
    counts = speaker.model.fit.groups.counts if speaker.model.fit.groups else {}
    cut = any(
        len(panel.layers[-1].position) < counts[spread.grouping]
        for panel, spread in zip(panels, spreads, strict=False)
        if isinstance(panel.layers[-1], Estimates)
    )
    named = speaker.words.joined(list(dict.fromkeys(groups.many(speaker, spread.grouping) for spread in spreads)))
    return speaker.say("spread.figure", groups=named), Chart(panels), speaker.say("spread.note", cut=cut)

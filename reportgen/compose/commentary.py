"""The user's own Markdown, with computed numbers quoted by name so that they never go stale."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.config.schema import QUOTATION
from reportgen.design.columns import level_text
from reportgen.document.blocks import Block, Items, Paragraph, Span, Text
from reportgen.effects.engine import Effect
from reportgen.errors import InputError, located, suggestion
from reportgen.study.analysis import Analysis, Study
from reportgen.wording.numbers import places_of
from reportgen.wording.speaker import Speaker

# Names are lifted out before parsing, so that Markdown sees neither their underscores nor their values.
MARKER = re.compile("\ue000(\\d+)\ue001")


def commentary(build: Builder, study: Study, analysis: Analysis | None = None) -> list[Block]:
    """A model's commentary, or with no model the report's."""
    config = study.config
    path = ("models", study.analyses.index(analysis), "commentary") if analysis else ("commentary",)
    if not (text := analysis.spec.commentary if analysis else config.commentary):
        return []
    values: dict[str, str] = {}
    if QUOTATION.search(text):
        for other in study.analyses:
            own = dict(quotable(Speaker(build.names, other.model), other))
            values |= {f"{other.spec.name}.{name}": value for name, value in own.items()}
            values |= own if other is analysis or len(study.analyses) == 1 else {}
    with located(config.place(*path)):
        return list(markdown(text, values))


def all_commentary(build: Builder, study: Study) -> list[Block]:
    return [block for analysis in (None, *study.analyses) for block in commentary(build, study, analysis)]


def quotable(speaker: Speaker, analysis: Analysis) -> Iterator[tuple[str, str]]:
    numbers, model = speaker.numbers, analysis.model
    for name, value in model.fit.statistics.items():
        yield name, numbers.bounded(value, 2) if name.endswith("r_squared") else numbers.significant(value)
    yield "n", numbers.count(model.count)
    effects = {"did": analysis.did.effect} if analysis.did else {}
    for name, finding in analysis.findings.items():
        variable = speaker.variables[name]
        for effect in (effect for effect in finding.changes() if effect.estimate.estimable):
            if len(finding.moves) == 1:
                effects[name] = effect
            if variable.levels:
                effects[f"{name}[{level_text(variable.levels[int(effect.moves[0].end)])}]"] = effect
        for turn in (turn for turn in finding.turns if not turn.at):
            yield f"{name}.turning_point", speaker.names.value(variable, turn.value)
    for name, effect in effects.items():
        yield from ((name + part, text) for part, text in _parts(speaker, effect).items())
    for reading in (reading for reading in analysis.readings if reading.coefficient.estimable):
        yield (
            f"coefficient[{speaker.full_term(reading) if reading.view else model.design.column_names[reading.column]}]",
            cells.stacked(speaker.names, reading.coefficient).text,
        )
    for number, prediction in enumerate(analysis.predictions, 1):
        for name in (str(number), prediction.scenario.name) if prediction.estimate.estimable else ():
            level = speaker.level(prediction.estimate)
            yield from (
                (f"scenario[{name}]{part}", level[key])
                for part, key in (("", "value"), (".interval", "interval"))
                if name
            )


def _parts(speaker: Speaker, effect: Effect) -> dict[str, str]:
    slots, estimate = speaker.slots(effect), effect.estimate
    low, high = (
        speaker.numbers.amount(end, places_of(estimate), speaker.unit(effect.scale))
        for end in (estimate.low, estimate.high)
    )
    parts = {
        "": slots["signed"],
        ".size": slots["amount"],
        ".interval": slots["signed_interval"],
        ".low": low,
        ".high": high,
    }
    return parts | {
        ".direction": speaker.phrase("grammar.direction", up=slots["up"]),
        ".p": speaker.numbers.p_phrase(estimate.p_value),
    }


def markdown(text: str, values: dict[str, str]) -> Iterator[Block]:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

    quotations: list[re.Match[str]] = []

    def lift(found: re.Match[str]) -> str:
        quotations.append(found)
        return f"\ue000{len(quotations) - 1}\ue001"

    def filled(content: str, literal: bool = False) -> str:
        def value(marker: re.Match[str]) -> str:
            found = quotations[int(marker[1])]
            if not literal and (name := found[1].strip()) not in values:
                raise InputError(
                    f"no number is named '{name}'. {suggestion(name, values)} Use `backticks` for the text itself."
                )
            return found[0] if literal else values[name]

        return MARKER.sub(value, content)

    def spans(token: Token, style: Span) -> Iterator[Span]:
        for child in token.children or ():
            if child.type in ("text", "code_inline"):
                yield replace(style, text=filled(child.content, child.type != "text"), code=child.type != "text")
            elif child.type.endswith("break"):
                yield replace(style, text=" ")
            elif child.type.startswith("link"):
                address = str(child.attrs.get("href", ""))
                style = replace(style, link=address if re.match("(https?|mailto):", address) else "")
            else:
                opens = child.nesting > 0
                style = replace(style, bold=opens) if child.tag == "strong" else replace(style, italic=opens)

    parser = MarkdownIt("commonmark", {"html": False}).disable(["image", "hr"])
    within: list[str] = []
    items: list[Text] = []
    for token in parser.parse(QUOTATION.sub(lift, re.sub("[\ue000\ue001]", "", text))):
        if token.nesting > 0:
            within.append(token.tag)
        elif token.nesting < 0:
            closed = within.pop()
            if closed in ("ul", "ol") and "li" not in within and items:
                yield Items(tuple(items), "numbers" if closed == "ol" else "bullets")
                items = []
        else:
            heading = bool(within) and within[-1].startswith("h")
            line = (
                tuple(spans(token, Span("", bold=heading)))
                if token.type == "inline"
                else (Span(filled(token.content, True).strip(), code=True),)
            )
            if "li" in within:
                items.append(line)
            else:
                yield Paragraph(line, "quote" if "blockquote" in within else "body")

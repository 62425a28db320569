"""Scenarios with their confidence and prediction intervals."""

from collections.abc import Iterator, Sequence

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.cells import with_unit
from reportgen.document.blocks import Block, Cell, Column, Items, Row, Span, Table
from reportgen.effects.predictions import Prediction
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.notes import note_text, note_title
from reportgen.wording.numbers import PLAIN, level_places
from reportgen.wording.speaker import Speaker


def predictions_section(build: Builder, analyses: Sequence[Analysis], spoken: bool = False) -> Iterator[Block]:
    """`spoken` also puts each scenario into sentences, and gives its difference from the first."""
    predicted = [analysis for analysis in analyses if analysis.predictions]
    rows = [prediction for analysis in predicted for prediction in analysis.predictions]
    absorbed = [analysis.spec for analysis in analyses if not analysis.predictions]
    applies = {
        "intro": rows,
        "single": any(row.single for row in rows),
        "logged": any(row.mean for row in rows),
        "no_single": any(not analysis.model.meaning.additive for analysis in predicted),
        "typical": any(not analysis.spec.predict for analysis in predicted),
        "absorbed": absorbed,
    }
    models = build.names.models(absorbed)
    yield from build.paragraph(
        build.say(f"predictions.{key}", models=models, one=len(absorbed) == 1) for key in applies if applies[key]
    )
    for analysis in predicted:
        speaker = Speaker(build.names, analysis.model)
        if analysis.spec.instruments:
            yield from build.paragraph([speaker.say("predictions.instruments")])
        if spoken and any(prediction.estimate.estimable for prediction in analysis.predictions[:4]):
            yield Items(tuple((Span(text),) for text in _sentences(speaker, analysis.predictions)))
        yield _table(build, speaker, analysis.predictions, differences=spoken or bool(analysis.spec.predict))
        if notes := [note for note in analysis.notes if note.code == "extrapolation"]:
            texts = [*(note_text(speaker, note) for note in notes[:5]), build.say("predictions.risk")]
            yield from build.callout(note_title(speaker, notes[0]), texts)


def _settings(speaker: Speaker, prediction: Prediction) -> dict[str, str]:
    scenario, spec, names = prediction.scenario, speaker.spec, speaker.names
    texts = {name: speaker.setting(name, value, listed=True) for name, value in scenario.at.items()}
    for name, size in (*scenario.sizes.items(), (spec.weights, scenario.weight)):
        if name and size is not None:
            texts[name] = speaker.phrase(
                "brief_label.setting", variable=names.label(name), value=speaker.numbers.exact(size, names.unit(name))
            )
    return {name: text + "°" * (name in scenario.filled and bool(spec.predict)) for name, text in texts.items()}


def _table(build: Builder, speaker: Speaker, predictions: list[Prediction], differences: bool) -> Table:
    names, unit = build.names, speaker.level_unit
    settings = [_settings(speaker, prediction) for prediction in predictions]
    shared = {name: text for name, text in settings[0].items() if all(other.get(name) == text for other in settings)}
    if len(predictions) == 1 and len(shared) <= 4:
        shared = {}
    single, mean = predictions[0].single, predictions[0].mean
    differences = differences and len(predictions) > 1
    columns = [
        Column(build.say("column.scenario"), "label"),
        Column(with_unit(build, build.say("column.prediction"), PLAIN if unit.symbol or unit.plural == "%" else unit)),
    ]
    for group in ("ci", "pi")[: 1 + bool(single)]:
        columns += [Column(build.say(f"column.{end}"), group=build.say(f"column.{group}")) for end in ("low", "high")]
    columns += [Column(build.say("column.smeared"))] * bool(mean)
    gap_unit = speaker.unit(speaker.model.scale)
    columns += [
        Column(with_unit(build, build.say("column.against_first"), gap_unit if gap_unit.is_points else PLAIN))
    ] * differences
    known = [prediction.estimate for prediction in predictions if prediction.estimate.estimable]
    places = max((level_places(found) for found in known), default=0)
    rows = []
    for number, (prediction, setting) in enumerate(zip(predictions, settings, strict=True), 1):
        own = "; ".join(text for name, text in setting.items() if name not in shared)
        name = prediction.scenario.name
        label = f"{name} ({own})" if name and own else name or capitalised(own) or build.say("table.typical")
        label = (
            f"{number}. " * (bool(speaker.spec.predict) and not name and len(predictions) > 1)
            + label
            + "\u00a0†" * bool(prediction.outside)
        )
        found = prediction.estimate
        row = [
            Cell(label),
            cells.number(names, found.value, places, unit),
            *cells.interval(names, found.low, found.high, places, unit),
        ]
        row += cells.interval(names, *prediction.single, places, unit) if prediction.single else ()
        row += [cells.number(names, prediction.mean, places, unit)] if prediction.mean is not None else ()
        if differences:
            row.append(
                cells.stacked(names, prediction.difference, "intervals", gap_unit) if prediction.difference else Cell()
            )
        rows.append(Row(tuple(row)))
    filled = bool(speaker.spec.predict) and any(prediction.scenario.filled for prediction in predictions)
    notes = [
        speaker.say("table.shared", values="; ".join(shared.values())) * bool(shared),
        build.say("table.filled") * filled,
        build.say("table.flagged") * any(prediction.outside for prediction in predictions),
        build.say("table.against_first") * differences,
    ]
    return build.table(speaker.say("table.predictions", subject=speaker.whole_subject), columns, rows, notes)


def _sentences(speaker: Speaker, predictions: list[Prediction]) -> Iterator[str]:
    def title(number: int) -> str:
        name = predictions[number].scenario.name
        return (
            speaker.phrase("grammar.quoted", text=name)
            if name
            else speaker.phrase("predictions.scenario", number=number + 1)
        )

    for number, prediction in enumerate(predictions[:4]):
        if not prediction.estimate.estimable:
            continue
        sentences = [
            speaker.say(
                "predictions.difference",
                scenario=title(number),
                subject=speaker.whole_subject,
                **speaker.level(prediction.estimate),
            )
        ]
        if (gap := prediction.difference) and gap.std_error > 0:
            key = "predictions.versus" if gap.direction else "predictions.versus_unclear"
            sentences.append(speaker.say(key, base=title(0), **speaker.amounts(gap, speaker.model.scale)))
        elif prediction.single and not number:
            low, high = (speaker.rough(end, prediction.single[1] - prediction.single[0]) for end in prediction.single)
            sentences.append(speaker.say("predictions.single_case", low=low, high=high))
        yield " ".join(sentences)

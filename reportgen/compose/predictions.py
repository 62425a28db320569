"""Scenarios with their confidence and prediction intervals."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.cells import with_unit
from reportgen.compose.parts import UPRIGHT, part_columns
from reportgen.design.columns import thinned
from reportgen.diagnostics.residuals import possible
from reportgen.document.blocks import Block, Cell, Column, Items, Row, Span, Table
from reportgen.effects.predictions import Prediction
from reportgen.study.analysis import Analysis
from reportgen.wording import accuracy
from reportgen.wording.catalogue import capitalised
from reportgen.wording.notes import note_text, note_title
from reportgen.wording.numbers import PLAIN, level_places, places_for
from reportgen.wording.speaker import Speaker


def predictions_section(build: Builder, analyses: Sequence[Analysis], spoken: bool = False) -> Iterator[Block]:
    """`spoken` also puts each scenario into sentences, and gives its difference from the first."""
    predicted = [analysis for analysis in analyses if _own(analysis)]
    rows = [prediction for analysis in predicted for prediction in _own(analysis)]
    absorbed = [analysis.spec for analysis in analyses if analysis.spec.predict and not _own(analysis)]
    applies = {
        "predictions.intro": rows,
        "predictions.single": any(row.single for row in rows),
        "predictions.logged": any(row.mean for row in rows),
        "predictions.no_single": any(row.single for row in rows) and not all(row.single for row in rows),
        "predictions.typical": any(not analysis.spec.predict for analysis in predicted),
        "predictions.absorbed": absorbed,
    }
    models = build.names.models(absorbed)
    calibrated = {a: found for a in predicted if (found := a.requests.accuracy) and found.calibration}
    opening = [
        build.say(
            key,
            single=bool(applies["predictions.single"]),
            models=models,
            one=len(absorbed) == 1,
            calibrated=bool(calibrated),
        )
        for key in applies
        if applies[key]
    ]
    speakers = {analysis: Speaker(build.names, analysis.model) for analysis in predicted}
    tables = {
        a: _by_part(build, s, a)
        if a.parts
        else _table(build, s, a.predictions, differences=spoken or bool(a.spec.predict))
        for a, s in speakers.items()
    }
    opening += [s.say("predictions.instruments") for s in speakers.values() if s.spec.instruments]
    opening += [accuracy.calibrated(speakers[analysis], found) for analysis, found in calibrated.items()]
    yield from build.paragraph(
        [*opening[:1], build.pointer("pointer.predictions", tables.values(), attaches=True), *opening[1:]]
    )
    for analysis, speaker in speakers.items():
        told = analysis if analysis.predictions else analysis.parts[len(analysis.parts) // 2]
        if spoken and any(prediction.estimate.estimable for prediction in told.predictions[:4]):
            yield Items(tuple((Span(text),) for text in _sentences(speaker.of(told.model), told.predictions)))
        yield tables[analysis]
        if notes := [note for note in analysis.notes if note.code == "extrapolation"]:
            texts = [*(note_text(speaker, note) for note in notes[:5]), build.say("predictions.risk")]
            yield from build.callout(note_title(speaker, notes[0]), texts)


def _own(analysis: Analysis) -> list[Prediction]:
    """Every part has the same scenarios."""
    return (analysis.parts or [analysis])[0].predictions


def _is_skewed(speaker: Speaker) -> bool:
    """Whether the residuals are so far from normal that an end of a prediction interval is out by half."""
    model, rows = speaker.model, thinned(speaker.model.count, 20_000)
    residual = model.outcome.values[rows] - model.fit.eta[rows]
    ends = np.abs(np.quantile(residual, [0.025, 0.975])) / (2 * residual.std() or 1)
    return model.count >= 100 and bool(ends.min() < 2 / 3 or ends.max() > 3 / 2)


def _settings(speaker: Speaker, prediction: Prediction) -> dict[str, str]:
    scenario, spec, names = prediction.scenario, speaker.spec, speaker.names
    texts = {name: speaker.setting(name, value, listed=True) for name, value in scenario.at.items()}
    for name, size in (*scenario.sizes.items(), (spec.weights, scenario.weight)):
        if name and size is not None:
            texts[name] = speaker.phrase(
                "brief_label.setting", variable=names.label(name), value=speaker.numbers.exact(size, names.unit(name))
            )
    for grouping in (each for each in speaker.model.problem.random if ":".join(each.columns) in scenario.groups):
        name = ":".join(grouping.columns)
        value = names.level(name, grouping.groups, scenario.groups[name], quoted=True)
        texts[name] = speaker.phrase("brief_label.setting", variable=names.label(grouping.columns[-1]), value=value)
    return {name: f"{text}°" if name in scenario.filled and spec.predict else text for name, text in texts.items()}


def _places(speaker: Speaker, predictions: list[Prediction]) -> int:
    """Those that the finest needs. A chance of a few percent needs no hundredths."""
    levels = [found.estimate for found in predictions if found.estimate.estimable]
    most = max((max(3, places_for(level.value, 2)) for level in levels), default=0)
    places = max(map(level_places, levels), default=0)
    return min(places, most) if speaker.model.meaning.is_chance else places


def _scenarios(build: Builder, speaker: Speaker, predictions: list[Prediction]) -> tuple[list[str], list[str]]:
    """Each one's name with what sets it apart, and notes on what they share."""
    settings = [_settings(speaker, prediction) for prediction in predictions]
    shared = {name: text for name, text in settings[0].items() if all(other.get(name) == text for other in settings)}
    if len(predictions) == 1 and len(shared) <= 4:
        shared = {}
    labels = []
    for number, (prediction, setting) in enumerate(zip(predictions, settings, strict=True), 1):
        own = "; ".join(text for name, text in setting.items() if name not in shared)
        name = prediction.scenario.name
        if speaker.spec.predict and not name:
            name = speaker.say("predictions.scenario", number=number)
        label = f"{name} ({own})" if name and own else name or capitalised(own) or build.say("table.typical")
        labels.append(label + ("\u00a0†" if prediction.outside or prediction.unseen else ""))
    applies = {
        "table.shared": shared,
        "table.filled": speaker.spec.predict and any(prediction.scenario.filled for prediction in predictions),
        "table.flagged": any(prediction.outside or prediction.unseen for prediction in predictions),
    }
    return labels, [
        speaker.say(key, values="; ".join(shared.values()), one=len(labels) == 1) for key in applies if applies[key]
    ]


def _by_part(build: Builder, speaker: Speaker, analysis: Analysis) -> Table:
    voice = speaker.of(analysis.parts[0].model)
    labels, notes = _scenarios(build, voice, _own(analysis))
    rows = []
    for label, *own in zip(labels, *(part.predictions for part in analysis.parts), strict=True):
        rows.append(Row((Cell(label), *(cells.chance(build.names, prediction.estimate) for prediction in own))))
    columns = [Column(build.say("column.scenario"), "label"), *part_columns(speaker, analysis)]
    caption = speaker.say("parts.predictions", timed=bool(analysis.model.outcome.durations))
    return build.table(
        caption, columns, rows, [build.say("table.beneath", intervals=True), *notes], len(analysis.parts) > UPRIGHT
    )


def _table(build: Builder, speaker: Speaker, predictions: list[Prediction], differences: bool) -> Table:
    names, unit = build.names, speaker.level_unit
    labels, notes = _scenarios(build, speaker, predictions)
    single, mean = predictions[0].single, predictions[0].mean
    differences = differences and any(prediction.difference for prediction in predictions)
    columns = [
        Column(build.say("column.scenario"), "label"),
        Column(with_unit(build, build.say("column.prediction"), PLAIN if unit.symbol or unit.plural == "%" else unit)),
    ]
    columns += build.columns("column.low", "column.high", group="column.ci")
    if single:
        columns += build.columns("column.low", "column.high", group="column.pi")
    if mean:
        columns += build.columns("column.smeared")
    gap_unit = speaker.unit(speaker.model.scale)
    if differences:
        columns.append(
            Column(with_unit(build, build.say("column.against_first"), gap_unit if gap_unit.is_points else PLAIN))
        )
    places = _places(speaker, predictions)
    rows = []
    for label, prediction in zip(labels, predictions, strict=True):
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
    observed = speaker.model.outcome.observed
    (least, most), seen = possible(speaker.model), (observed.min(), observed.max())
    ends = [end for p in predictions for end in (p.estimate.low, p.estimate.high, *(p.single or ()))]
    applies = {
        "table.new_group": speaker.model.fit.groups,
        "table.impossible": any(end < least or end > most for end in ends),
        "table.unobserved": speaker.model.meaning.additive
        and any(not seen[0] <= p.estimate.value <= seen[1] for p in predictions if p.estimate.estimable),
        "table.skewed": single and not predictions[0].calibrated and _is_skewed(speaker),
        "table.against_first": differences,
    }
    low, high = (speaker.numbers.exact(end, unit) if np.isfinite(end) else "" for end in (least, most))
    known = any(prediction.scenario.groups for prediction in predictions)
    notes += [speaker.say(key, low=low, high=high, known=known, single=bool(single)) for key in applies if applies[key]]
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
        level = speaker.level(prediction.estimate, _places(speaker, predictions))
        if single := prediction.single:  # a client would take the interval of the average for that of their own case
            level["interval"] = ""
        sentences = [
            speaker.say("predictions.difference", scenario=title(number), subject=speaker.whole_subject, **level)
        ]
        if (gap := prediction.difference) and gap.std_error > 0:
            key = "predictions.versus" if gap.direction else "predictions.versus_unclear"
            sentences.append(speaker.say(key, base=title(0), **speaker.amounts(gap, speaker.model.scale)))
        if single:
            low, high = (
                speaker.numbers.amount(end, _places(speaker, predictions), speaker.level_unit)
                for end in np.clip(single, *possible(speaker.model))
            )
            rough = not prediction.calibrated and _is_skewed(speaker)
            sentences.append(speaker.say("predictions.single_case", low=low, high=high, rough=rough))
        yield " ".join(sentences)

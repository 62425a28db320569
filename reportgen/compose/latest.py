"""The outcome over time with what was expected of it, beside the drivers of its last change."""

import numpy as np

from reportgen.cases.drivers import Change
from reportgen.compose.builder import Drawing
from reportgen.compose.observations import may_draw
from reportgen.compose.plotting import axis, floats, forest
from reportgen.compose.result_fields import Json, part_fields
from reportgen.document.charts import Axis, Chart, Estimates, Layer, Line, Panel
from reportgen.study.latest import DRAWN_PERIODS
from reportgen.wording import latest as words
from reportgen.wording.catalogue import capitalised
from reportgen.wording.latest import Figures

MOST_TICKS, STEPS = 6, (1, 2, 3, 5, 6, 7, 12, 13, 26)


def over_time(figures: Figures) -> Drawing | None:
    speaker, latest, series, multiple = figures.speaker, figures.latest, figures.series, figures.unit.multiple
    ahead = [each.outlook for each in latest.forecasts]
    shown = dict([*series.observed.items()][-DRAWN_PERIODS:])
    if len(shown) < 2:
        return None
    periods = (
        np.arange(min(shown), latest.period + 1)
        if latest.period - min(shown) < 10 * DRAWN_PERIODS
        else np.array([*shown])
    )
    # A series or a panel is the report's subject. An average of a few cases would give one of them away.
    public = series.is_single or figures.names.config.data.unit
    actual = {
        period: series.figure(rows) for period, rows in shown.items() if public or may_draw(figures.names, len(rows))
    }
    layers: list[Layer] = [
        Line(
            floats(periods),
            floats((actual.get(p, np.nan) for p in periods), multiple),
            label=speaker.say("latest.actual"),
        )
    ]
    whole = latest.expected if latest.expected and latest.expected.rows == latest.count else None
    if outlooks := [*filter(None, [whole]), *ahead]:
        expected = latest.fitted | {each.period: each.estimate for each in outlooks}
        every = np.r_[periods, [each.period for each in ahead]]
        layers.append(
            Line(
                floats(every),
                floats((expected.get(p, np.nan) for p in every), multiple),
                label=speaker.say("latest.model"),
                series=1,
                hypothetical=True,
            )
        )
        at, _, estimate, low, high = np.array(outlooks).T
        layers.append(
            Estimates(floats(at), floats(estimate, multiple), floats(low, multiple), floats(high, multiple), series=1)
        )
    last = ahead[-1].period if ahead else latest.period
    ticks = _ticks(figures, periods[0], last)
    name = str(figures.subject["figure"]).removeprefix(speaker.phrase("grammar.article"))
    panel = Panel(Axis(ticks=ticks), axis(figures.names, name, figures.unit), tuple(layers))
    caption = speaker.say("latest.figure", period=figures.names.periods(1), **figures.subject)
    return caption, Chart((panel,)), speaker.say("latest.figure_note", ahead=bool(ahead)) if outlooks else ""


def _ticks(figures: Figures, first: float, last: float) -> tuple[tuple[float, str], ...]:
    """Counted back from the latest period, in steps that divide a year."""
    year = figures.names.calendar.per_year if figures.names.calendar else 0
    steps = (step for step in STEPS if not year % step or not step % (year or 1))
    step = next((step for step in steps if (last - first) / step <= MOST_TICKS), int(last - first) // MOST_TICKS + 1)
    periods = (period for period in np.arange(first, last + 1) if not (period - figures.latest.period) % step)
    return tuple((float(period), figures.names.period(period, short=True)) for period in periods)


def drivers(figures: Figures, change: Change) -> Drawing:
    speaker, unit = figures.speaker, figures.names.difference_unit(figures.unit)
    parts = {name or speaker.phrase("latest.unexplained"): size for name, size in words.shares(figures, change).items()}
    ends, total = np.cumsum([0, *parts.values()]), sum(parts.values())
    texts = tuple(figures.gap(size, bare=True) for size in parts.values())
    steps = Estimates(
        floats(range(len(parts))),
        floats(ends[1:], unit.multiple),
        series=1,
        horizontal=True,
        bars=True,
        texts=texts,
        base=floats(ends[:-1], unit.multiple),
    )
    whole = Estimates(
        (float(len(parts)),),
        (total * unit.multiple,),
        horizontal=True,
        bars=True,
        texts=(figures.gap(total, bare=True),),
    )
    labels = [capitalised(name.removeprefix(speaker.phrase("grammar.article"))) for name in parts]
    panel = forest(
        axis(figures.names, speaker.say("column.change"), unit), [*labels, speaker.say("latest.whole")], steps, whole
    )
    return speaker.say("latest.drivers_figure", since=figures.names.period(change.since)), Chart((panel,)), ""


def latest_fields(figures: Figures) -> Json:
    """For results.json."""
    latest, series, names, expected = figures.latest, figures.series, figures.names, figures.latest.expected

    def numbers(estimate: float | None, low: float | None, high: float | None) -> Json:
        return {"estimate": estimate, "pred_low": low, "pred_high": high}

    ahead = [each.outlook for each in latest.forecasts]
    headline, sentences = next(words.points(figures))
    return {
        "period": names.period(latest.period),
        "label": figures.subject["figure"],
        **part_fields(series.model),
        "kind": "value" if series.is_single else "total" if series.is_total else "average",
        "is_chance": series.model.meaning.is_chance,
        "n": expected.rows if expected else latest.count,
        "actual": latest.compared if expected else latest.actual,
        "overall": latest.actual,
        **(numbers(*expected[2:]) if expected else numbers(None, None, None)),
        "changes": [
            {
                "since": names.period(change.since),
                "periods": round(latest.period - change.since),
                "before": change.before,
                "change": change.now - change.before,
                "drivers": {":".join(driver): size for driver, size in change.drivers.items()},
                "rows": change.rows,
                "unexplained": change.unexplained,
            }
            for change in latest.changes
        ],
        "forecasts": [{"period": names.period(each.period), "n": each.rows, **numbers(*each[2:])} for each in ahead],
        "headline": headline,
        "sentence": " ".join(sentences),
    }

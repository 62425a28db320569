"""One chart of every kind that reports use, and some awkward ones."""

import math
import random
from dataclasses import replace

from reportgen.document.charts import (
    Axis,
    Chart,
    Counts,
    Density,
    Estimates,
    Histogram,
    Line,
    Panel,
    Points,
    Rule,
    Surface,
)

AWKWARD = "<b> & $5 to $10 _x 5% {{ x }}"
LONG = "Share of households in the district that receive a means-tested housing benefit"
ARABIC, HEBREW = "الأجر بالساعة", "שכר לשעה"
_random = random.Random(1)


def grid(low, high, count=41):
    return tuple(low + (high - low) * step / (count - 1) for step in range(count))


def curve(function, xs, spread, **options):
    middle = (xs[0] + xs[-1]) / 2
    half = [spread * math.hypot(1, 4 * (x - middle) / (xs[-1] - xs[0])) for x in xs]
    ys = tuple(map(function, xs))
    low, high = (tuple(y + sign * h for y, h in zip(ys, half, strict=True)) for sign in (-1, 1))
    return Line(xs, ys, low, high, **options)


def cloud(function, low, high, noise, count, series=None):
    xs = tuple(_random.triangular(low, high, low + (high - low) / 4) for _ in range(count))
    return Points(xs, tuple(function(x) + _random.gauss(0, noise) for x in xs), series)


def rows(names, **options):
    values = tuple(_random.uniform(-15, 25) for _ in names)
    low, high = tuple(v - 6 for v in values), tuple(v + 6 for v in values)
    texts = tuple(f"{value:+.1f}%".replace("-", "−") for value in values)
    return Estimates(tuple(range(len(names))), values, low, high, texts=texts, **options)


def named(names):
    return Axis(ticks=tuple(enumerate(names)))


def single(x, y, *layers):
    return Chart((Panel(x, y, layers),))


def wage(years):
    return 5 + 0.4 * years - 0.007 * years**2


YEARS, WAGE = Axis("Experience (years)"), Axis("Hourly wage (USD)", prefix="$")
CHANGE = Axis("Change in hourly wage", suffix="%")
STRIP = Histogram(grid(0, 50, 26), tuple(round(60 * math.exp(-(((i - 6) / 9) ** 2))) for i in range(25)), "Workers")
PREDICTORS = ("Education, +1 year", "Experience, +5 years", "Female vs male", "Union member vs not", LONG)
JOBS = ("Management", "Office and clerical work", "Sales", "Services", "Technical")
SUBGROUPS = {
    "All participants": (1.43, 1.12, 1.83),
    "Sex": "p for interaction = 0.44",
    "Women": (1.61, 1.15, 2.25),
    "Men": (1.28, 0.9, 1.82),
    "Age at the first interview (years)": "p for interaction < 0.001",
    "Under 40": (0.82, 0.55, 1.22),
    "40 to 59": (1.39, 1.01, 1.91),
    "60 or older": (2.74, 1.6, 4.69),
    "Smoking": "",
    "Never": (1.35, 0.98, 1.86),
    "Former or current": (1.52, 1.04, 2.22),
}


def forest(x, null, scale=1):
    marks = {n: [scale * value for value in row] for n, row in enumerate(SUBGROUPS.values()) if isinstance(row, tuple)}
    headings = {n: row for n, row in enumerate(SUBGROUPS.values()) if n not in marks}
    texts = tuple("{:.2f} ({:.2f} to {:.2f})".format(*row) for row in marks.values())
    return single(
        x,
        replace(named(SUBGROUPS), headings=tuple(headings)),
        Rule(x=null),
        Estimates(tuple(marks), *zip(*marks.values(), strict=True), horizontal=True, texts=texts),
        Estimates(tuple(headings), (math.nan,) * len(headings), horizontal=True, texts=tuple(headings.values())),
    )


def survival(names, size, times=(0, 1, 2, 3, 4, 5, 6, 7, 8), steps=60):
    rng, lines, counts = random.Random(2), [], []
    for n, name in enumerate(names):
        rate = (0.6 + 0.45 * n) / times[-1]
        events = sorted(rng.uniform(0, times[-1]) for _ in range(steps))
        xs = (0, *(time for time in events for _ in "ab"), times[-1])
        ys = tuple(100 * math.exp(-rate * time) for time in (0, *events) for _ in "ab")
        band = [tuple(100 * (y / 100) ** power for y in ys) for power in (1.2, 0.83)] if len(names) <= 3 else []
        lines.append(Line(xs, ys, *band, label=name, series=n))
        counts.append((name, tuple(f"{size * math.exp(-2 * rate * time):,.0f}" for time in times)))
    return single(
        Axis("Time since randomisation", ticks=tuple((t, f"{t:,}") for t in times), limits=(0, times[-1])),
        Axis("Alive", suffix="%", limits=(0, 100)),
        *lines,
        Counts("Number at risk", times, tuple(counts)),
    )


def caterpillar(count, panels, names=()):
    rng = random.Random(3)

    def panel(title, spread):
        values = sorted(rng.gauss(0, spread) for _ in range(count))
        halves = [spread * rng.uniform(0.5, 1.1) for _ in values]
        low, high = (tuple(v + sign * h for v, h in zip(values, halves, strict=True)) for sign in (-1, 1))
        x = Axis("Subject", ticks=tuple(enumerate(rng.sample(names, count))) if names else ((0, ""),))
        layers = Rule(y=0), Estimates(tuple(range(count)), tuple(values), low, high)
        return Panel(x, Axis("Difference (ms)"), layers, title)

    return Chart(tuple(panel(*each) for each in (("Intercept", 25), ("Days", 6), ("Dose", 0.4))[:panels]))


ARMS = ("Observation", "Levamisole", "patients given levamisole and fluorouracil")
SUBJECTS = tuple(str(308 + 3 * n) for n in range(18))

CHARTS = {
    "overview": single(CHANGE, named(PREDICTORS), Rule(x=0), rows(PREDICTORS, horizontal=True)),
    "curve": single(
        YEARS,
        WAGE,
        cloud(wage, 0, 50, 2, 300),
        curve(wage, grid(0, 50), 0.4),
        STRIP,
        Rule(x=28.6, label="Peak at 29 years"),
    ),
    "groups": single(
        YEARS,
        WAGE,
        *(cloud(lambda x, g=g: 5 + g * x / 9, 0, 50, 1, 30, g) for g in range(3)),
        *(curve(lambda x, g=g: 5 + g * x / 9, grid(0, 50), 0.4, label=JOBS[g], series=g) for g in range(3)),
    ),
    "surface": single(
        YEARS,
        Axis("Education (years)"),
        Surface(
            grid(0, 50, 25),
            grid(6, 18, 25),
            tuple(tuple(wage(x) * y / 12 for x in grid(0, 50, 25)) for y in grid(6, 18, 25)),
            Axis("Predicted hourly wage", prefix="$"),
        ),
        cloud(lambda x: 12, 0, 50, 2, 150),
    ),
    "did": single(
        named(("Before", "After")),
        Axis("Mean sale price", prefix="$"),
        Line((0, 1), (82500, 101300), label="Far from the site"),
        Line((0, 1), (63700, 70600), label="Near the site", series=1),
        Line((0, 1), (63700, 82500), label="Near, had it followed the same trend", series=1, hypothetical=True),
        Estimates((0, 1), (82500, 101300), (77000, 95000), (88000, 107000), label="Far from the site"),
        Estimates((0, 1), (63700, 70600), (56000, 61000), (71000, 80000), label="Near the site", series=1),
    ),
    "residuals": Chart(
        (
            Panel(
                Axis("Fitted value"),
                Axis("Residual"),
                (cloud(lambda x: 0, 1, 3, 0.4, 300), Rule(y=0)),
                "Residuals against fit",
            ),
            Panel(
                Axis("Normal quantile"),
                Axis("Standardised residual"),
                (cloud(lambda x: x, -3, 3, 0.1, 100), Line((-3, 3), (-3, 3))),
                "Normal quantiles",
            ),
        )
    ),
    "bars": single(CHANGE, named(JOBS), Rule(x=0), rows(JOBS, horizontal=True, bars=True)),
    "waterfall": single(
        CHANGE,
        named(("Raw gap", "Rank", "Field", "Experience", "Adjusted gap")),
        Rule(x=0),
        Estimates((0, 4), (-12, -4.5), (-18, -10), (-5.5, 1.5), horizontal=True, bars=True, texts=("−12%", "−4.5%")),
        Estimates(
            (1, 2, 3),
            (-3.9, -3.8, -4.5),
            series=1,
            horizontal=True,
            bars=True,
            texts=("+8.1", "+0.1", "−0.7"),
            base=(-12, -3.9, -3.8),
        ),
    ),
    "checks": single(
        CHANGE,
        named(("No controls", "Main model", "Without the largest firms")),
        Rule(x=0),
        Estimates((1,), (7,), (3,), (11,), "Main model", horizontal=True, texts=("+7.0%",)),
        Estimates((0, 2), (12, 6), (8, -1), (16, 13), "Checks", 1, horizontal=True, texts=("+12.0%", "+6.0%")),
    ),
    "raw beside adjusted": single(
        CHANGE,
        named(JOBS[:3]),
        Estimates((0, 1, 2), (7, 4, 2), (3, 1, -1), (11, 7, 5), "Adjusted", horizontal=True, texts=("7%", "4%", "2%")),
        Estimates((0, 1, 2), (12, 6, 2), label="Raw", series=1, horizontal=True),
    ),
    "columns": single(
        named(JOBS),
        CHANGE,
        Rule(y=0),
        replace(rows(JOBS, label="2025"), texts=()),
        replace(rows(JOBS, series=1, label="2026"), texts=()),
    ),
    "dense": single(
        Axis("Income", prefix="$", log=True),
        Axis("Probability of denial", suffix="%", limits=(0, 100)),
        Density(
            tuple(10**p for p in grid(3, 6, 41)),
            grid(0, 100, 21),
            tuple(
                tuple(int(900 * math.exp(-(((c - 20) / 8) ** 2) - ((r - c / 2) / 3) ** 2)) for c in range(40))
                for r in range(20)
            ),
        ),
        curve(lambda x: 45 * math.log10(x) - 150, tuple(10**p for p in grid(3, 6)), 3),
    ),
    "eight": single(
        Axis("Year", grouping=False),
        Axis(AWKWARD),
        *(Line(grid(1982, 1988), grid(g, 2 * g + 1), label=f"_group {g} β ≥ Δ", series=g) for g in range(8)),
        *(Estimates((1985,), (1.5 * g + 0.5,), label=f"_group {g} β ≥ Δ", series=g) for g in range(8)),
    ),
    "models": single(
        CHANGE,
        named(JOBS),
        Rule(x=0),
        *(rows(JOBS, horizontal=True, series=g, label=f"Model {g + 1}") for g in range(3)),
    ),
    "crowded": single(
        named([f"Department {n}" for n in range(20)]), Axis(LONG), Estimates(tuple(range(20)), grid(1e-8, 5e-8, 20))
    ),
    "facets": Chart(
        tuple(
            Panel(
                YEARS,
                WAGE,
                (
                    *(
                        curve(lambda x, g=g, n=n: wage(x) * (1 + n / 5) - g, grid(0, 50), 0.4, label=sex, series=g)
                        for g, sex in enumerate(("Men", "Women"))
                    ),
                    STRIP,
                ),
                job,
            )
            for n, job in enumerate(JOBS)
        ),
        share_x=True,
        share_y=True,
    ),
    "forests": Chart(
        tuple(
            Panel(CHANGE, named(PREDICTORS), (Rule(x=0), rows(PREDICTORS, horizontal=True)), job) for job in JOBS[:3]
        ),
        share_x=True,
        share_y=True,
    ),
    "four residuals": Chart(
        tuple(
            Panel(Axis("Fitted value"), Axis("Residual"), (cloud(lambda x: 0, 1, 3, 0.4, 200), Rule(y=0)), title)
            for title in ("Weekly wage", "Hours of work in a usual week", "Part-time work", "Tenure")
        )
    ),
    "own legends": Chart(
        (
            Panel(YEARS, WAGE, (curve(wage, grid(0, 50), 0.4), STRIP), "Everyone"),
            *(Panel(YEARS, WAGE, (curve(wage, grid(0, 50), 0.4, label="Women", series=1),), job) for job in JOBS[2:4]),
        )
    ),
    "dates": Chart(
        (
            Panel(
                Axis(
                    "Date",
                    ticks=tuple(
                        zip(
                            (0, 300, 600, 900),
                            ("9 November 2002", "5 September 2003", "1 July 2004", "27 April 2005"),
                            strict=True,
                        )
                    ),
                ),
                Axis("Revenue", prefix="$"),
                (curve(lambda x: 4e9 + 1e7 * x, grid(0, 900), 2e8, label=LONG),),
            ),
            Panel(
                Axis(LONG, log=True),
                Axis("Debt", log=True),
                (Line((1e-4, 1e7), (3, 4e13), label="Debt"), Rule(y=1e5)),
            ),
        )
    ),
    "scripts": single(
        Axis(f"{ARABIC} (USD)"),
        named((ARABIC, f"{HEBREW}, +1 year", f"{ARABIC} {ARABIC} {ARABIC} {ARABIC} {ARABIC}")),
        Rule(x=0),
        rows("abc", horizontal=True, label=HEBREW),
    ),
    "subgroup ratios": forest(Axis("Odds ratio (95% CI)", log=True), 1),
    "subgroup differences": forest(Axis("Difference in weight, kg (95% CI)"), 0, 4),
    "survival": survival(("",), 228),
    "survival of two": survival(("Men", "Women"), 138),
    "survival of three": survival(ARMS, 315, tuple(range(0, 3001, 250))),
    "survival of six": survival((*ARMS, *JOBS[:2], LONG), 1_000_000, steps=199),
    "caterpillar of 18": caterpillar(18, 2, SUBJECTS),
    "caterpillar of 18 names": caterpillar(18, 1, [f"{JOBS[n % 5]} {n}" for n in range(18)]),
    "caterpillar of 60": caterpillar(60, 3),
    "caterpillar of 200": caterpillar(200, 3),
}

"""Every command, input, family, template and output on simulated data, at a usual size and at ten times that.

Name cases to run only those: python -m tests.benchmarks.breadth groups absorb
"""

import sqlite3
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import yaml

import reportgen
from tests.benchmarks.timing import REPORTGEN, build, measure, race

FORMULA = "x + I(x^2) + z * group"
MODEL = {"formula": f"y ~ {FORMULA}"}


def survey(rows, levels=4, predictors=0):
    random = np.random.default_rng(7)
    x, z, push = random.normal(size=(3, rows))
    firm, year = random.integers(max(rows // 10, 2), size=rows), random.integers(2000, 2010, rows)
    group = random.integers(levels, size=rows)
    index = 0.4 * x - 0.1 * x**2 + 0.2 * z + 0.05 * (group % 4)
    frame = pd.DataFrame({"x": x, "z": z, "push": z + push, "firm": firm, "year": year, "treated": firm % 2})
    frame["group"] = [f"level {code}" for code in group]
    frame["y"] = index + random.normal(size=rows)
    frame["event"] = 1 * (index + random.logistic(size=rows) > 0)
    frame["count"] = random.poisson(np.exp(index) * random.gamma(2, 0.5, rows))
    frame["weight"] = random.uniform(0.5, 2, rows)
    frame["rating"] = np.digitize(index + random.logistic(size=rows), [-1.5, -0.5, 0.5, 1.5])
    frame["time"] = random.exponential(np.exp(-index))
    extra = pd.DataFrame(random.normal(size=(rows, predictors)), columns=[f"v{j}" for j in range(predictors)])
    return pd.concat([frame, extra], axis=1).round(4)


def save(frame, path):
    if path.suffix == ".sqlite":
        path.unlink(missing_ok=True)
        frame.to_sql("survey", sqlite3.connect(path), index=False)
        return {"url": f"sqlite:///{path.name}", "query": "select * from survey"}
    writers = {
        ".parquet": frame.to_parquet,
        ".xlsx": lambda to: frame[["x", "z", "group", "y"]].to_excel(to, index=False, engine="xlsxwriter"),
        ".dta": lambda to: pyreadstat.write_dta(frame, to),
        ".sav": lambda to: pyreadstat.write_sav(frame, to),
    }
    writers.get(path.suffix, lambda to: frame.to_csv(to, index=False))(path)
    return path.name


def configured(folder, frame, models=(MODEL,), file="data.csv", time=None, **settings):
    data = save(frame, folder / file)
    config = {"data": {"path": data, "time": time} if time else data, "models": list(models), **settings}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return "config.yaml"


def scaled(folder, name, size, options=(), **settings):
    """A case whose rows grow tenfold."""
    costs = [
        measure(build(configured(folder, survey(rows), **settings), *options), folder) for rows in (size, 10 * size)
    ]
    print(f"{name}: {size:,} rows {costs[0]}; ten times the rows {costs[1]}", flush=True)


def inputs(folder):
    for file in ("data.csv", "data.csv.gz", "data.parquet", "data.xlsx", "data.dta", "data.sav", "data.sqlite"):
        scaled(folder, file, 10_000, file=file)


def families(folder):
    models = {
        "logit": {"formula": f"event ~ {FORMULA}", "family": "logit"},
        "probit": {"formula": f"event ~ {FORMULA}", "family": "probit"},
        "poisson": {"formula": f"count ~ {FORMULA}", "family": "poisson", "exposure": "weight"},
        "negative binomial": {"formula": f"count ~ {FORMULA}", "family": "negative_binomial"},
        "weights, two-way clusters": MODEL | {"weights": "weight", "se": {"cluster": ["firm", "year"]}},
        "instruments": {"formula": "y ~ x + z", "instruments": {"z": ["push"]}},
        "spline": {"formula": "y ~ bs(x, df=6) * group + z", "se": "HC3"},
        "event study": {"formula": "y ~ x", "did": {"group": "treated", "unit": "firm", "time": "year", "start": 2005}},
    }
    for name, model in models.items():
        scaled(folder, name, 30_000, models=[model])


def further(folder):
    """Five coefficients, to JSON. `firm` has a tenth as many levels as there are rows."""
    terms = "x + z + group"
    models = {
        "random intercept": {"formula": f"y ~ {terms} + (1 | firm)"},
        "crossed, with a slope": {"formula": f"y ~ {terms} + (x | firm) + (1 | year)"},
        "mixed logit": {"formula": f"event ~ {terms} + (1 | firm)", "family": "logit"},
        "mixed poisson": {"formula": f"count ~ {terms} + (1 | firm)", "family": "poisson"},
        "ordered": {"formula": f"rating ~ {terms}", "family": "ordered_logit"},
        "multinomial": {"formula": f"rating ~ {terms}", "family": "multinomial"},
        "cox": {"formula": f"Surv(time, event) ~ {terms}", "family": "cox"},
    }
    for name, model in models.items():
        scaled(folder, name, 10_000, ["--format", "json"], models=[model])


def designs(folder):
    frame = survey(100_000).assign(stratum=lambda rows: rows.firm // 100)
    plain = {"path": save(frame, folder / "data.csv")}
    designed = plain | {"survey": {"weights": "weight", "strata": "stratum", "clusters": "firm"}}
    random = np.random.default_rng(8)
    patchy = frame.assign(
        **{name: frame[name].mask(random.uniform(size=len(frame)) < 0.15) for name in ("x", "z", "group")}
    )
    configs = {
        "no design": {"data": plain, "models": [MODEL]},
        "survey": {"data": designed, "models": [MODEL]},
        "20 imputations": {"data": save(patchy, folder / "patchy.csv"), "models": [MODEL | {"impute": 20}]},
    }
    for name, config in configs.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(config))
    for name, cost in race({name: build(f"{name}.yaml") for name in configs}, folder, 3).items():
        print(f"{name}, 100,000 rows: {cost}", flush=True)


def clients(folder):
    """What accuracy adds to a brief, and what scoring costs beside a fit to as many rows."""

    def config(name, data, model):
        (folder / f"{name}.yaml").write_text(yaml.safe_dump({"template": "brief", "data": data, "models": [model]}))
        return build(f"{name}.yaml")

    files = {
        rows: save(survey(rows).rename_axis("id").reset_index(), folder / f"{rows}.csv")
        for rows in (30_000, 1_000_000, 4_000_000)
    }
    for family, outcome in (("ols", "y"), ("logit", "event")):
        model = {"formula": f"{outcome} ~ {FORMULA}", "family": family}
        commands = {
            f"{rows:,} rows, accuracy {asked}": config(f"{rows}-{asked}", files[rows], model | {"accuracy": asked})
            for rows in (30_000, 1_000_000)
            for asked in (False, True)
        }
        for rows in (1_000_000, 4_000_000):
            scored = model | {"score": {"path": files[rows], "id": "id"}}
            commands[f"scoring {rows:,} rows"] = config(f"score-{rows}", files[30_000], scored)
        for name, cost in race(commands, folder, 1).items():
            print(f"{family}, {name}: {cost}", flush=True)


def outputs(folder):
    config = configured(folder, survey(30_000), [MODEL, {"formula": f"event ~ {FORMULA}", "family": "logit"}])
    commands = {
        name: build(config, "--format", name) for name in ("json", "html", "pdf", "docx", "tex", "xlsx", "pptx")
    }
    commands |= {name: build(config, "--template", name) for name in ("appendix", "brief", "update")}
    commands |= {
        "unchanged rerun": [REPORTGEN, "build", config, "--template", "update"],
        "--help": [REPORTGEN, "--help"],
        "explain": [REPORTGEN, "explain", "data.csv", MODEL["formula"]],
        "init": [REPORTGEN, "init", "data.csv", "--outcome", "y"],
        "Python API": [sys.executable, "-c", f"import reportgen; reportgen.build('{config}').save('api')"],
    }
    for name, cost in race(commands, folder, 1).items():
        print(f"{name}: {cost}", flush=True)


def shapes(folder):
    for times in (1, 10):
        predictors, levels, count = 20 * times, 50 * times, 5 * times
        wide = " + ".join(f"v{j}" for j in range(predictors))
        cases = {
            f"{predictors} predictors": (survey(20_000, predictors=predictors), [{"formula": f"y ~ {wide}"}]),
            f"{levels} levels": (survey(20_000, levels), [{"formula": "y ~ x + group"}]),
            f"{count} models": (
                survey(20_000, predictors=count),
                [{"formula": f"y ~ x + group + v{j}"} for j in range(count)],
            ),
        }
        for name, (frame, models) in cases.items():
            print(f"{name}: {measure(build(configured(folder, frame, models)), folder)}", flush=True)


def absorb(folder):
    """The fit alone, on rows already in memory, and then the whole process."""
    frame = survey(1_000_000)[["y", "x", "z", "firm", "year"]]
    model = {"formula": "y ~ x + z", "absorb": ["firm", "year"], "se": {"cluster": "firm"}}
    whole = measure(build(configured(folder, frame, [model])), folder)
    seconds = min(timeit.repeat(lambda: reportgen.build({"models": [model]}, frame), number=1, repeat=3))
    print(f"100,000 firms: fit, findings and checks take {seconds:.2f} s; the whole process takes {whole}", flush=True)


def groups(folder):
    for template in ("update", "appendix"):
        settings = {"models": [{"formula": "y ~ x + z"}], "template": template, "time": "year"}
        alone = race({"one": build(configured(folder, survey(500), **settings))}, folder, 5)["one"]
        for count in (12, 48, 192) if template == "update" else (48,):
            cost = measure(
                build(configured(folder, survey(500 * count, count), by="group", **settings), "--jobs", "2"), folder
            )
            print(
                f"{count} groups, {template}: {cost}, {cost.seconds / count / alone.seconds:.2f} of separate builds",
                flush=True,
            )


CASES = {case.__name__: case for case in (inputs, families, further, designs, clients, outputs, shapes, absorb, groups)}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            CASES[chosen](Path(scratch))

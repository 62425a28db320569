"""What `init` makes of each kind of column. Every draft is also built."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from reportgen.syntax.formula import parse_formula

ROWS = 400


@pytest.fixture
def draw():
    return np.random.default_rng(3)


@pytest.fixture
def plain(draw):
    """Only `effort` bears on `mark`."""
    effort = draw.normal(10, 2, ROWS).round(2)
    return pd.DataFrame({"mark": (50 + 3 * effort + draw.normal(0, 5, ROWS)).round(2), "effort": effort})


def init(project, frame, *arguments):
    project.data(frame)
    return project.run("init", "shops.csv", "--out", "first.yaml", *arguments)


class Draft:
    def __init__(self, project, frame, outcome=None):
        done = init(project, frame, *(["--outcome", outcome] if outcome else []))
        assert done.status == 0, done.err
        built = project.run("build", "first.yaml", "--format", "json")
        assert built.status == 0, built.err
        self.text = Path("first.yaml").read_text(encoding="utf-8")
        self.config = yaml.safe_load(self.text)
        [self.model] = self.config["models"]
        self.predictors = set(parse_formula(self.model["formula"]).predictors)

    def comment(self, words):
        return next(line for line in self.text.splitlines() if words in line).rpartition(": ")[2].split(", ")


def labels(draw):
    return {
        "n": np.arange(ROWS) + 1,
        "userid": draw.permutation(ROWS) * 7,
        "order_no": draw.integers(10_000, 99_999, ROWS),
        "ZipCode": draw.integers(10_000, 99_999, ROWS),
        "lat": draw.uniform(40, 42, ROWS),
        "long": draw.uniform(-75, -73, ROWS),
        "pweight": draw.uniform(1, 9, ROWS),
    }


def test_with_no_terminal_it_lists_the_candidates_and_writes_nothing(project, plain, draw):
    frame = pd.DataFrame(labels(draw)).assign(year=draw.integers(2001, 2009, ROWS), **plain)
    done = init(project, frame.rename(columns={"mark": "final mark"}))
    assert done.status == 2 and not Path("first.yaml").exists()
    offered = [line.split("  (")[0].strip() for line in done.err.splitlines()[1:]]
    assert offered == ["--outcome 'final mark'", "--outcome effort"]


@pytest.mark.parametrize(("typed", "outcome"), [("2\n", "effort"), ("\n9\nmrak\nMARK\n", "mark"), ("", None)])
def test_a_terminal_is_asked(project, plain, monkeypatch, typed, outcome):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    done = init(project, plain)
    assert "1. mark" in done.err and "2. effort" in done.err
    assert done.status == (0 if outcome else 2)
    assert f"formula: {outcome} ~" in Path("first.yaml").read_text() if outcome else not Path("first.yaml").exists()


@pytest.mark.parametrize(
    ("names", "evident"),
    [
        ("a outcome b", True),
        ("a b SalePrice", True),
        ("a price b", False),
        ("price a sales", False),
        ("a x y", False),
        ("k y n", False),
        ("y a b", True),
    ],
)
def test_when_the_outcome_is_evident(project, draw, names, evident):
    done = init(project, pd.DataFrame(draw.normal(size=(50, 3)), columns=names.split()))
    assert done.status == (0 if evident else 2)


def test_an_evident_outcome_that_cannot_be_read_is_not_passed_over(project, plain):
    done = init(project, plain.assign(price=["12 or so", *plain.mark[1:]]).drop(columns="mark"))
    assert done.status == 2 and "12 or so" in done.err


def test_labels_are_not_predictors_however_well_they_fit(project, plain, draw):
    frame = plain.assign(**labels(draw))
    frame["mark"] += 2 * sum((frame[name] - frame[name].mean()) / frame[name].std() for name in labels(draw))
    draft = Draft(project, frame, "mark")
    assert draft.predictors == {"effort"} and "# weights: pweight" in draft.text


def test_measures_with_names_like_those_of_ids_are_kept(project, plain, draw):
    extras = {"paid": draw.poisson(9, ROWS), "school": draw.binomial(20, 0.6, ROWS), "NO": draw.geometric(0.05, ROWS)}
    frame = plain.assign(**extras, weight=draw.normal(70, 9, ROWS))
    frame["mark"] += frame.paid + frame.school + frame.NO / 5 + frame.weight / 3
    draft = Draft(project, frame, "mark")
    assert draft.predictors == {"effort", "weight", *extras} and "se" not in draft.model


def test_a_few_codes_are_a_category(project, plain, draw):
    region = draw.integers(1, 5, ROWS)
    draft = Draft(project, plain.assign(region=region, mark=plain.mark + 9 * (region == 2)), "mark")
    assert draft.config["variables"]["region"]["type"] == "categorical"


@pytest.mark.parametrize("unit", ["firm_id", "zq"])
def test_a_panel_is_clustered_and_timed(project, plain, unit):
    frame = plain.assign(**{unit: np.repeat(np.arange(40) * 3 + 7, 10)}, year=np.tile(np.arange(2001, 2011), 40))
    draft = Draft(project, frame, "mark")
    assert draft.model["se"] == {"cluster": unit} and draft.config["data"]["time"] == "year"
    Path("first.yaml").write_text(draft.text.replace("# absorb", "absorb"), encoding="utf-8")
    assert "# absorb" in draft.text and project.run("build", "first.yaml", "--format", "json").status == 0


def test_pupils_are_clustered_by_school(project, plain, draw):
    frame = plain.assign(pupil=np.arange(ROWS) // 2, school=np.arange(ROWS) // 10).iloc[draw.permutation(ROWS)]
    assert Draft(project, frame, "mark").model["se"] == {"cluster": "school"}


def test_what_matters_is_found_wherever_it_stands(project, plain, draw):
    noise = pd.DataFrame(draw.normal(size=(ROWS, 80))).add_prefix("v")
    draft = Draft(project, noise.assign(**plain, twin=plain.effort + draw.normal(0, 0.3, ROWS)), "mark")
    assert len(draft.predictors & {"effort", "twin"}) == 1 and len(draft.predictors) <= 2
    assert "hypothesis" in draft.text and len(draft.comment("Next best")) == 6


def test_a_treatment_stays_though_it_did_nothing(project, plain):
    assert "treatment" in Draft(project, plain.assign(treatment=np.resize(["a", "b"], ROWS)), "mark").predictors


def test_a_strong_predictor_is_no_leak(project, plain, draw):
    frame = plain.assign(mark=3 * plain.effort + draw.normal(0, 1, ROWS), other=draw.normal(size=ROWS))
    assert "effort" in Draft(project, frame, "mark").predictors


def test_restatements_are_left_out(project, plain, draw):
    oral = draw.normal(30, 6, ROWS).round(2)
    leaks = {"z": np.sqrt(plain.mark), "min": plain.mark > 80, "mark_guess": plain.mark + draw.normal(0, 5, ROWS)}
    leaks |= {"oral": oral, "written": plain.mark - oral}
    draft = Draft(project, plain.assign(**leaks), "mark")
    assert draft.predictors == {"effort"} and set(draft.comment("restate")) == set(leaks)


def test_a_price_per_foot_goes_and_the_area_stays(project, draw):
    area, each = draw.lognormal(7, 0.5, ROWS).round(), draw.lognormal(5, 0.3, ROWS).round(2)
    draft = Draft(project, pd.DataFrame({"price": area * each, "per_foot": each, "area": area}))
    assert draft.model["formula"] == "log(price) ~ log(area)"


def test_a_column_with_many_gaps_is_left_out(project, plain, draw):
    hint = (plain.mark + draw.normal(0, 5, ROWS)).mask(draw.random(ROWS) < 0.4)
    assert Draft(project, plain.assign(hint=hint), "mark").comment("lose many rows") == ["hint"]


def test_a_rare_level_that_separates_is_seen_beyond_the_sample(project, draw):
    x, kind = draw.normal(size=40_000), draw.choice(["a", "b"], 40_000)
    won = 1 * (x + (kind == "a") + draw.logistic(size=len(x)) > 0)
    kind[np.flatnonzero(won)[:2]] = "c"
    draft = Draft(project, pd.DataFrame({"won": won, "x": x, "kind": kind}), "won")
    assert draft.predictors == {"x"} and draft.comment("lacks one") == ["kind"]


def test_a_clear_bend_gets_a_square(project, plain):
    frame = plain.assign(mark=plain.mark - (plain.effort - 10) ** 2)
    assert Draft(project, frame, "mark").model["formula"] == "mark ~ effort + I(effort^2)"


@pytest.mark.parametrize(
    ("made", "left", "family"),
    [
        (lambda z: z, "v", None),
        (lambda z: np.exp(z), "log(v)", None),
        (lambda z: np.where(z > 0, "yes", "no"), "v", "logit"),
        (lambda z: np.floor(np.exp(z)), "v", "poisson"),
        (lambda z: np.digitize(z, [-1, 0, 1]) + 1, "v", "ordered_logit"),
        (lambda z: np.array(["Low", "Medium", "High"])[np.digitize(z, [-0.5, 0.5])], "v", "ordered_logit"),
        (lambda z: np.array(["bus", "car", "rail"])[np.digitize(z, [-0.5, 0.5])], "v", "multinomial"),
    ],
)
def test_the_family_suits_the_outcome(project, draw, made, left, family):
    x = draw.normal(size=ROWS)
    model = Draft(project, pd.DataFrame({"v": made(x / 2 + draw.normal(size=ROWS)), "x": x}), "v").model
    assert (model["formula"], model.get("family")) == (f"{left} ~ x", family)


@pytest.mark.parametrize("outcome", ["time", "status"])
def test_a_time_and_an_event_are_modelled_together(project, draw, outcome):
    x = draw.normal(size=ROWS)
    life = draw.exponential(np.exp(x)) + 0.01
    frame = pd.DataFrame({"time": np.minimum(life, 2), "status": 1 * (life < 2), "x": x})
    assert Draft(project, frame, outcome).model["formula"] == "Surv(time, status) ~ x"


def test_a_table_of_counts_is_read_as_its_cases(project):
    table = {"admitted": ["no", "yes"] * 2, "sex": ["f", "f", "m", "m"], "Freq": [90, 30, 50, 70]}
    model = Draft(project, pd.DataFrame(table)).model
    assert (model["formula"], model["frequency"]) == ("admitted ~ sex", "Freq")


def test_only_the_rows_that_a_filter_keeps_decide(project, plain, draw):
    luck, late = draw.normal(size=ROWS), np.arange(ROWS) % 2
    frame = plain.assign(luck=luck, late=late, mark=np.where(late, 9 * luck + draw.normal(size=ROWS) * 5, plain.mark))
    assert init(project, frame, "--outcome", "mark", "--read", "filter=late == 1").status == 0
    assert "formula: mark ~ luck\n" in Path("first.yaml").read_text(encoding="utf-8")


def test_value_labels_can_rank_an_outcome(project, plain):
    frame = plain.assign(mark=np.digitize(plain.mark, [75, 85]))
    frame.to_stata("marks.dta", write_index=False, value_labels={"mark": {0: "Poor", 1: "Fair", 2: "Good"}})
    assert project.run("init", "marks.dta", "--outcome", "mark").status == 0
    assert "family: ordered_logit" in Path("marks.yaml").read_text(encoding="utf-8")
    assert project.run("build", "marks.yaml", "--format", "json").status == 0


def test_ids_that_mix_numbers_and_letters_still_cluster(project, plain):
    subject = [f"{number}a" if number == 7 else str(number) for number in np.arange(ROWS) // 4]
    assert Draft(project, plain.assign(subject=subject), "mark").model["se"] == {"cluster": "subject"}

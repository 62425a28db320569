"""Results that would mislead if they were worded like any other."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from pytest import approx, raises

import reportgen


def test_a_level_found_in_one_cluster_draws_a_note():
    random = np.random.default_rng(0)
    site = np.repeat(np.arange(40), 10)
    frame = pd.DataFrame({"site": site, "rare": 1 * (site == 0), "common": site % 2, "y": random.normal(size=400)})
    report = reportgen.build({"models": [{"formula": "y ~ rare + common", "se": {"cluster": "site"}}]}, frame)
    assert report.notes.query("code == 'few_clusters'").variable.tolist() == ["rare"]


def test_groups_whose_outcome_never_varies_get_no_interval_and_no_direction():
    frame = pd.DataFrame({"g": list("abc") * 20, "y": [0, 0, 1, 0, 0, 0] * 10})
    report = reportgen.build({"models": [{"formula": "y ~ g"}]}, frame)
    for sentence in (report.effects.sentence[0], report.coefficients.sentence[1]):
        assert "exactly zero" in sentence and "CI" not in sentence


def test_the_end_of_the_data_is_not_rounded_onto_the_value_beyond_it():
    x = np.linspace(1.0213, 9, 50)
    report = reportgen.build({"models": [{"formula": "y ~ log(x)"}]}, pd.DataFrame({"x": x, "y": np.sin(7 * x) + x}))
    assert "from 1.02 to" in report.coefficients.sentence[0]


def survey(rows=600):
    random = np.random.default_rng(3)
    age, group = random.uniform(20, 80, rows).round(), random.choice(list("abc"), rows)
    rate = np.exp(0.03 * age + 0.4 * (group == "b"))
    return pd.DataFrame(
        {"age": age, "group": group, "y": age / 10 + random.normal(size=rows), "n": random.poisson(rate)}
    )


def test_a_lone_threshold_compares_everyone_above_it_with_everyone_below():
    frame = survey()
    report = reportgen.build({"models": [{"formula": "y ~ I(age >= 65)", "predict": [{"age": 70}]}]}, frame)
    old, young = frame.y[frame.age >= 65].mean(), frame.y[frame.age < 65].mean()
    (effect,) = report.effects.itertuples()
    assert effect.estimate == approx(old - young)
    assert "at least 65 rather than less than 65" in effect.sentence
    assert (report.predictions["at"][0], report.predictions.estimate[0]) == ({"age": 70}, approx(old))


def test_each_of_several_thresholds_compares_the_bands_beside_it():
    report = reportgen.build({"models": [{"formula": "y ~ I(age > 40) + I(60 < age)"}]}, survey())
    assert "more than 60 rather than more than 40 but at most 60" in report.coefficients.sentence[2]


def test_a_threshold_beside_a_slope_is_a_jump():
    report = reportgen.build({"models": [{"formula": "y ~ age + I(age >= 65)"}]}, survey())
    assert "just above 65" in report.coefficients.sentence[2]


def test_expected_counts_are_averaged_as_counts():
    frame = survey()
    model = (
        reportgen.build({"models": [{"formula": "n ~ age + group", "family": "poisson"}]}, frame)
        .study.analyses[0]
        .model
    )
    expected = smf.poisson("n ~ age + group", frame).fit(disp=0).predict(frame.assign(group="b")).mean()
    assert model.level({"group": 1}).value == approx(expected)


def test_a_level_that_reverses_between_nested_models_is_noted_and_told_in_the_summary():
    frame = survey().assign(age=lambda f: f.age + 40 * (f.group == "c"))
    frame["y"] = frame.age / 10 - 1.5 * (frame.group == "c") + np.sin(np.arange(len(frame)))
    report = reportgen.build({"models": [{"formula": "y ~ group"}, {"formula": "y ~ group + age"}]}, frame)
    assert report.notes.query("code == 'sign_change'").variable.tolist() == ["group"]
    assert "direction is reversed" in report.findings.sentence[0]


def test_typical_cases_lie_within_their_own_group_and_poor_overlap_is_noted():
    frame = survey().assign(age=lambda f: f.age + 70 * (f.group == "c"))
    report = reportgen.build({"models": [{"formula": "y ~ age * group"}]}, frame)
    assert not any(report.predictions.extrapolated)
    assert "group" in report.notes.query("code == 'thin_data'").variable.tolist()


def test_a_rise_that_rests_on_a_few_far_rows_is_not_called_clear():
    x = np.r_[np.linspace(0, 10, 100), 30]
    frame = pd.DataFrame({"x": x, "y": np.r_[np.sin(np.arange(100) * 2.4), 8]})
    page = reportgen.build({"models": [{"formula": "y ~ poly(x, 3)"}]}, frame).html
    assert "rises as x" not in page and "rises with x" not in page


def test_results_hold_predicted_levels():
    frame = survey()
    report = reportgen.build({"template": "brief", "models": [{"formula": "y ~ age + group"}]}, frame)
    fitted, rows = smf.ols("y ~ age + group", frame).fit(), report.results["models"][0]["levels"]
    assert len(rows) == 5
    for row in rows:
        assert row["estimate"] == approx(fitted.predict(frame.assign(**row["at"])).mean())


def test_results_hold_the_subgroup_slopes_that_a_note_quotes():
    frame = survey().assign(y=lambda f: f.y + np.where(f.group == "a", -0.2 * f.age, 0))
    notes = reportgen.build({"models": [{"formula": "y ~ age + group"}]}, frame).notes
    (quoted,) = notes.query("code == 'masked_subgroups'").effects
    slopes = {row["at"]["group"]: row["estimate"] for row in quoted if row["at"]}
    assert slopes == approx({name: np.polyfit(part.age, part.y, 1)[0] for name, part in frame.groupby("group")})


def test_a_turning_point_outside_the_data_is_stored_and_not_printed():
    frame = survey().assign(y=lambda f: f.y - f.age / 10 - (f.age - 120) ** 2 / 300)
    report = reportgen.build({"models": [{"formula": "y ~ age + I(age^2)"}]}, frame)
    (sentence,) = report.effects.query("kind == 'turning_point'").sentence
    assert "95% CI" in sentence and "outside the data" in sentence and "peak" not in report.html


def test_every_conflict_and_every_refused_model_is_reported_at_once():
    with raises(reportgen.InputError, match=r"exposure is itself an offset.*'agee' has instruments"):
        reportgen.build(
            {"models": [{"formula": "y ~ age + offset(n)", "exposure": "n", "instruments": {"agee": "n"}}]}, survey()
        )
    models = [
        {"formula": "y ~ age", "focus": "agee"},
        {"formula": "y ~ age"},
        {"formula": "y ~ age", "predict": [{"aeg": 1}]},
    ]
    with raises(reportgen.InputError, match=r"(?s)model-1.*'agee'.*model-3.*'aeg'"):
        reportgen.build({"models": models}, survey())

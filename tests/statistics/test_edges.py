"""Results that would mislead if they were worded like any other."""

import numpy as np
import pandas as pd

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

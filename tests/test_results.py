"""results.json against its schema and its page."""

import json
import re
import runpy
import shutil

import numpy as np
import pytest
from jsonschema import Draft202012Validator

import reportgen
from reportgen.run.preflight import note_codes
from tests.run.project import ROOT, shops

SCHEMA = json.loads((ROOT / "docs" / "results.schema.json").read_bytes())
PAGE = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")


def keys(value):
    if isinstance(value, dict):
        yield from value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from keys(item)


def fields(value):
    """The keys of a result, without those that are the user's own names or that the schema leaves open."""
    if isinstance(value, list):
        return set().union(*map(fields, value))
    if not isinstance(value, dict):
        return set()
    free = {"at", "libraries", "specification", "statistics", "absorbed", "clusters"}
    free |= {"correlations", "intraclass_correlation", "imputed", "accuracy", "reasons", "drivers"}
    return set(value).union(*(fields(item) for key, item in value.items() if key not in free))


def check(results):
    Draft202012Validator(SCHEMA).validate(json.loads(json.dumps(results, allow_nan=False)))
    assert fields(results) <= set(keys(SCHEMA)), "the schema lacks a field"


@pytest.mark.parametrize("config", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_every_example_fits_the_schema(config, tmp_path):
    options = {}
    if "sales.db" in config.read_text(encoding="utf-8"):
        for folder in ("configs", "examples"):
            (tmp_path / folder).mkdir()
        runpy.run_path(ROOT / "examples" / "make_sales.py")["write"](tmp_path / "examples" / "sales.db")
        config, options = (
            shutil.copy(config, tmp_path / "configs"),
            {"parameters": {"month": "2025-06"}, "group": "east"},
        )
    report = reportgen.build(config, **options)
    check(report.results)
    assert report.html


def test_the_rarer_fields_fit_the_schema():
    data, draw = shops(rows=40), np.random.default_rng(3)
    data = data.assign(
        shop=data.index // 6, year=data.index % 6, treated=data.index // 6 % 2, visits=draw.poisson(5, 120)
    )
    data = data.assign(rent=data.spend + draw.normal(size=120), size=data.spend + draw.normal(size=120))
    models = [
        {"formula": "sales ~ spend", "instruments": {"spend": ["rent", "size"]}},
        {"formula": "sales ~ spend", "did": {"group": "treated", "unit": "shop", "time": "year", "start": 3}},
        {"formula": "sales ~ spend + I(spend > 5)", "filter": "year > 0"},
        {"formula": "visits ~ spend", "family": "poisson", "exposure": "sales"},
        {"formula": "sqrt(sales) ~ spend"},
    ]
    check(reportgen.build({"models": models, "standardized": True}, data).results)


def test_the_schema_is_sound_and_holds_for_a_stored_file():
    Draft202012Validator.check_schema(SCHEMA)
    stored = json.loads((ROOT / "tests" / "run" / "results-v1.json").read_bytes())
    assert Draft202012Validator(SCHEMA).is_valid(stored)
    del stored["models"][0]["effects"][0]["conf_low"]
    assert not Draft202012Validator(SCHEMA).is_valid(stored)


def test_the_page_names_every_field_of_a_model_and_every_note_code():
    assert set(SCHEMA["$defs"]["model"]["properties"]) <= set(re.findall(r"`(\w+)`", PAGE))
    assert set(re.findall(r"`(\w+)`", PAGE.partition("## Note codes")[2])) == set(note_codes())

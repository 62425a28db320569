import re

import numpy as np
import pandas as pd
import pytest

from reportgen.config.loader import load_config
from reportgen.syntax.parser import parse
from reportgen.wording.names import Names
from tests.compose.reports import EXAMPLES, all_text, build, example, restyled, simulated, unusual

WORDS = {
    "en": {"up": "higher", "down": "lower", "open": "cannot say", "marks": {",": ""}},
    "de": {"up": "höher", "down": "niedriger", "open": "lassen offen", "marks": {".": "", ",": "."}},
}


def first_change(report):
    return next(row for row in report.results["models"][0]["effects"] if row["kind"] == "change")


@pytest.mark.parametrize("seed", range(30))
def test_a_change_sentence_agrees_with_its_numbers(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=40)
    y = (rng.choice([-3, -0.3, 0, 0.3, 3]) * x + rng.normal(size=40)) * 10.0 ** rng.integers(-4, 8)
    report = build("y ~ x", data=pd.DataFrame({"x": x, "y": y}))
    for language, words in WORDS.items():
        row = first_change(restyled(report, language=language))
        sentence, estimate = row["sentence"], row["estimate"]
        stated = re.findall(r"\d+\.?\d*", sentence.partition("(")[0].translate(str.maketrans(words["marks"])))
        stated = [float(n) * (1e6 if re.search("million|Mio", sentence.partition("(")[0]) else 1) for n in stated]
        assert any(abs(float(n) - abs(estimate)) <= 0.0501 * 10 ** np.floor(np.log10(abs(estimate))) for n in stated)
        if row["conf_low"] < 0 < row["conf_high"]:
            assert words["open"] in sentence
            assert not re.search("no effect|no difference|kein", sentence)
        else:
            assert (words["up"] in sentence.partition(", wenn")[0]) == (estimate > 0)
            assert (words["down"] in sentence) == (estimate < 0)
            assert "−" not in sentence and words["open"] not in sentence


@pytest.mark.parametrize("language", WORDS)
@pytest.mark.parametrize("name", [*EXAMPLES, None])
def test_no_report_prints_a_raw_or_broken_value(name, language):
    text = all_text(restyled(example(name) if name else unusual(), language=language).document)
    text = re.sub(r"(?m)^.*(~|SHA-256).*$", "", text)
    broken = r"\bnan\b|\binf\b|\bNone\b|\de-\d|−0[.,]0+\b(?![.,]?\d)|[{}\0]|\(\)|  | [,;]|\[T\.|\bTrue\b"
    assert re.findall(f".{{0,30}}(?:{broken}).{{0,30}}", text) == []


def test_german_has_no_english_left():
    text = re.sub(r"(?m)^.*(~|\(\d{4}\)\. ).*$", "", all_text(restyled(unusual(), language="de").document))
    assert re.findall(r"\b(?:the|and|or|not|of|to|for|with|is|Model|rows)\b", text) == []


def test_the_german_example():
    assert re.fullmatch(
        r"Der typische Wert von „Stundenlohn“ liegt um 9,\d\s% höher, wenn „Schulbildung“ um 1 Jahr höher ist "
        r"\(95%-KI: \d,\d\s% bis 1\d,\d\s%\)\.",
        first_change(example("loehne"))["sentence"],
    )


@pytest.mark.parametrize(
    ("language", "typed", "text"),
    [
        ("en", "x >= 1.5 and kind != 'a - b'", "x ≥ 1.5 and kind other than “a - b”"),
        ("en", "x^2 < 0.00001", "x² < 0.00001"),
        ("de", "x >= 1.5 and kind != 'this and 0.5'", "x ≥ 1,5 und kind ≠ „this and 0.5“"),
        ("de", "kind in ['a', 'b'] or not missing(x)", "kind in („a“; „b“) oder x bekannt"),
        ("de", "max(x, -0.5) < 25000 and year > 1999", "max(x; −0,5) < 25.000 und year > 1999"),
    ],
)
def test_a_filter_is_put_into_the_language(language, typed, text):
    config = load_config({"data": "rows.csv", "models": [{"formula": "y ~ x"}], "language": language})
    assert Names(config).expression(parse(typed)) == text


@pytest.mark.parametrize(
    ("label", "verb"), [("sales", "are"), ("hours of work", "are"), ("status", "is"), ("price of eggs", "is")]
)
def test_the_verb_follows_the_label(label, verb):
    assert f"{label} {verb} " in first_change(build("y ~ x", variables={"y": {"label": label}}))["sentence"].lower()


def test_a_difference_between_percentages_is_in_points():
    sentence = first_change(build("y ~ x", variables={"y": {"unit": "%"}, "x": {"unit": "USD", "step": 5}}))["sentence"]
    assert re.search(r"\d percentage points higher for each additional \$5 of x", sentence)


@pytest.mark.parametrize("template", ["appendix", "brief"])
def test_wording_is_causal_only_where_claimed(template):
    causal = r"\b(raises|lowers|causes|causally)\b"
    assert not re.search(causal, all_text(build("y ~ x + z", template=template).document))
    report = build({"formula": "y ~ x + z", "focus": ["x"], "causal": "x was randomised"}, template=template)
    assert "rests on an assumption: x was randomised." in all_text(report.document)
    rows = report.results["models"][0]["effects"]
    assert {row["variable"] for row in rows if re.search(causal, row["sentence"])} == {"x"}


def test_an_unclear_result_is_not_causal_even_if_claimed():
    data = simulated().assign(noise=lambda d: d.noise - np.polyval(np.polyfit(d.y, d.noise, 1), d.y) + d.y / 1000)
    report = build({"formula": "y ~ noise", "causal": "It was randomised"}, data=data)
    assert first_change(report)["sentence"].startswith("The data cannot say")

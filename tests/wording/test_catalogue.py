import json
import re
from functools import cache

import pytest

from reportgen.errors import InputError
from reportgen.wording.catalogue import Catalogue, built_in, capitalised, check_override, is_retired, known_slots
from tests.compose.reports import EXAMPLES, ROOT, all_text, build, example, restyled, unusual

KEYS = [key for key in built_in("en") if "_template." not in key]


@cache
def slots_passed():
    """For each key that some report uses, the slots that it was given every time."""
    passed, phrase = {}, Catalogue.phrase

    def recording(self, key, /, **slots):
        passed[key] = passed.get(key, given := {*slots, *self.common}) & given
        return phrase(self, key, **slots)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Catalogue, "phrase", recording)
        for report in (*map(example, EXAMPLES), unusual()):
            for template in ("appendix", "brief", "update"):
                assert restyled(report, template=template, language="de").document
    return passed


def test_both_languages_have_the_same_keys_in_the_same_order():
    assert list(built_in("de")) == list(built_in("en"))


def test_a_template_only_replaces_keys_that_exist():
    assert {key.partition("_template.")[2] or key for key in built_in("en")} == set(KEYS)


def test_every_key_is_used():
    source = "".join(path.read_text() for path in (ROOT / "reportgen").rglob("*.py"))

    def named(key):
        """In full, or as a word that the code puts after a prefix."""
        if key.startswith("note."):
            return f'"{key.split(".")[1]}"' in source
        splits = [(key[: found.end()], key[found.end() :]) for found in re.finditer("[._]", key)]
        whole = re.search(rf"""["']{key}["'{{]""", source)
        return whole or any(
            f"{head}{{" in source and re.search(rf"""["']{tail}["']""", source) for head, tail in splits
        )

    unused = [key for key in KEYS if key not in slots_passed() and not named(key)]
    assert not unused, " ".join(unused)


def test_every_slot_that_an_override_may_use_is_given():
    assert {key: lacking for key, given in slots_passed().items() if (lacking := known_slots(key) - given)} == {}


@pytest.mark.parametrize(
    ("pattern", "slots", "text"),
    [
        ("{a} and {b}", {"a": 1, "b": "two"}, "1 and two"),
        ("{up?rises|falls}", {"up": False}, "falls"),
        ("row{many?s}", {"many": False}, "row"),
        ("{a?{b?both|first}|neither}", {"a": True, "b": False}, "first"),
        ("5[ ({interval})].", {"interval": ""}, "5."),
        ("5[ ({interval})].", {"interval": "4 to 6"}, "5 (4 to 6)."),
        (r"\[{a}\] \{a\} x|y", {"a": 1}, "[1] {a} x|y"),
        ("{a}", {"a": "{b} [c] {d?e}"}, "{b} [c] {d?e}"),
    ],
)
def test_patterns(pattern, slots, text):
    assert Catalogue("en", overrides={"change.clear": pattern}).phrase("change.clear", **slots) == text


@pytest.mark.parametrize(("text", "start"), [("über x", "Über x"), ("pH is", "pH is"), ("log(x) is", "log(x) is")])
def test_only_words_are_capitalised(text, start):
    assert capitalised(text) == start


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("change.claer", "", "change.clear"),
        ("change.clear", "{amout}", r"no slot \{amout\}.*amount"),
        ("change.clear", "{amount.__class__}", "no partner"),
        ("change.clear", "{up?higher|lower", "closing } is missing"),
        ("change.clear", "[{where}, ", "closing ] is missing"),
        ("change.clear", "{amount", "no partner"),
        ("change.clear", "amount}", "no partner"),
        ("change.clear", "[" * 5000, "at most"),
        ("number.date", "HH:mm", "not a date pattern"),
    ],
)
def test_a_bad_override_is_refused_with_its_place(key, text, message):
    with pytest.raises(InputError, match=f"(?s)wording.*{message}"):
        assert build("y ~ x", wording={key: text}).document


def test_an_override_reaches_the_document_and_the_results():
    report = build("y ~ x", wording={"change.clear": "{subject} goes {up?up|down} with it.", "section.data": "Rows"})
    assert report.results["models"][0]["effects"][0]["sentence"] == "Y goes up with it."
    assert "y goes up with it" in all_text(report.document)
    assert report.document.sections[1].title == "Rows"


def test_an_override_wins_over_a_templates_own_sentence():
    assert Catalogue("en", "brief").phrase("section.summary") == "Executive summary"
    assert Catalogue("en", "brief", {"section.summary": "Gist"}).phrase("section.summary") == "Gist"


@pytest.mark.parametrize("form", ["empty", "odd", "every slot"])
def test_no_override_crashes(form):
    def text(key):
        slots = " ".join(f"{{{slot}}}" for slot in sorted(known_slots(key)))
        return {"empty": "", "odd": "(* :: ", "every slot": slots[:200].rpartition(" ")[0] or slots}[form]

    # Phrases nest, so with every slot in every one of them a sentence would run to megabytes.
    groups = [KEYS[start::5] for start in range(5)] if form == "every slot" else [KEYS]
    for keys in groups:
        wording = {key: text(key) for key in keys}
        for key in wording:
            check_override(key, wording[key])
        assert restyled(example("wages"), wording=wording).document
    for template in ("appendix", "brief", "update"):
        assert restyled(unusual(), wording=wording, template=template).html


def test_every_replacement_that_format_1_took_still_builds():
    for key, slots in json.loads((ROOT / "tests/wording/slots-v1.json").read_text()).items():
        for text in ("plain", *(f"{{{slot}}}" for slot in slots)):
            if not is_retired(key, text) and key != "number.date":
                check_override(key, text)
    with pytest.warns(UserWarning, match="summary.lead.*rewritten"):
        assert "Old words" not in all_text(build("y ~ x", wording={"summary.lead": "Old words"}).document)

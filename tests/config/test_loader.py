import contextlib
import datetime
import random
import subprocess
import sys
from pathlib import Path

import pytest

from reportgen.config.loader import load_config
from reportgen.errors import InputError

BASE = "data: a.csv\nmodels:\n  - formula: y ~ x\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text):
        Path("c.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(Path("c.yaml"))

    return load


@pytest.fixture
def refusal(load):
    def refusal(text):
        with pytest.raises(InputError) as caught:
            load(text)
        return str(caught.value)

    return refusal


def test_paths_are_beside_the_file_and_places_have_lines(tmp_path):
    (tmp_path / "c.yaml").write_text(BASE + "  - name: b\n    formula: y ~ z\n")
    config = load_config(tmp_path / "c.yaml")
    assert config.data.path == tmp_path / "a.csv"
    assert config.place("models", 1, "formula") == f"{tmp_path / 'c.yaml'}, line 5 (models[2].formula)"


def test_a_dict_is_read_like_a_file():
    given = {"data": "a.csv", "title": None, "date": datetime.date(2024, 1, 2), "models": [{"formula": "y ~ x"}]}
    config = load_config(given | {"variables": {"x": {"levels": {0: "off"}}}})
    assert (config.data.path, config.date, config.variables["x"].levels) == (Path("a.csv"), "2024-01-02", {"0": "off"})
    with pytest.raises(InputError, match=r"config \(titel\).*Did you mean 'title'"):
        load_config(given | {"titel": 1})
    given["checks"] = given
    with pytest.raises(InputError, match="nested"):
        load_config(given)


@pytest.mark.parametrize("word", ["no", "on", "010", "1e3", "1:30", "1.10", "2024-13-45", "NULL", "0x1F", "="])
def test_values_stay_as_typed(load, word):
    config = load(f"{BASE}title: {word}\nvariables:\n  x:\n    reference: {word}\n    levels:\n      {word}: {word}\n")
    assert (config.title, config.variables["x"].reference, config.variables["x"].levels) == (word, word, {word: word})


@pytest.mark.parametrize("nothing", ["", "null", "~", " # later"])
def test_no_value_means_absent(load, nothing):
    config = load(f"{BASE}    family: {nothing}\nchecks: {nothing}\nvariables:\n  x: {nothing}\n")
    assert config.model_dump() == load(BASE).model_dump()


@pytest.mark.parametrize(
    ("typed", "read"), [("[]", ()), ("[null, NA]", ("null", "NA")), ("'null'", ("null",)), ("", None)]
)
def test_missing_markers(load, typed, read):
    assert load(BASE.replace("a.csv", f"\n  path: a.csv\n  missing: {typed}")).data.missing == read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_line_ends_and_document_marks(load, encoding):
    assert load(f"---\n{BASE}title: Löhne € # note\n---\n".replace("\n", "\r\n").encode(encoding)).title == "Löhne €"


def test_anchors_and_merge_keys(load):
    config = load(
        "data: a.csv\nmodels:\n- &a {formula: y ~ x, se: HC1}\n- &b {formula: y ~ z, weights: w}\n"
        "- {se: HC3, <<: [*a, *b]}\n"
    )
    assert (config.models[2].formula, config.models[2].weights, config.models[2].se.kind) == ("y ~ x", "w", "HC3")


def test_all_problems_come_at_once_in_line_order(refusal):
    message = refusal(
        "titel: a\ndata: a.csv\ndata: b.csv\nmodels:\n- formla: y ~ x\n  family: logti\n- formula: y ~ x^2\n  se: HC\n"
    )
    assert message.splitlines()[:5] == [
        "the config has 6 problems.",
        "  c.yaml, line 1 (titel): 'titel' is not a key here. Did you mean 'title'?",
        "  c.yaml, line 3 (data): 'data' is repeated from line 2. Keep one.",
        "  c.yaml, line 5 (models[1].formla): 'formla' is not a key here. Did you mean 'formula'?",
        "  c.yaml, line 6 (models[1].family): 'logti' is not one of the choices. Did you mean 'logit'?",
    ]
    assert "line 7 (models[2].formula)" in message
    assert "line 8 (models[2].se): " in message


@pytest.mark.parametrize(
    ("more", "line", "words"),
    [
        ("family: logit", 4, "It belongs under models"),
        ("    by: region", 4, "It belongs at the top"),
        ("modles:", 4, "Did you mean 'models'?"),
        ("  - name: b", 4, "'formula' is required"),
        ("  - y ~ z", 4, "Write '- formula: y ~ z'"),
        ("    formula: y ~ z", 4, "start a new item"),
        ("  - formula: `net pay` ~ x", 4, "can't start with a backtick"),
        ("brand:\n  colors: #1a2b3c", 5, '"#1a2b3c"'),
        ("brand:\n  colors:\n    - #1a2b3c", 6, '"#1a2b3c"'),
        ("brand:\n  colors: [#1a2b3c, #ffffff]\n  footer: a", 5, '"#1a2b3c"'),
        ("brand: {colors: #1a2b3c}", 4, '"#1a2b3c"'),
        ("brand: {colors: red}", 4, "six hex digits"),
        ("variables: {x: {step: '1,5'}}", 4, "a plain number"),
        ("variables: {x: {step: -1}}", 4, "a number above 0"),
        ("variables: {x: {label: pay, in dollars}}", 4, "follows a comma"),
        ("variables: {x: {levels: {0: no, thanks}}}", 4, "a comma needs quotes"),
        ("variables:\n  x:\n    unit: %", 6, "in quotes"),
        ("variables:\n  x:\n    label: # of children", 6, "would be left out"),
        ("title: Study #2", 4, "would be left out"),
        ("title: Wages: a study", 4, "holds a colon"),
        ("title: 'Wages\nby: a", 4, "never closed"),
        ("title: [a\nby: a", 4, "not closed"),
        ("title: {{a}}", 4, "where a key should"),
        ('templates: "C:\\Users"', 4, "backslash"),
        ("stars: maybe", 4, "true or false"),
        ("title:Wages\nby: a", 4, "space after the colon"),
        ("\tse: HC1", 4, "tab"),
        ("title:\xa0Wages\nby: a", 4, "no-break space"),
        ("\xa0\xa0se: HC1", 4, "no-break space"),
        ("  - formula: y ~ a # first\n      + b", 5, "Move the comment"),
        ("```", 4, "Markdown"),
        ("   se: HC1", 4, "Line up"),
        ("    filter: 'a' == x", 4, "after a closing quote"),
        ("    filter: ! missing(x)", 4, "in quotes"),
        ("title: !!python/name:len", 4, "YAML tag"),
        ("title: *absent", 4, "no &absent"),
        ("title: &a [*a]", 4, "no &a"),
        ("<<: a", 4, "*anchor"),
        ("---\ntitle: a", 4, "second config"),
        ("title: a\x01", 4, "control character"),
    ],
)
def test_each_mistake_has_its_line_and_fix(refusal, more, line, words):
    message = refusal(f"{BASE}{more}\n")
    assert message.startswith(f"c.yaml, line {line}")
    assert words in message


@pytest.mark.parametrize(
    "line",
    [
        "formula: y ~ a # + b",
        "formula: y ~ a   #+ b + c  # later",
        "formula: y ~ a + #b + c",
        "formula: y ~ a ## b",
        "formula: y ~ a # b + c",
        "formula: y ~ a # x",
        "formula: y ~ i.a # c.b",
        "formula: y ~ a + `item #2`",
        "filter: age >= 18 # and age < 65",
        "filter: age >= 18 # & adult",
        "filter: team == 'no #1'",
    ],
)
def test_code_cut_short_by_a_comment_is_refused(refusal, line):
    assert "would be left out" in refusal(f"{BASE}  - {line}\n")


@pytest.mark.parametrize("key", ["formula: y ~ a", "formula: y ~ a\n    filter: age >= 18"])
@pytest.mark.parametrize(
    "comment",
    [" # baseline", " #baseline", " # diff-in-diff", " # and older", " # men and women", " # 18+", " #",
     "  # base + controls", " # as in Card (1995)", " # model (1)", " # (preferred)",
     " # in 2020", " # --- main ---", " # - baseline model"],
)  # fmt: skip
def test_an_ordinary_comment_is_a_comment(load, key, comment):
    assert load(f"{BASE}  - {key}{comment}\n").models[1].formula == "y ~ a"


def test_a_comment_after_quotes_is_always_a_comment(load):
    assert load(f'{BASE}  - formula: "y ~ `a #1`" # + b\n').models[1].formula == "y ~ `a #1`"


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
LIMITS = {
    "at most 1,000,000 bytes": "#" * 1_000_001,
    "nested more than 20": "a: " + "[" * 500_000,
    "100,000 values": LAUGHS,
    "5,000,000 characters": f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 11}]",
    "200,000 characters": f"data: a\nmodels: [&a {{formula: y ~ {'x' * 19_000}}}, {'*a, ' * 11}]",
    "more than 50 problems": BASE + "".join(f"key{n}: 1\n" for n in range(20_000)),
    "no config keys": "",
    "Save the config as UTF-8": "title: Löhne".encode("cp1252"),
}


@pytest.mark.parametrize("words", LIMITS)
def test_limits_and_unusable_files(refusal, words):
    message = refusal(LIMITS[words])
    assert words in message
    assert len(message) < 20_000


def test_a_misplaced_url_is_not_repeated(refusal):
    assert "secret" not in refusal(BASE + "checks: {postgresql://me:secret@host/db}\nbrand: x://me:secret@host\n")


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.yaml.*can't be read"):
        load_config(tmp_path / "absent.yaml")


def test_any_text_gives_a_config_or_an_input_error(load):
    sample = BASE + "    se: {cluster: [a, b]}\n    predict:\n    - {x: 1}\nvariables:\n  x: &a {at: [1, 2]}\n  z: *a\n"
    pieces = [*"[]{}:,-#&*!|>'\"%@`?~\t\n \\\0\r\x85\ufeff", ": ", " #", "<<: ", "\n---\n", "null", "\n  ", "1e999"]
    chance = random.Random(1)
    for _ in range(2500):
        text = sample
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(pieces) + text[at + chance.randrange(6) :]
        with contextlib.suppress(InputError):
            load(text)


def test_loading_needs_no_numeric_library():
    script = "import sys, reportgen.config.loader; sys.exit('numpy' in sys.modules or 'pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])

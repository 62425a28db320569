import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from reportgen.config.loader import load_config
from reportgen.config.reference import generated, json_schema
from reportgen.errors import InputError

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/config.md").read_text(encoding="utf-8")
BASE = "data: a.csv\nmodels:\n  - formula: y ~ x\n"


@pytest.fixture(scope="module")
def editor():
    Draft202012Validator.check_schema(json_schema())
    return Draft202012Validator(json_schema())


def loads(text, folder):
    (folder / "c.yaml").write_text(text, encoding="utf-8")
    try:
        load_config(folder / "c.yaml")
    except InputError:
        return False
    return True


def test_the_generated_docs_are_current():
    for path, text in generated(ROOT / "docs").items():
        assert path.read_text(encoding="utf-8") == text, "run: python -m reportgen.config.reference docs"


@pytest.mark.parametrize(
    ("more", "valid"),
    [
        ("    se: HC1", True),
        ("    se: {cluster: state}", True),
        ("    se: {cluster: [a, b]}", True),
        ("    focus: x\n    family:", True),
        ("    instruments: {x: z}", True),
        ("    predict: [{x: 1.5, g: true}]", True),
        ("title: 2024\npaper: A4\nstars: 'no'", True),
        ("variables: {x: {at: 5, reference: false, is: log(w)}, z: }", True),
        ("brand: {colors: '#1a2b3c', font: a.ttf}", True),
        ("    se: HC9", False),
        ("    se: {cluster: [a, b, c]}", False),
        ("    famly: logit", False),
        ("  - name: b", False),
        ("variables: {x: {step: 0}}", False),
        ("brand: {colors: red}", False),
    ],
)
def test_the_schema_and_the_loader_agree(editor, tmp_path, more, valid):
    assert editor.is_valid(yaml.safe_load(BASE + more)) == loads(BASE + more, tmp_path) == valid


def test_the_example_in_the_docs(editor, tmp_path):
    example = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]
    assert loads(example, tmp_path)
    editor.validate(yaml.safe_load(example))


@pytest.mark.parametrize(
    ("line", "result"), re.findall(r"\| `((?:formula|filter): .*?)` \| (An error|A comment)", PAGE)
)
def test_the_comments_in_the_docs(tmp_path, line, result):
    start = "  - formula: y ~ b\n" + ("  - " if line.startswith("formula") else "    ")
    assert loads(BASE + start + line, tmp_path) == (result == "A comment")

import re

import pytest
import yaml

import reportgen
from tests.compose.reports import ROOT

EXAMPLES = re.findall(
    r"(?s)```yaml\n(.*?)```",
    "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("wording.md", "findings.md")),
)


@pytest.mark.parametrize("text", EXAMPLES, ids=range(len(EXAMPLES)))
def test_every_example_builds(text):
    rest = {
        "data": str(ROOT / "examples" / "cps1985.csv"),
        "models": [{"formula": "wage ~ education + gender + region"}],
    }
    assert reportgen.build(rest | yaml.safe_load(text)).document.sections

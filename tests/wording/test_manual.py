import re

import pytest
import yaml

import reportgen
from tests.compose.reports import ROOT

EXAMPLES = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs" / "wording.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize("text", EXAMPLES, ids=range(len(EXAMPLES)))
def test_every_example_builds(text):
    rest = {
        "data": str(ROOT / "examples" / "cps1985.csv"),
        "models": [{"formula": "wage ~ education + gender + region"}],
    }
    assert reportgen.build(rest | yaml.safe_load(text)).document.sections

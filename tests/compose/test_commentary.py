import pandas as pd
import pytest

from reportgen.compose.commentary import markdown
from reportgen.document.blocks import Items, Paragraph, Span
from reportgen.errors import InputError
from tests.compose.reports import build, plain

# By hand: the group means are 11 and 16, and the standard error of the gap is √(2/3) on 4 degrees of freedom.
DATA = pd.DataFrame({"y": [10, 11, 12, 15, 16, 17], "arm": list("aaabbb")})


def commented(text, *models):
    report = build(*models or ["y ~ arm"], data=DATA, variables={"y": {"unit": "USD"}}, commentary=text)
    return plain(next(s for s in report.document.sections if s.anchor == "commentary").blocks[0].text)


def test_markdown():
    paragraph, items = markdown("**Bold** and [a *link*](https://example.org)\n\n1. `one`\n2. two", {})
    assert [span for span in paragraph.text if span.text] == [
        Span("Bold", bold=True),
        Span(" and "),
        Span("a ", link="https://example.org"),
        Span("link", italic=True, link="https://example.org"),
    ]
    assert items == Items(((Span("one", code=True),), (Span("two"),)), "numbers")


@pytest.mark.parametrize("text", ["<b>x</b> & <script>y</script>", "<img src=x.png>", "$5 to $10, 3 < 4"])
def test_html_stays_text(text):
    assert list(markdown(text, {})) == [Paragraph((Span(text),))]


def test_only_web_and_mail_addresses_are_linked():
    assert not any(span.link for span in next(markdown("[a](notes.txt) ![b](c.png)", {})).text)


def test_a_quoted_value_is_not_markdown_and_backticks_quote_nothing():
    assert plain(next(markdown("{{ a_b_c }} `{{ a_b_c }}`", {"a_b_c": "*5*"})).text) == "*5* {{ a_b_c }}"


def test_numbers_are_quoted_by_name():
    text = "{{n}}; {{ arm }}; {{ arm[b].size }} {{ arm.direction }}; {{ arm.interval }}; {{ r_squared }}"
    assert commented(text) == "6; +$5.00; $5.00 higher; 95% CI $2.73 to $7.27; 0.90"


def test_with_several_models_a_name_starts_with_the_models():
    models = [{"name": "gap", "formula": "y ~ arm"}, {"name": "mean", "formula": "y ~ 1"}]
    assert commented("{{ gap.arm.low }}", *models) == "$2.73"


def test_an_unknown_name_is_refused_with_the_nearest():
    with pytest.raises(InputError, match=r"commentary.*no number is named 'arm.siz'.*arm.size"):
        commented("{{ arm.siz }}")

import contextlib
import random
from pathlib import Path

import pytest

from reportgen.errors import InputError
from reportgen.syntax.formula import parse_formula, parse_terms
from reportgen.syntax.parser import parse, parse_expression
from reportgen.syntax.tree import Call, Constant, Name, show


def added(count, sign="+"):
    return sign.join(f"x{number}" for number in range(count))


def test_terms_and_their_order_are_those_of_r():
    refused = []
    for row in Path(__file__).with_name("terms.tsv").read_text().splitlines():
        side, labels = row.split("\t")
        try:
            terms = parse_formula(f"y ~ {side}").terms
        except InputError as error:
            assert "is not a power" in str(error) or "outside brackets" in str(error), side
            refused.append(side)
            continue
        found = [{show(factor).replace(" ", "") for factor in term} or {"1"} for term in terms]
        assert found == [set(label.replace(" ", "").split(":")) for label in labels.split(";")], side
    assert len(refused) < 15


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("-a^2", "-(a^2)"),
        ("a^b^c", "a^(b^c)"),
        ("a ** -b", "a^(-b)"),
        ("a - b - c", "(a - b) - c"),
        ("a / b * c", "(a / b) * c"),
        ("!a == b & c | d", "((not (a == b)) and c) or d"),
        ("18 <= age < 65", "(18 <= age) and (age < 65)"),
        ("a not in [1, 2]", "not (a %in% c(1, 2))"),
        ("np.log(a, 2)", "ln(a, base=2)"),
        ("class + lambda.1 + µg", "`class` + `lambda.1` + `µg`"),
    ],
)
def test_precedence_and_spellings(text, bracketed):
    assert parse_expression(text) == parse_expression(bracketed)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("y ~ x + x^2", "I(x^2)"),
        ("y ~ x**2", "I(x^2)"),
        ("y ~ (x + 1)^2", "I((x + 1)^2)"),
        ("y ~ x / 100", "I(x / 100)"),
        ("y ~ x > 5", "I(x > 5)"),
        ("y ~ x | state", "absorb"),
        ("y ~ a#b", "as a:b"),
        ("y ~ lgo(x)", "Did you mean 'log'"),
        ("y ~ net pay", "backticks"),
        ("y = x", "needs one ~"),
        ("y ~ y + x", "both sides"),
        ("y ~ __import__('os')", "__import__() is not a function"),
        ("y ~ I(x.sum())", "x.sum() is not a function"),
    ],
)
def test_refusals_name_the_fix(text, fix):
    with pytest.raises(InputError) as caught:
        parse_formula(text)
    assert fix in str(caught.value)


def test_the_limits_admit_what_they_state():
    assert len(parse_formula(f"y ~ {added(1000)}").terms) == 1001
    assert len(parse_formula(f"y ~ {added(6, '*')}").terms) == 2**6
    total = parse_expression(added(121))
    assert {total: 1}[parse_expression(show(total))]


HUGE = {
    "terms": added(1001),
    "length": "a" * 20_001,
    "order": added(7, "*"),
    "colons": added(1000, ":"),
    "sum within I": f"I({added(1000)})",
    "power of a sum": f"({added(999)})^2",
    "many powers": "+".join([f"({added(9)})^6"] * 500),
    "brackets": "(" * 5000,
    "signs": "-" * 5000 + "a",
    "tower": "I(" + "9^" * 5000 + "a)",
    "doubling": "I(" + "(1<" * 24 + "a" + "<2)" * 24 + ")",
    "doubling options": "I(a+" + "1<log(2,base=" * 22 + "2" + ")<2" * 22 + ")",
    "spaces": "a +" + " " * 19_000,
}


@pytest.mark.parametrize("name", HUGE)
def test_past_a_limit_is_refused(name):
    for text in (f"y ~ {HUGE[name]}", f"I({HUGE[name]}) ~ z"):
        if text.startswith("y") or name != "order":
            with pytest.raises(InputError):
                parse_formula(text)


NAMES = ["a", "b.c", "net pay", "TRUE", "not", "in", "and", "negate", "log", "1st", "é", "."]
VALUES = [0.0, 1.0, 2.5, 1e-07, 1e20, "", "it's", 'say "a"', "a\\b"]
OPERATORS = ["+", "-", "*", "/", "%", "^", ":", "==", "<", ">=", "in", "and", "or"]


def tree(chance, depth):
    if not depth or chance.random() < 0.2:
        return Name(chance.choice(NAMES)) if chance.random() < 0.7 else Constant(chance.choice(VALUES))
    function = chance.choice([*OPERATORS, "negate", "not", "log", "I", "c", "min"])
    count = 2 if function in (*OPERATORS, "min") else 1
    return Call(function, tuple(tree(chance, depth - 1) for _ in range(count)))


def test_a_shown_tree_parses_back_to_itself():
    chance = random.Random(1)
    for _ in range(4000):
        node = tree(chance, 4)
        assert parse(show(node)) == node, show(node)


def test_any_text_gives_a_result_or_an_input_error():
    pieces = [
        *OPERATORS,
        *NAMES,
        *"()[],=~`'\"#!|&\\\0\n ²",
        "0",
        "1",
        "2",
        "1e999",
        "**",
        "%in%",
        "poly(",
        "bs(",
        "C(",
    ]
    pieces += ["degree=", "knots=", "c(", "()"]
    chance, accepted = random.Random(2), 0
    for _ in range(6000):
        text = show(tree(chance, 3))
        for _ in range(chance.randrange(3)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(pieces) + text[at + chance.randrange(3) :]
        for parser, given in [
            (parse_expression, text),
            (parse_formula, f"y ~ {text}"),
            (parse_formula, f"{text} ~ z"),
            (parse_terms, [text]),
        ]:
            with contextlib.suppress(InputError):
                parser(given)
                accepted += 1
    assert accepted > 3000

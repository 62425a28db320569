"""A formula as its outcome and terms, by the rules of R."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import chain

from reportgen.errors import InputError
from reportgen.syntax.parser import check_arithmetic, parse
from reportgen.syntax.timing import as_category
from reportgen.syntax.tree import BASES, LOGICAL, Call, Constant, Name, Node, call, is_call, names, show, unwrap

MAX_TERMS = 1000
MAX_ORDER = 6
MAX_POWERS = 20
TOO_MANY_FACTORS = f"an interaction joins more than {MAX_ORDER} variables. Use fewer."

Factors = tuple[Node, ...]


@dataclass(frozen=True)
class RandomTerm:
    """Effects that vary, and may be correlated, across the combinations of some columns."""

    terms: tuple[Factors, ...]
    groups: tuple[str, ...]


@dataclass(frozen=True)
class Formula:
    outcome: Node
    terms: tuple[Factors, ...]  # the intercept is the empty term
    offset: Node | None = None
    hits: Node | None = None  # of cbind(hits, misses), whose outcome is their share of the trials
    trials: Node | None = None
    times: tuple[Node, ...] = ()  # of Surv(), whose outcome is the event: the end, after any start
    strata: tuple[str, ...] = ()
    random: tuple[RandomTerm, ...] = ()

    @property
    def factors(self) -> Factors:
        return tuple(chain(*self.terms))

    @property
    def predictors(self) -> tuple[str, ...]:
        return names(*self.factors)

    @property
    def columns(self) -> tuple[str, ...]:
        slopes = (factor for random in self.random for term in random.terms for factor in term)
        used = names(*self.times, self.outcome, *self.factors, self.offset or self.outcome, *slopes)
        return tuple(dict.fromkeys((*used, *self.groupings)))

    @property
    def groupings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.strata, *(name for random in self.random for name in random.groups))))

    def beyond(self, other: "Formula") -> list[Factors]:
        """The terms that the other formula lacks, whatever the order of their factors."""
        known = set(map(frozenset, other.terms))
        return [term for term in self.terms if frozenset(term) not in known]

    def plus(self, *terms: Factors) -> "Formula":
        return replace(self, terms=_ordered(_union(self.terms, terms)))


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    left, right = _sides(text)
    *times, outcome = whole.args if is_call(whole := parse(left), "Surv") else (whole,)
    outcome, hits, trials = _as_share(outcome)
    for part in (*times, outcome):
        check_arithmetic(part)
    if is_call(parse(right), "or") and not (right.strip().startswith("(") and right.strip().endswith(")")):
        raise InputError("'|' goes inside brackets, as in (1 | school). For fixed effects use absorb, or instruments.")
    if not names(outcome):
        raise InputError("the outcome, left of ~, names no column.")
    if is_call(outcome, "+") and not any(isinstance(part, Constant) for part in outcome.args):
        raise InputError(f"a model has one outcome. Write a model for each, or I({show(outcome)}) for their sum.")
    terms = (tuple(map(as_category, term)) for term in _sum(_bounded(parse(right)), intercept=True))
    formula = _special_terms_apart(outcome, _ordered(_union(terms)))
    if not formula.terms:
        raise InputError("the formula has no terms. Write 1 after ~ for the mean alone.")
    if (outcome,) in formula.terms or (isinstance(outcome, Name) and outcome.name in formula.predictors):
        raise InputError(f"{show(outcome)} is on both sides of ~. Remove it from the right.")
    if both := set(names(*times)) & set(formula.predictors):
        raise InputError(f"'{min(both)}' is on both sides of ~. Remove it from the right.")
    return replace(formula, hits=hits, trials=trials, times=tuple(map(unwrap, times)))


def _as_share(outcome: Node) -> tuple[Node, Node | None, Node | None]:
    match outcome:
        case Call("cbind", (hits, Call("-", (trials, taken)))) if taken == hits:
            return call("/", hits, trials), hits, trials
        case Call("cbind", (hits, misses)):
            return call("/", hits, call("+", hits, misses)), hits, call("+", hits, misses)
    return outcome, None, None


def parse_terms(texts: Iterable[str]) -> tuple[Factors, ...]:
    """Terms listed outside a formula, such as instruments."""
    terms = tuple(term for term in _union(*(_sum(_bounded(parse(text)), intercept=False) for text in texts)) if term)
    for part in (part for term in terms for part in term if is_call(part, "strata", "or")):
        raise InputError(f"{_typed(part)} can only be a term of a formula.")
    return terms


def _special_terms_apart(outcome: Node, terms: tuple[Factors, ...]) -> Formula:
    special = {term: part for term in terms for part in term if is_call(part, "offset", "strata", "or")}
    for part in (part for term, part in special.items() if len(term) > 1):
        raise InputError(
            f"{_typed(part)} has no coefficient, so it can't be part of an interaction. Add it on its own."
        )
    offsets = [unwrap(part.args[0]) for part in special.values() if is_call(part, "offset")]
    return Formula(
        outcome,
        tuple(term for term in terms if term not in special),
        reduce(lambda left, right: call("+", left, right), offsets) if offsets else None,
        strata=tuple(name for part in special.values() if is_call(part, "strata") for name in _columns(part.args)),
        random=tuple(dict.fromkeys(each for part in special.values() if is_call(part, "or") for each in _random(part))),
    )


def _typed(part: Call) -> str:
    return f"({show(part.args[0])} | {show(part.args[1])})" if part.function == "or" else show(part)


def _columns(nodes: Factors) -> tuple[str, ...]:
    for node in (node for node in nodes if not isinstance(node.args[0] if is_call(node, "C") else node, Name)):
        raise InputError(f"{show(node)} can't mark groups, because it is no column. Compute it under data.derive.")
    return names(*nodes)


def _random(part: Call) -> Iterator[RandomTerm]:
    """As in lme4: a/b is a and a:b, and || makes each effect independent of the others."""
    terms = _ordered(_sum(part.args[0], intercept=True))
    if not terms or any(is_call(factor, "offset", "strata", "or") for term in terms for factor in term):
        raise InputError(f"{_typed(part)} needs 1 or a predictor before its bar, as in (1 | school) or (day | person).")
    for groups in _expand(part.args[1], 0):
        yield from (RandomTerm(own, _columns(groups)) for own in (zip(terms) if part.options else [terms]))


def _sides(text: str) -> tuple[str, str]:
    marks = [index for index, sign in enumerate(text) if sign == "~" and text.count("`", 0, index) % 2 == 0]
    if len(marks) != 1:
        raise InputError(f'a formula needs one ~, as in "wage ~ education + age", and "{text[:200]}" has {len(marks)}.')
    return text[: marks[0]], text[marks[0] + 1 :]


def _bounded(node: Node) -> Node:
    """A power of a sum is short to write and slow to expand."""
    parts = [node]
    for part in parts:
        if is_call(part, "+", "-", "negate", "*", "/", ":", "^"):
            parts += part.args
    if sum(is_call(part, "^") for part in parts) > MAX_POWERS:
        raise InputError(f"the formula has ^ outside I() more than {MAX_POWERS} times. Write a power as I(x^2).")
    return node


def _ordered(terms: Iterable[Factors]) -> tuple[Factors, ...]:
    return tuple(sorted(terms, key=len))


def _union(*groups: Iterable[Factors]) -> list[Factors]:
    terms: dict[frozenset[Node], Factors] = {}
    for term in chain(*groups):
        _add(terms, term)
    return list(terms.values())


def _add(terms: dict[frozenset[Node], Factors], term: Factors) -> None:
    terms.setdefault(frozenset(term), term)
    if len(terms) - (frozenset() in terms) > MAX_TERMS:
        raise InputError(f"the formula expands to more than {MAX_TERMS:,} terms. Use fewer interactions.")
    if len(term) > MAX_ORDER:
        raise InputError(TOO_MANY_FACTORS)


def _cross(left: list[Factors], right: list[Factors]) -> list[Factors]:
    return _union(tuple(dict.fromkeys(a + b)) for a in left for b in right)


def _sum(node: Node, intercept: bool = False, nested: bool = False) -> list[Factors]:
    """Add and remove terms from left to right. A loop, because a long sum is a deep tree."""
    signed: list[tuple[bool, Node]] = []
    while is_call(node, "+", "-"):
        signed.append((node.function == "+", node.args[1]))
        node = node.args[0]
    signed.append((False, node.args[0]) if is_call(node, "negate") else (True, node))
    terms: dict[frozenset[Node], Factors] = {frozenset(): ()} if intercept else {}
    for added, part in reversed(signed):
        if part in (Constant(0.0), Call("negate", (Constant(1.0),))):
            added, part = not added, Constant(1.0)
        if nested and part == Constant(1.0):
            raise InputError("0 and 1 set the intercept and go outside brackets. Put arithmetic inside I().")
        for term in _expand(part, 0):
            if added:
                _add(terms, term)
            else:
                terms.pop(frozenset(term), None)
    return list(terms.values())


def _expand(node: Node, depth: int) -> list[Factors]:
    if depth > 2 * MAX_ORDER:
        raise InputError(TOO_MANY_FACTORS)
    match node:
        case Constant(1.0):
            return [()]
        case Call("^", (Name("."), Constant())):
            return [(Name("."),)]  # expanded once the columns are known
        case Call("+" | "-" | "negate"):
            return _sum(node, nested=True)
        case Call(":" | "*" | "/" as operator, (first, second)):
            if any(isinstance(side, Constant) for side in (first, second)):
                check_arithmetic(node)
                raise InputError(f"{show(node)} is not arithmetic in a formula. Write I({show(node)}).")
            left, right = _expand(first, depth + 1), _expand(second, depth + 1)
            if operator == "/":
                return _union(left, _cross([tuple(dict.fromkeys(sum(left, ())))], right))
            return _union(left, right, _cross(left, right)) if operator == "*" else _cross(left, right)
        case Call("^", (Call("+", (Name() | Call(), Name() | Call())) as base, Constant(float(power)))) if (
            power in range(1, MAX_ORDER + 1)
        ):
            crossed = single = _expand(base, depth + 1)
            for _ in range(int(power) - 1):
                crossed = _cross(single, crossed)
            return crossed
        case Call("or" | "strata"):
            return [(node,)]
        case Call(function, (inner,)) if function in ("C", "offset", *BASES):
            check_arithmetic(inner)
        case _:
            check_arithmetic(node)
    if is_call(node, "^"):
        raise InputError(f"{show(node)} is not a power in a formula. Write I({show(node)}).")
    if is_call(node, *LOGICAL[:-1]):
        raise InputError(f"a comparison in a formula goes inside I(), as in I({show(node)}).")
    if not names(node):
        raise InputError(f"{show(node)} is not a column. Put a column's name in backticks, not quotes.")
    return [(node,)]

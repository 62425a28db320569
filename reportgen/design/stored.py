"""Recognise from their values the columns that are logs, powers, products or centred copies of others."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher

import numpy as np

from reportgen.design.algebra import resolve
from reportgen.design.columns import Array, Coded, Column, thinned
from reportgen.design.evaluate import numbers
from reportgen.syntax.formula import Formula
from reportgen.syntax.tree import Call, Constant, Name, Node, call, is_call, names, rewrite, walk

PROBE_ROWS = 300
# No match may miss by more than this share of the column's standard deviation, however coarsely it was stored.
LOOSEST = 0.12
# A match needs this many bits of evidence beyond the number of candidates tried: 1 in 16,000 by chance.
EVIDENCE_BITS = 14
LOGS = ("log", "log10", "log2", "log1p")
DIVISORS = (1, 10, 100, 1000, 10_000, 1_000_000)  # of a square, a cube or a fourth power

Candidate = tuple[Node, int]  # an expression, and how many like it were tried


def recognise(
    formula: Formula, columns: Mapping[str, Column], settled: Iterable[str] = (), shortlist: bool = False
) -> dict[str, Node]:
    """What each stored column of a model stands for, in raw columns.

    Those in `settled` are left alone. A `shortlist` takes any match, to be checked later.
    """
    search = _Search(formula, columns, -np.inf if shortlist else EVIDENCE_BITS)
    coded = names(*(factor for factor in formula.factors if is_call(factor, "C")))
    outcomes = names(formula.outcome)
    found: dict[str, Node] = {}
    pending, seen = list(formula.columns), {*settled, *coded}
    while pending:
        name = pending.pop(0)
        if name in seen or not isinstance(columns.get(name), np.ndarray):
            continue
        seen.add(name)
        # An outcome and its predictors are never explained by each other, and nothing is explained by itself.
        other_side = formula.predictors if name in outcomes else outcomes
        barred = {name, *other_side, *names(*(resolve(Name(other), found) for other in other_side))}
        barred |= {other for other in found if name in names(resolve(Name(other), found))}
        if node := search.definition(name, barred, logs_only=name in outcomes):
            found[name] = node
            pending.extend(() if name in outcomes else names(node))
    if shortlist:
        return found
    return {name: resolve(node, found) for name, node in found.items() if name in formula.columns}


def disagreements(stored: Array, node: Node, columns: Mapping[str, Column]) -> Array:
    """The rows where a column differs from an expression by more than rounding, or where only the column exists."""
    exact = numbers(node, columns.__getitem__)
    allowed = _rounding(stored)
    for name in names(node):
        values = columns[name]
        if isinstance(values, np.ndarray) and np.any(values[np.isfinite(values)] % 1):
            nudged = {**columns, name: values + _rounding(values)}
            allowed = allowed + np.nan_to_num(np.abs(numbers(node, nudged.__getitem__) - exact))
    with np.errstate(invalid="ignore"):
        return np.isfinite(stored) & ~(np.abs(stored - exact) <= np.minimum(allowed, LOOSEST * np.nanstd(stored)))


def _rounding(values: Array) -> Array:
    """Half a unit in the last place that was stored, whether by decimals, by digits or as a 32-bit float."""
    seen = values[thinned(len(values), 2000)]
    seen = seen[np.isfinite(seen) & (seen != 0)]

    def unit(scale: Array | float, tries: Iterable[int]) -> float:
        steps = (10.0**-places for places in tries)
        return next((s for s in steps if np.allclose(seen / scale / s, np.round(seen / scale / s), 0, 1e-4)), 0.0)

    def decade(of: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.nan_to_num(10.0 ** np.floor(np.log10(np.abs(of))))

    half = 0.501 * np.maximum(unit(1.0, range(9)), unit(decade(seen), range(2, 8)) * decade(values))
    return half + 2.4e-7 * np.abs(values) + 1e-7 * np.abs(seen).mean() if len(seen) else half


def _near_parabolas(columns: Array, target: Array, slack: float) -> Array:
    """Which columns have a parabola that passes near every value of the target."""
    x = np.nan_to_num((columns - columns.mean(axis=0)) / columns.std(axis=0), posinf=0, neginf=0).T
    curve = x * x - np.mean(x * x, axis=1, keepdims=True) - x * np.mean(x * x * x, axis=1, keepdims=True)
    fitted = np.full(x.shape, target.mean())
    for basis in (x, curve):  # which are orthogonal, or zero but for rounding
        fitted += basis * (basis @ target / np.maximum(np.sum(basis * basis, axis=1), 1e-12))[:, None]
    return np.linalg.norm(target - fitted, axis=1) <= slack * np.sqrt(len(target))


class _Search:
    """Candidates are screened together on a few rows. Only survivors are checked on all of them."""

    def __init__(self, formula: Formula, columns: Mapping[str, Column], bar: float) -> None:
        self.columns, self.bar = columns, bar
        numeric = [name for name, values in columns.items() if isinstance(values, np.ndarray)]
        inside = self.model_parts(formula)
        self.pool = list(dict.fromkeys([*inside, *map(Name, numeric)]))
        self.reads = [set(names(node)) for node in self.pool]
        self.inside = np.arange(len(self.pool)) < len(inside)
        self.plain = np.array([isinstance(node, Name) for node in self.pool], dtype=bool)
        if not numeric:
            return
        count = len(np.asarray(columns[numeric[0]]))
        # A rare product is zero in nearly every row, so add rows where each model column is not.
        active = [np.argmax(np.asarray(columns[name]) > 0) for name in formula.predictors if name in numeric and count]
        self.rows = np.union1d(np.arange(count)[thinned(count, PROBE_ROWS)], np.array(active, dtype=int))
        self.probe = {name: values[self.rows] for name, values in columns.items()}
        self.values = np.column_stack([numbers(node, self.probe.__getitem__) for node in self.pool])
        self.binary = np.all((self.values == 0) | (self.values == 1) | np.isnan(self.values), axis=0)

    def model_parts(self, formula: Formula) -> list[Node]:
        """The model's own columns, their logs, their centred forms and their levels, as factors of a product."""
        parts: list[Node] = []
        for name in formula.predictors:
            values = self.columns.get(name)
            if isinstance(values, Coded) and len(values.levels) <= 12:
                parts += [Call("==", (Name(name), Constant(level))) for level in values.levels]
            elif isinstance(values, np.ndarray) and np.isfinite(values).any():
                parts += [Name(name), call("-", Name(name), values[np.isfinite(values)].mean())]
                parts += [call("==", Name(name), 0.0)] if (np.nanmin(values), np.nanmax(values)) == (0, 1) else []
        logs = [factor for factor in formula.factors if is_call(factor, *LOGS) and Name(names(factor)[0]) in parts]
        return list(dict.fromkeys(parts + [log for log in logs if len(names(log)) == 1]))

    def definition(self, name: str, barred: set[str], logs_only: bool) -> Node | None:
        target = np.asarray(self.probe[name])
        known = np.flatnonzero(np.isfinite(target))
        if len(np.unique(target[known])) < 2:
            return None
        known = known[np.argsort(-np.abs(target[known]), kind="stable")]
        known = np.r_[known[len(known) // 4], known]  # a typical row first, since it rules out the most
        allowed = np.array([not reads & barred for reads in self.reads])
        with np.errstate(all="ignore"):
            found = list(self.candidates(target[known], self.values[known], allowed, logs_only))

        def preference(candidate: Candidate) -> tuple[int, float]:
            return candidate[1], -SequenceMatcher(None, name, " ".join(names(candidate[0]))).ratio()

        found = [candidate for candidate in found if not self.undoes_root(name, candidate[0])]
        for node, tried in sorted(found, key=preference)[:20]:
            if self.evidence(target, node) >= self.bar + np.log2(tried) and not any(
                disagreements(np.asarray(rows[name]), node, {read: rows[read] for read in names(node)}).any()
                for rows in (self.probe, self.columns)
            ):
                return node
        return None

    def undoes_root(self, name: str, node: Node) -> bool:
        """Income is the square of a stored sqrt(income), so a power needs a sign that its base came first."""
        base = names(node)[0]
        if not any(is_call(part, "^") for part in walk(node)) or self.inside[self.pool.index(Name(base))]:
            return False
        return base.casefold() not in name.casefold() and bool(np.nansum(np.asarray(self.probe[base]) % 1))

    def evidence(self, target: Array, node: Node) -> float:
        """Bits needed to guess the column. Zeros that one factor of a product forces are no evidence for the other."""
        known = np.isfinite(target)
        if is_call(node, "*") and not self.inside[self.pool.index(node.args[1])]:
            known &= numbers(node.args[0], self.probe.__getitem__) != 0
        counts = np.unique(target[known], return_counts=True)[1]
        return float(-(counts * np.log2(counts / counts.sum())).sum())

    def candidates(self, target: Array, pool: Array, allowed: Array, logs_only: bool) -> Iterator[Candidate]:
        slack = LOOSEST * target.std()
        raw = np.flatnonzero(allowed & self.plain & ~self.binary) if len(np.unique(target)) > 2 else np.arange(0)

        few = slice(None, None, -(-len(target) // 8))
        first = pool[few][:, raw]

        def matching(forms: Iterable[Node]) -> Iterator[Candidate]:
            for form in forms:
                close = raw[np.all(np.abs(numbers(form, lambda _: first) - target[few, None]) <= slack, axis=0)]
                if len(close):
                    values = numbers(form, {"x": pool[:, close]}.__getitem__)
                    for index in close[np.all(np.abs(values - target[:, None]) <= slack, axis=0)]:
                        yield self.applied(form, index), 1 if self.inside[index] else len(raw)

        yield from matching(call(log, Name("x")) for log in LOGS)
        if logs_only:
            return
        # With hundreds of columns, ruling the powers out together is much quicker than evaluating each.
        square = first * first
        raised = np.array([square, square * first, square * square])[:, None] / np.array(DIVISORS)[:, None, None]
        for power, place in np.argwhere(np.all(np.abs(raised - target[few, None]) <= slack, axis=2).any(axis=2)):
            form = call("^", Name("x"), int(power) + 2)
            yield from matching([call("/", form, DIVISORS[place]) if place else form])
        # A copy or a shifted square is all but a parabola in its source, which a few rows suffice to rule out.
        yield from self.shifted(target, pool, raw[_near_parabolas(first, target[few], slack)], slack)
        yield from self.products(target, pool, allowed, slack)

    def applied(self, form: Node, index: int) -> Node:
        return rewrite(form, lambda part: self.pool[index] if part == Name("x") else part)

    def shifted(self, target: Array, pool: Array, raw: Array, slack: float) -> Iterator[Candidate]:
        """x − a with a near the mean, and (x − a)²."""
        x = pool[:, raw]
        gap = x - target[:, None]
        if abs(target.mean()) < 0.5 * target.std():
            copies = (np.ptp(gap, axis=0) <= slack) & (np.abs(x.mean(axis=0)) > 2 * abs(target.mean()) + slack)
            for index in np.flatnonzero(copies):
                yield call("-", self.pool[raw[index]], gap[:, index].mean()), len(raw)
        inside = raw[self.inside[raw]]
        x = pool[:, inside]
        spread = x - x.mean(axis=0)
        vertex = x.mean(axis=0) + ((spread**2 - target[:, None]) * spread).sum(axis=0) / (2 * (spread**2).sum(axis=0))
        for index in np.flatnonzero(np.all(np.abs((x - vertex) ** 2 - target[:, None]) <= slack, axis=0)):
            yield call("^", call("-", self.pool[inside[index]], vertex[index]), 2), 2 + len(inside)

    def products(self, target: Array, pool: Array, allowed: Array, slack: float) -> Iterator[Candidate]:
        """Both factors are in the model, or one is and either is 0/1. Other products are quantities of their own."""
        left, right = np.flatnonzero(allowed & self.inside), np.flatnonzero(allowed)
        first, second = np.nonzero(np.abs(np.outer(pool[1, left], pool[1, right]) - target[1]) <= slack)
        first, second = left[first], right[second]
        keep = (first < second) & (self.inside[second] | self.binary[first] | self.binary[second])
        for row, value in zip(pool, target, strict=True):
            first, second = first[keep], second[keep]
            if not len(first):
                return
            keep = np.abs(row[first] * row[second] - value) <= slack
        is_flag = np.isin(target, (0, 1)).all()
        for a, b in zip(first[keep], second[keep], strict=True):
            copied = any(np.array_equal(pool[:, index], target) for index in (a, b))
            # Any flag is some wider flag less a second one, or a number's part where it is 0 or 1. Neither is a reason
            # to bring that column in.
            negated = self.pool[a] == call("==", Name(min(self.reads[a])), 0.0)
            remainder = is_flag and not self.inside[b] and (negated or not self.binary[b])
            if not (copied or remainder or (self.binary[a] and self.reads[a] & self.reads[b])):
                tried = len(left) * (len(left) if self.inside[b] else len(right))
                yield Call("*", (self.pool[a], self.pool[b])), tried // 4 + 1

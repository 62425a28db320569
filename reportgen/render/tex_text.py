"""Literal text and spans as LaTeX that needs no macros of ours."""

import re

from reportgen.render.editable import printable, quoted
from reportgen.render.grid import LONGEST_WORD

_MATH = """
    α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu ν nu
    ξ xi π pi ρ rho σ sigma ς varsigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi ω omega Γ Gamma Δ Delta ∆ Delta
    Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega ≤ leq ≥ geq ≠ neq ≈ approx ∼ sim ≡ equiv ∞ infty
    ∂ partial √ surd ∑ Sigma ∈ in ⋅ cdot ∗ ast ↔ leftrightarrow ⇒ Rightarrow ℓ ell
""".split()  # noqa: SIM905
_COMMANDS = {
    **{special: "\\" + special for special in "#$%&_{}"},
    **{symbol: rf"\ensuremath{{{{\{name}}}}}" for symbol, name in zip(_MATH[::2], _MATH[1::2], strict=True)},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    # Bare, these would be read as the optional argument of whatever came before.
    "[": "{[}",
    "]": "{]}",
    "™": r"\textsuperscript{TM}",
    "−": "$-$",
    "′": r"\ensuremath{{}^\prime}",
    "\u00a0": "~",
    "\u00ad": r"\-",
    "\u2007": r"\hphantom{0}",
    "\u2009": r"\,",
    "\u202f": r"\,",
    "\u2002": r"\enskip{}",
    "\u2003": r"\quad{}",
    "\u200b": r"\allowbreak{}",
    "\u200c": r"\mbox{}",
    "\u2060": r"\nobreak{}",
    "\u2010": r"\mbox{}-\mbox{}",
    "\u2011": r"\mbox{-}",
}
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+−n", strict=True))
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₜ", "0123456789+−ijkt", strict=True))
_TABLE = str.maketrans(
    _COMMANDS
    | {mark: rf"\textsuperscript{{{_COMMANDS.get(plain, plain)}}}" for mark, plain in _RAISED.items()}
    | {mark: rf"\textsubscript{{{_COMMANDS.get(plain, plain)}}}" for mark, plain in _LOWERED.items()}
)
# Pairs that TeX's fonts would join into a dash or a quotation mark, even with the end of the text before,
# and a star that a preceding \\ would swallow.
_JOINS = re.compile(r"(?<=[-–])(?=-)|(?<=,)(?=,)|(?<=<)(?=<)|(?<=>)(?=>)|(?<=[!?‘])(?=‘)|(?<=’)(?=’)|^(?=[-*]|,\S|,$)")
_LONG_WORD = re.compile(rf"[^ ]{{{LONGEST_WORD + 1},}}")
# What pdfLaTeX sets in the T1 and TS1 encodings: Latin-1, most of Latin Extended-A, and common punctuation.
_BEYOND_LATIN = re.compile("[^\x00-ĥĨ-ıĴ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’‚“”„†‡•…‰‹›€₤₦₩₫₱№←↑→↓]")


def escape(text: str) -> str:
    text = _LONG_WORD.sub(lambda word: "\u200b".join(re.findall(r"[^\W_]{1,14}[\W_]?|.", word[0])), printable(text))
    return _JOINS.sub("\u200c", text).translate(_TABLE)


def beyond_latin(source: str) -> set[str]:
    """The characters of escaped text that pdfLaTeX can't set."""
    return set(_BEYOND_LATIN.findall(source))


def address(link: str) -> str:
    """A link as the argument of \\href, safe inside another command's argument too."""
    return re.sub("[%#&]", r"\\\g<0>", quoted(link))

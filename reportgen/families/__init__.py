"""One file for each kind of model. Its name is the config's `family`, and its FAMILY says what it can do."""

from importlib import import_module

from reportgen.config.model import FAMILY_NAMES, ModelConfig
from reportgen.errors import InputError
from reportgen.models.family import Family, Feature
from reportgen.syntax.formula import parse_formula

FAMILIES: dict[str, Family] = {name: import_module(f"{__name__}.{name}").FAMILY for name in FAMILY_NAMES}


def family_of(spec: ModelConfig) -> Family:
    """Refuses what the config asks for and the family can't do."""
    formula = parse_formula(spec.formula)
    asked: dict[Feature, tuple[object, str]] = {
        "absorb": (spec.absorb or (spec.did and spec.did.unit), "a {} model can't absorb fixed effects without bias"),
        "exposure": (spec.exposure, "exposure makes the outcome a rate, which a {} model has none of"),
        "instruments": (spec.instruments, "a {} model takes no instruments"),
        "trials": (formula.trials, "cbind(hits, misses) counts trials, and a {} model has none"),
        "random": (formula.random, "a {} model takes no random effects here"),
        "times": (
            formula.times or formula.strata,
            "Surv() and strata() are for times to an event, which a {} model has none of",
        ),
    }
    for feature, (wanted, cause) in asked.items():
        if wanted and feature not in FAMILIES[spec.family].takes:
            others = " or ".join(name for name, family in FAMILIES.items() if feature in family.takes)
            cause = cause.replace("a {}", "an {}") if spec.family[0] in "aeiou" else cause
            raise InputError(f"{cause.format(spec.family)}. Use family: {others}.")
    return FAMILIES[spec.family]

"""A methods paragraph ready to paste, and the record of what produced the report."""

from collections import defaultdict
from collections.abc import Iterator

import yaml

from reportgen.compose.builder import Builder
from reportgen.compose.content import Content
from reportgen.compose.results import provenance
from reportgen.config.model import ModelConfig
from reportgen.document.blocks import Block, Paragraph, Span
from reportgen.wording.models import errors_phrase, method_name
from reportgen.wording.speaker import Speaker


def _as_typed(spec: ModelConfig) -> str:
    """The formula, with the keys that change what it fits."""
    keys = spec.model_dump(
        mode="json",
        include={"family", "filter", "did", "weights", "exposure", "absorb", "instruments"},
        exclude_defaults=True,
    )
    flow = yaml.safe_dump(keys, default_flow_style=True, allow_unicode=True, width=10**6).strip()[1:-1]
    return "; ".join(filter(None, [" ".join(spec.formula.split()), flow]))


def methods_section(build: Builder, content: Content) -> Iterator[Block]:
    names, models = build.names, [analysis.model for analysis in content.study.analyses]
    alike: dict[tuple[str, str], list[ModelConfig]] = defaultdict(list)
    for speaker in (Speaker(names, model) for model in models):
        alike[method_name(speaker), errors_phrase(speaker)].append(speaker.spec)
    sentences = [
        build.say("methods.model", models=names.models(specs), one=len(specs) == 1, family=family, errors=errors)
        for (family, errors), specs in alike.items()
    ]
    linear = [model for model in models if model.fit.variance is None and not model.fit.errors.corrected]
    answers = [answer for question in content.questions for answer in question.answers]
    applies = {
        "methods.missing": True,
        "methods.weights": any(model.problem.weights is not None for model in models),
        "methods.absorbed": any(model.fixed_effects for model in models),
        "methods.t": any(model.fit.covariance.df < float("inf") for model in linear),
        "methods.z": any(model.fit.covariance.df == float("inf") for model in models),
        "methods.corrected": any(model.fit.errors.corrected for model in models),
        "methods.effects": True,
        "methods.raw": any(answer.raw for answer in answers),
        "methods.decomposition": any(answer.is_explained for answer in answers),
        "methods.level": True,
        "methods.software": True,
    }
    record = provenance(content.study)
    slots = {"clustered": any(model.fit.errors.clusters for model in linear), "version": record["reportgen"]}
    slots["one"] = len(models) == 1
    slots["logged"] = any(model.meaning.log_unit for model in models)
    yield from build.paragraph([*sentences, *(build.say(key, **slots) for key in applies if applies[key])])
    records = [(names.model(model.setup.spec), _as_typed(model.setup.spec)) for model in models]
    records += [
        (build.say("methods.data_hash"), record["data_sha256"]),
        (build.say("methods.config_hash"), record["config_sha256"]),
        (
            build.say("methods.libraries"),
            ", ".join(f"{name} {version}" for name, version in record["libraries"].items()),
        ),
    ]
    for label, text in records:
        yield Paragraph((Span(f"{label}: ", bold=True), Span(text, code="~" in text)), "aside")

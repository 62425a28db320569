"""The methods with their sources, and the record of what produced the report."""

from collections.abc import Iterator

import yaml

from reportgen.compose.builder import Builder
from reportgen.compose.content import Content
from reportgen.compose.results import provenance
from reportgen.config.model import FITTING_KEYS, ModelConfig
from reportgen.document.blocks import Block, Paragraph, Span
from reportgen.wording import methods
from reportgen.wording.catalogue import built_in


def _as_typed(spec: ModelConfig) -> str:
    """The formula, with the keys that change what it fits."""
    keys = spec.model_dump(mode="json", include=FITTING_KEYS, exclude_defaults=True)
    flow = yaml.safe_dump(keys, default_flow_style=True, allow_unicode=True, width=10**6).strip()[1:-1]
    return "; ".join(filter(None, [" ".join(spec.formula.split()), flow]))


def methods_section(build: Builder, content: Content) -> Iterator[Block]:
    names, models = build.names, [analysis.model for analysis in content.study.analyses]
    record, sources = provenance(content.study), built_in("sources")
    cited = {key.removesuffix(".cited"): text for key, text in sources.items() if key.endswith(".cited")}
    paragraphs = [list(part) for part in methods.paragraphs(content.study, content.questions, names, cited)]
    paragraphs[-1].append(build.say("methods.software", version=record["reportgen"]))
    for sentences in paragraphs:
        yield from build.paragraph(sentences)
    printed = " ".join(sentence for sentences in paragraphs for sentence in sentences)
    entries = sorted(sources[f"{key}.entry"] for key, text in cited.items() if text in printed)
    yield from (Paragraph((Span(entry),), "aside") for entry in entries)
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

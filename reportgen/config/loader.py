"""A YAML file or a dict to a `Config`, or one error that lists all that is wrong with it."""

import json
import re
from collections.abc import Mapping
from datetime import date
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from reportgen.config.comments import cut_values
from reportgen.config.keys import KeyPath, is_code, keys_at, texts
from reportgen.config.mistakes import MAX_LISTED, Mistake, explain
from reportgen.config.reader import MAX_DEPTH, ParsedYaml, read_yaml
from reportgen.config.schema import Config
from reportgen.errors import InputError

MAX_BYTES = 1_000_000
MAX_CODE = 200_000
SHORT_FORMS = (("kind",), ("path",))  # keys that `se: HC1` and `data: wages.csv` stand for


def load_config(source: Path | Mapping[str, object]) -> Config:
    """Paths in the config are relative to the file's folder, or for a dict to the working one."""
    if isinstance(source, Mapping):
        name, parsed, home = "config", ParsedYaml(source), Path()
    else:
        name, parsed, home = str(source), read_yaml(_text(source)), source.parent
    content = _tidied(parsed.content, ())
    code = [text for path, text in texts(content) if is_code(path)]
    code += [rest for path, (_, rest) in parsed.comments.items() if is_code(path)]
    if sum(map(len, code)) > MAX_CODE:
        raise InputError(
            f"{name}: formulas and expressions come to more than {MAX_CODE:,} characters. Split the config."
        )
    mistakes = [*parsed.mistakes, *cut_values(parsed, content)]
    if parsed.complete and not isinstance(content, dict):
        example = "data: wages.csv\nmodels:\n  - formula: wage ~ education"
        raise InputError(f"{name}: this holds no config keys. The least that a config needs is:\n{example}")
    if parsed.complete:
        try:
            config = Config.model_validate(content, context={"folder": home})
        except ValidationError as failure:
            cut = {mistake.path for mistake in mistakes if not mistake.line}
            mistakes += islice((mistake for mistake in explain(failure) if mistake.path not in cut), MAX_LISTED + 1)
    if mistakes:
        raise InputError(_listed(mistakes, name, parsed.lines))
    config._source, config._lines = name, parsed.lines
    return config


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise InputError(f"{path}: a config can be at most {MAX_BYTES:,} bytes. Is this the data file?")
        return raw.decode(json.detect_encoding(raw))  # YAML allows the same encodings as JSON
    except OSError as error:
        raise InputError(f"{path}: the config can't be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the config as UTF-8.") from None


def _tidied(value: object, path: KeyPath) -> object:
    """Without the known keys that have no value. An unknown one stays, to be reported."""
    if len(path) > MAX_DEPTH:
        raise InputError(f"config: values are nested more than {MAX_DEPTH} deep. Does a dict or list hold itself?")
    if isinstance(value, Mapping):
        optional = value if path == ("variables",) else keys_at(path)
        kept = {key: item for key, item in value.items() if item is not None or key not in optional}
        return {key: _tidied(item, (*path, key)) for key, item in kept.items()}
    if isinstance(value, list | tuple):
        return [_tidied(item, (*path, index)) for index, item in enumerate(value)]
    return str(value) if isinstance(value, date) else value


def _listed(mistakes: list[Mistake], name: str, lines: dict[KeyPath, int]) -> str:
    def line_of(mistake: Mistake) -> int:
        known = (lines.get(mistake.path[:end]) for end in range(len(mistake.path), 0, -1))
        return mistake.line or next(filter(None, known), 0)

    typed = {part for path in lines for part in path}
    places = Config.model_construct()
    places._source = name
    rows = []
    for mistake in sorted(mistakes, key=line_of)[:MAX_LISTED]:
        path = tuple(part[:60] if isinstance(part, str) else part for part in mistake.path)
        if path[-1:] in SHORT_FORMS and path[-1] not in typed:
            path = path[:-1]
        places._lines = {path: line_of(mistake)}
        place = places.place(*path) if path else f"{name}, line {mistake.line}" if mistake.line else name
        rows.append(re.sub(r"://\S+", "://…", f"{place}: {mistake.message}"))  # a URL may hold a password
    if len(mistakes) == 1:
        return rows[0]
    count = f"more than {MAX_LISTED}" if len(mistakes) > MAX_LISTED else len(mistakes)
    return "\n  ".join([f"the config has {count} problems.", *rows])

"""YAML to lists, dicts and text, with the line of every key. No value is converted, so `no` and `010` survive."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from reportgen.config.keys import KeyPath
from reportgen.config.mistakes import NO_BREAK, QUOTE, Mistake

MAX_DEPTH = 20
MAX_VALUES = 100_000
MAX_CHARACTERS = 5_000_000
TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep. Check the brackets and aliases."
ABSENT = ("", "~", "null")
BARE_COLOUR = re.compile(r"(?:[:\-,]\s+|[\[,])(#(?:[0-9a-fA-F]{3}){1,2})\b")


@dataclass
class ParsedYaml:
    """`content` counts only when `complete`. `comments` holds each unquoted value that a # follows, and that rest."""

    content: object = None
    complete: bool = True
    lines: dict[KeyPath, int] = field(default_factory=dict)
    comments: dict[KeyPath, tuple[str, str]] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)


def read_yaml(text: str) -> ParsedYaml:
    reader = _EventReader(text)
    try:
        reader.document()
        return reader.parsed
    except _Refusal as refusal:
        event, message = refusal.args
        mistake = Mistake((), message, _line(event))
    except yaml.MarkedYAMLError as error:
        mistake = _syntax_mistake(error, reader.rows)
    except yaml.YAMLError:
        line = next(
            (number for number, row in enumerate(reader.rows, 1) if yaml.reader.Reader.NON_PRINTABLE.search(row)), None
        )
        mistake = Mistake((), "this line holds a control character. Retype it.", line)
    return ParsedYaml(complete=False, mistakes=[*reader.parsed.mistakes, mistake])


class _Refusal(Exception):
    """The event after which reading can't go on, and why."""


class _EventReader:
    """Builds from the parser's events, so a limit stops the work as soon as it is passed."""

    def __init__(self, text: str) -> None:
        self.rows = [*re.split("\r\n|[\n\r\x85\u2028\u2029]", text), ""]
        self.events: Iterator[Any] = yaml.parse(text, yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader)
        self.parsed = ParsedYaml()
        self.anchors: dict[str, object] = {}
        self.values = self.characters = 0

    def document(self) -> None:
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                content = self.value(next(self.events), ())
                if content is not None and self.parsed.content is not None:
                    raise _Refusal(event, "'---' starts a second config. Remove it, or give each its own file.")
                self.parsed.content = self.parsed.content if content is None else content

    def count(self, event: yaml.Event, depth: int, text: str = "") -> None:
        self.values += 1
        self.characters += len(text)
        if depth > MAX_DEPTH:
            raise _Refusal(event, TOO_DEEP)
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            size = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise _Refusal(event, f"with its aliases written out, the config has more than {size}. Split it up.")

    def value(self, event: Any, path: KeyPath, as_text: bool = False) -> object:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                name = str(event.anchor)[:60]
                raise _Refusal(
                    event,
                    f"*{name} is an alias, but no &{name} is complete before it. If it is text, put it in quotes.",
                )
            return self.copy(self.anchors[event.anchor], event, len(path))
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise _Refusal(event, f"a value that starts with ! is a YAML tag, and a config has none. {QUOTE}")
        self.count(event, len(path), getattr(event, "value", ""))
        built: object
        if isinstance(event, yaml.MappingStartEvent):
            built = self.mapping(path)
        elif isinstance(event, yaml.SequenceStartEvent):
            built = self.sequence(path)
        else:
            built = None if event.value in ABSENT and event.implicit[0] and not as_text else event.value
            rest = self.rows[event.end_mark.line][event.end_mark.column : event.end_mark.column + 1000]
            if not event.style and rest.lstrip().startswith("#"):
                self.parsed.comments[path] = (event.value, rest)
        if event.anchor:
            self.anchors[event.anchor] = built
        return built

    def copy(self, original: object, alias: yaml.Event, depth: int) -> object:
        self.count(alias, depth, original if isinstance(original, str) else "")
        if isinstance(original, dict):
            return {self.copy(key, alias, depth): self.copy(item, alias, depth + 1) for key, item in original.items()}
        return [self.copy(item, alias, depth + 1) for item in original] if isinstance(original, list) else original

    def sequence(self, path: KeyPath) -> list[object]:
        items: list[object] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            self.parsed.lines[*path, len(items)] = _line(event)
            items.append(self.value(event, (*path, len(items)), as_text=True))
        return items

    def mapping(self, path: KeyPath) -> dict[str, object]:
        own: dict[str, object] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, line = self.value(event, (*path, ""), as_text=True), _line(event)
            if not isinstance(key, str):
                raise _Refusal(event, f"brackets or braces stand where a key should. {QUOTE}")
            if key in own:
                message = f"'{key[:60]}' is repeated from line {self.parsed.lines[*path, key]}. Keep one"
                advice = ", or start a new item with '- '." if path and isinstance(path[-1], int) else "."
                self.parsed.mistakes.append(Mistake((*path, key), message + advice, line))
            self.parsed.lines[*path, key] = line
            own[key] = self.value(next(self.events), (*path, key))
        merged = own.pop("<<", [])
        inherited: dict[str, object] = {}
        for source in merged if isinstance(merged, list) else [merged]:
            if isinstance(source, dict):
                inherited.update({key: item for key, item in source.items() if key not in inherited})
            else:
                self.parsed.mistakes.append(Mistake((*path, "<<"), "<< merges sets of keys. Write '<<: *anchor'."))
        return inherited | own


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def _syntax_mistake(error: yaml.MarkedYAMLError, rows: list[str]) -> Mistake:
    """YAML's complaint names a token. Name the habit that led to it."""
    mark: Any = error.problem_mark
    opening: Any = error.context_mark or mark
    cause = f"{error.context} {error.problem}"
    row = rows[mark.line]
    sign, line = row[mark.column : mark.column + 1], mark.line + 1
    for number in range(max(opening.line - 1, 0), line) if "flow" in cause else ():
        if colour := BARE_COLOUR.search(rows[number]):
            return Mistake((), bare_colour(colour[1]), number + 1)
    if "escape" in cause or "hexdecimal" in cause:
        message = "a backslash in double quotes starts an escape. Use single quotes, or / in a path."
    elif "quoted scalar" in cause:
        message, line = "a quote is opened and never closed. Close it.", opening.line + 1
    elif "\t" in row[: len(row) - len(row.lstrip())] or sign == "\t":
        message = "this line is indented with a tab. Indent with spaces."
    elif "\xa0" in row + rows[opening.line] + rows[max(mark.line - 1, 0)]:
        line = next(number + 1 for number in (opening.line, mark.line, mark.line - 1) if "\xa0" in rows[number])
        message = NO_BREAK
    elif row.startswith("```"):
        message = "``` is Markdown's mark around code. Remove these lines."
    elif sign == "`":
        message = 'a value can\'t start with a backtick. Put all of it in quotes, as in formula: "`net pay` ~ age".'
    elif "cannot start any token" in cause or re.search("alias|anchor|tag|block scalar|directive", cause):
        message = f"a value can't start with a sign such as %, @, *, &, ! or >. {QUOTE}"
    elif "depth" in cause or "nest" in cause:
        message = TOO_DEEP
    elif "flow" in cause:
        message = "a [ or { is not closed, or a value inside it has brackets or a colon. Close it, or quote the value."
        line = opening.line + 1
    elif "simple key" in cause:
        message, line = "this line has no key. Write 'key: value', with a space after the colon.", opening.line + 1
    elif "mapping values" in cause and ": " in row[: mark.column]:
        message = f"the value holds a colon and a space, which would start another key. {QUOTE}"
    elif row[: mark.column].rstrip().endswith(("'", '"', "]", "}")):
        message = f"the value goes on after a closing quote or bracket. {QUOTE}"
    elif ":" not in row and "#" in rows[max(mark.line - 1, 0)] and sign != "-":
        message = "a comment on the line above ends the value, so this line belongs to nothing. Move the comment."
    elif "block sequence entries" in cause:
        message = "a list starts on the line below its key. Move it there, or quote a value that starts with '-'."
    else:
        message = "this line doesn't fit those above. Line up keys of one level, and put a space after each colon."
    return Mistake((), f"not valid YAML: {message}", line)


def bare_colour(colour: str) -> str:
    return f'YAML reads {colour} as a comment. Put the colour in quotes: "{colour}".'

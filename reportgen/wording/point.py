"""One item of a summary."""

from typing import NamedTuple


class Point(NamedTuple):
    headline: str
    sentences: list[str]

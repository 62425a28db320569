"""The failures that a user can act on. Each carries its exit status and is shown without a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches


class ReportError(Exception):
    """A message that names the place, the cause and the fix."""

    status = 2


class InputError(ReportError):
    """The config, the data or a model can't be used."""


class RedundantError(InputError):
    """A `term` adds nothing to those in the `others` variables."""

    def __init__(self, message: str, term: str = "", others: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.term, self.others = term, set(others)


class SeparationError(InputError):
    """Some `variables` predict the outcome exactly in the marked `rows`."""

    def __init__(self, message: str, variables: Iterable[str] = (), rows: Sequence[bool] = ()) -> None:
        super().__init__(message)
        self.variables, self.rows = set(variables), rows


class OutputError(ReportError):
    """An output could not be written."""

    status = 1


class CheckError(ReportError):
    """Some of the config's `checks` failed. For `forbid_notes`, the note's code stands among them."""

    status = 3

    def __init__(self, message: str, checks: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.checks = list(dict.fromkeys(checks))


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place in front of any input error raised within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def listing(names: Iterable[object], most: int = 12) -> str:
    items = [str(name) for name in names]
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The nearest choice as a question, or else the choices."""
    by_case = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word.casefold(), by_case, n=1):
        return f"Did you mean '{by_case[nearest[0]]}'?"
    return f"Choose from: {listing(by_case.values())}." if by_case else ""

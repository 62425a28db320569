"""Regression reports that say in plain language what every coefficient means."""

from typing import TYPE_CHECKING

from reportgen.collector import collector_paused
from reportgen.errors import CheckError, InputError, OutputError, ReportError
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.api import Report, build, interpret

__all__ = ["CheckError", "InputError", "OutputError", "Report", "ReportError", "build", "interpret"]
__version__ = VERSION


def __getattr__(name: str) -> object:
    """The API loads on first use, because the command line imports this package too and must start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute '{name}'")
    with collector_paused():
        from reportgen import api

    return getattr(api, name)

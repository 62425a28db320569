"""Versions: of reportgen, of the format of results.json, and of the libraries that shape a result."""

VERSION = "0.1.0"
FORMAT_VERSION = 1
LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "matplotlib", "weasyprint")


def library_versions() -> dict[str, str]:
    from importlib.metadata import version

    return {library: version(library) for library in LIBRARIES}

"""Which files in a folder are ours: those that the manifest lists and that still have the hash it gives."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

MANIFEST = ".reportgen-manifest.json"
MAX_BYTES = 64_000_000


@dataclass(frozen=True)
class Manifest:
    """`replacing` lists the previous report's files while the two change places."""

    fingerprint: str = ""
    files: dict[str, str] = field(default_factory=dict)
    replacing: dict[str, str] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1, sort_keys=True) + "\n", encoding="ascii")


def read_manifest(folder: Path) -> Manifest:
    """Anyone may have changed the file, and one that makes no sense claims nothing."""
    path = folder / MANIFEST
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            match json.loads(path.read_bytes()):
                case {"fingerprint": str(fingerprint), "files": dict(files), "replacing": dict(replacing)}:
                    return Manifest(fingerprint, files, replacing)
    return Manifest()


def is_current(out: Path, fingerprint: str) -> bool:
    """Whether every file of a run with this fingerprint is there, unchanged. Other people's files don't matter."""
    out = Path(os.path.realpath(out))
    manifest = read_manifest(out)
    matches = bool(fingerprint and manifest.files) and manifest.fingerprint == fingerprint
    return matches and _untouched(out, manifest.files) == manifest.files


def our_files(folder: Path) -> dict[str, str]:
    manifest = read_manifest(folder)
    return _untouched(folder, manifest.replacing) | _untouched(folder, manifest.files)


def _untouched(folder: Path, hashes: dict[str, str]) -> dict[str, str]:
    found = {}
    for name, expected in hashes.items():
        with suppress(OSError, ValueError):
            path = folder / name
            # No name may lead out of the folder, by "..", a root or a link.
            inside = Path(os.path.realpath(path)).relative_to(folder).as_posix().casefold() == name.casefold()
            if inside and not path.is_symlink() and path.is_file() and digest(path) == expected:
                found[name] = expected
    return found


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def entries(folder: Path, prefix: str = "") -> Iterator[tuple[str, bool]]:
    """Each name below a folder, parents first, and whether it is a folder. Links are not followed."""
    for entry in list(os.scandir(folder)):
        is_folder = entry.is_dir(follow_symlinks=False)
        yield prefix + entry.name, is_folder
        if is_folder:
            yield from entries(Path(entry.path), f"{prefix}{entry.name}/")

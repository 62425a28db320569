"""Which files in a folder are ours: those that the manifest lists and that still have the hash it gives."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

MANIFEST = ".reportgen-manifest.json"
WORKSPACE = ".reportgen-work"


@dataclass
class Manifest:
    fingerprint: str = ""  # empty for an incomplete run, so that the next one is not skipped
    files: dict[str, str] = field(default_factory=dict)  # each one's SHA-256

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=1, sort_keys=True) + "\n", encoding="ascii")

    def intact_in(self, folder: Path) -> list[str]:
        return [name for name, digest in self.files.items() if _is_intact(folder, name, digest)]


def read_manifest(folder: Path) -> Manifest:
    """Anyone may have changed the file, and one that makes no sense claims nothing."""
    with suppress(OSError, ValueError, RecursionError):
        match json.loads((folder / MANIFEST).read_bytes()):
            case {"fingerprint": str(fingerprint), "files": dict(files)}:
                return Manifest(fingerprint, files)
    return Manifest()


def is_current(out: Path, fingerprint: str) -> bool:
    """Whether the last run had this fingerprint and ended, and all its files are intact."""
    manifest = read_manifest(out)
    if not fingerprint or manifest.fingerprint != fingerprint or (out / WORKSPACE).exists():
        return False
    return manifest.intact_in(out.resolve()) == list(manifest.files)


def _is_intact(folder: Path, name: str, digest: str) -> bool:
    path = folder / name
    with suppress(OSError, ValueError):
        # No name may lead out of the folder, by "..", a root or a link.
        inside = Path(os.path.realpath(path)).relative_to(folder).as_posix().casefold() == name.casefold()
        if inside and path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == digest
    return False

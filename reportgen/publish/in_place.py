"""Replaces a report file by file, where its folder can't be exchanged. All old files leave before any new one comes."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from reportgen.publish.manifest import MANIFEST, Manifest


def replace_in_place(stage: Path, out: Path, scratch: Path, ours: dict[str, str], new: Manifest) -> None:
    # Written first, so that the run after a kill knows both reports' files for ours.
    Manifest("", new.files, replacing=ours).write(scratch / "journal")
    before = scratch / "manifest"
    before.write_bytes((out / MANIFEST).read_bytes() if (out / MANIFEST).exists() else b"")
    new.write(scratch / "final")
    with ExitStack() as undo:
        os.replace(scratch / "journal", out / MANIFEST)
        undo.callback(lambda: before.replace(out / MANIFEST) if before.stat().st_size else (out / MANIFEST).unlink())
        for number, name in enumerate(ours):
            _move(out / name, scratch / str(number), undo)
        undo.callback(_remove_empty_parents, out, new.files)
        for name in new.files:
            _move(stage / name, out / name, undo)
        _remove_empty_parents(out, ours)
        os.replace(scratch / "final", out / MANIFEST)
        undo.pop_all()


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    _rename(source, target)
    undo.callback(_rename, target, source)


def _rename(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)


def _remove_empty_parents(out: Path, names: Iterable[str]) -> None:
    for folder in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (out / folder).rmdir()

"""Writing files so that a killed process or a full disk damages nothing."""

import os
from collections.abc import Mapping
from pathlib import Path


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Replace files, in order, once all are written. Each is then old or new, but whole."""
    drafts: dict[Path, Path] = {}
    try:
        for name, content in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[path] = path.with_name(f".{path.name}.draft")
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None


def drop_cut_line(path: Path) -> None:
    """Remove a last line that has no end, from a file that is added to line by line."""
    with path.open(encoding="latin-1", newline="") as file:  # a character for each byte
        os.truncate(path, sum(len(line) for line in file if line.endswith(("\n", "\r"))))

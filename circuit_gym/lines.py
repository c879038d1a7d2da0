"""JSON lines, as people save them."""

import json
import reprlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from circuit_gym.errors import InputError, require_format

Target = TypeVar("Target")

FORMAT = 1  # of a file of targets
MAX_TARGETS_BYTES = 64 << 20
MAX_DEPTH = 100  # far deeper, a line could be read but not written back


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left to itself, JSON drops all but the last value of a key."""
    if len({key.lower() for key, _ in pairs}) < len(pairs):
        ((twice, _),) = Counter(key.lower() for key, _ in pairs).most_common(1)
        raise InputError(f"{reprlib.repr(twice)} is given twice")
    return dict(pairs)


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def read_object(line: bytes) -> dict[str, Any] | None:
    """The object on one line, or None for a blank one."""
    try:
        if not (text := line.decode("utf-8-sig").strip()):
            return None
        record = _DECODER.decode(text)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"not JSON: {error.msg} at column {error.colno}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON in UTF-8: {error}") from None
    if not isinstance(record, dict):
        raise InputError("a line must be one JSON object")
    if text.count("[") + text.count("{") > MAX_DEPTH and _depth(record) > MAX_DEPTH:
        raise InputError(f"a line may be nested {MAX_DEPTH} deep at most")
    return record


def _depth(record: dict[str, Any]) -> int:
    depth, level = 0, list[Any]([record])
    while level := [each for each in level if isinstance(each, dict | list)]:
        level = [v for each in level for v in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth


def read_target_lines(path: Path, parse: Callable[[dict[str, Any]], Target]) -> list[Target]:
    """What `parse` makes of each line's object, whose keys it gets in lower case."""
    with path.open("rb") as file:
        content = file.read(MAX_TARGETS_BYTES + 1)
    if len(content) > MAX_TARGETS_BYTES:
        raise InputError(f"{path}: a targets file may be {MAX_TARGETS_BYTES >> 20} MB at most")
    targets = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            if (record := read_object(line)) is not None:
                record = {key.lower(): value for key, value in record.items()}
                require_format("this target", record.get("format", FORMAT), FORMAT)
                targets.append(parse(record))
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not targets:
        raise InputError(f"{path} holds no targets")
    return targets

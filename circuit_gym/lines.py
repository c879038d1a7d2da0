"""JSON lines, as people save them."""

import json
from typing import Any

from circuit_gym.errors import InputError


def read_object(line: bytes) -> dict[str, Any] | None:
    """The object on one line, or None for a blank one."""
    try:
        if not (text := line.decode("utf-8-sig").strip()):
            return None
        record = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not JSON: {error.msg} at column {error.colno}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON in UTF-8: {error}") from None
    if not isinstance(record, dict):
        raise InputError("a line must be one JSON object")
    return record

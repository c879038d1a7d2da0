"""The stored samples, and seeded ways to damage a file."""

import json
import re
import shutil

from hypothesis import strategies as st

from tests.helpers import ROOT

SAMPLES = ROOT / "tests" / "samples"
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


def copy_samples(folder):
    """Their config files name other files relative to this folder, so commands must start in it."""
    return shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)


@st.composite
def broken(draw, content):
    """Bytes cut short, or with one of them changed, as a disk or a copy leaves them."""
    at = draw(st.sampled_from(range(len(content))))
    if draw(st.booleans()):
        return content[:at]
    return content[:at] + bytes([content[at] ^ draw(st.integers(1, 255))]) + content[at + 1 :]


@st.composite
def mistyped(draw, text, pieces):
    """Text in which some words have given way to `pieces`."""
    for _ in range(draw(st.integers(1, 3))):
        edges = [match.start() for match in re.finditer(r"\b|$|^", text, re.M)]
        first = draw(st.sampled_from(range(len(edges))))
        last = min(len(edges) - 1, first + draw(st.integers(0, 4)))
        text = text[: edges[first]] + draw(st.sampled_from(["", *pieces])) + text[edges[last] :]
    return text


@st.composite
def edited(draw, record):
    """JSON for `record`, with one value at any depth removed or replaced."""
    record = json.loads(json.dumps(record))
    places, containers = [], [record]
    for container in containers:
        for key in container if isinstance(container, dict) else range(len(container)):
            places.append((container, key))
            containers += [container[key]] * isinstance(container[key], dict | list)
    container, key = draw(st.sampled_from(places))
    if draw(st.booleans()):
        container[key] = draw(JSON_VALUES)
    else:
        del container[key]
    return json.dumps(record)

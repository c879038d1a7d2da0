"""A first circuit file for a bare netlist, guessed from its names and values."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from circuit_gym.spice import hierarchy
from circuit_gym.spice.guard import vet
from circuit_gym.spice.hierarchy import Scope, family
from circuit_gym.spice.netlist import Card, Word
from circuit_gym.spice.numbers import format_number, netlist_number
from circuit_gym.spice.source import Library, Source

_ROLES = {
    "vdd": r"a?v(dd|cc|pwr|pos|\+)\w*!?",
    "vss": r"a?(v(ss|ee|gnd|neg|-)|gnd)\w*!?|0",
    "out": r"v?_?o(ut(put)?)?\w?",
    "inp": r"v?_?(in?)?_?(p|plus|pos|\+)|v?noninv\w*|v?in2",
    "inn": r"v?_?(in?)?_?(n|m|minus|neg|-)|v?inv\w*|v?in1",
}


def starter(netlist: Path) -> str:
    library = Library()
    source = Source(library, {})
    source.add(file := library.open(netlist.name, netlist.parent, str(netlist)))
    for card in source.cards:
        if card.file is file:
            vet(card)
    top = hierarchy.build(source.cards)
    own = [scope for scope in top.walk() if scope.header and scope.header.file is file]
    own += [Scope(c, top, list(top.devices)) for c in top.cards if c.name == "**.subckt"][:1]
    text = "\n".join(card.text for card in [*source.cards, *source.commands] if card.file is file)
    measured = list(dict.fromkeys(re.findall(r"^(?:\.?meas\w* \w+|let) (\w+)", text, re.M)))
    amplifier = next((s for s in reversed(own) if {"inp", "inn", "out"} <= _roles(s).keys()), None)
    models = {family(card) for card in source.cards if card.name == ".model"}
    gf180 = bool(set(re.findall(r"\b[np]fet_03v3\b", text)) - models)
    lines = [
        f"netlist: {json.dumps(netlist.name, ensure_ascii=False)}",
        *["process: gf180"] * gf180,
    ]
    if "sky130_fd_pr" in text and not models:
        lines.append("models: [$PDK_ROOT/sky130A/libs.tech/ngspice/sky130.lib.spice tt]")
    if amplifier and not measured:
        lines += _amplifier(amplifier, top, 3.3 if gf180 else 1.8)
        specs = [
            "  gain_db: {min: 60}",
            "  unity_gain_hz: {min: 10meg}",
            "  phase_margin_deg: {min: 60}",
            "  power_w: {max: 1m}",
        ]
        scopes = [amplifier]
    else:
        specs = [f"  # {name}: {{min: 0, max: 1}}" for name in measured] or [
            "  # name a .meas or a let of the netlist"
        ]
        scopes = [top, *own]
    parameters = list(_parameters(top, scopes, text, gf180)) or _devices(scopes, file, gf180)
    return "\n".join(
        [
            *lines,
            "parameters:  # keep those that may change",
            *parameters,
            "specs:  # your own go here",
            *specs,
            "",
        ]
    )


def _roles(subckt: Scope) -> dict[str, str]:
    pairs = (
        (role, pin)
        for role, form in _ROLES.items()
        for pin in reversed(subckt.pins)
        if re.fullmatch(form, pin)
    )
    return dict(pairs)


def _amplifier(subckt: Scope, top: Scope, supply: float) -> Iterator[str]:
    roles = _roles(subckt)
    for card in top.devices:
        if card.name[0] == "v" and re.fullmatch(_ROLES["vdd"], card.words[1].text):
            supply = _positive(card.fields.get("dc")) or supply
    yield from ["amplifier:", f"  subckt: {json.dumps(subckt.name)}"]
    yield f"  pins: {{{', '.join(f'{role}: {_plain(pin)}' for role, pin in roles.items())}}}"
    yield from [
        f"  supply: {supply:g}  # a guess, as are the next lines",
        f"  common_mode: {supply / 2:g}",
        "  load: 1p",
    ]
    if others := [pin for pin in subckt.pins if pin not in roles.values()]:
        yield "  bias:  # source feeds a pin, sink draws from it, and voltage holds it"
        for pin in others:
            diodes = [c for c in subckt.devices if [w.text for w in c.words[1:3]] == [pin, pin]]
            kind = "sink" if diodes and diodes[0].words[3].text == roles.get("vdd") else "source"
            bias = f"{kind}: 10u" if diodes or pin[0] == "i" else f"voltage: {supply / 2:g}"
            yield f"    {_plain(pin)}: {{{bias}}}"


def _parameters(top: Scope, scopes: list[Scope], text: str, gf180: bool) -> Iterator[str]:
    """The .params that set a device's size or a passive's value."""
    used = " ".join(
        w.text
        for s in scopes
        for c in s.devices
        if c.name[0] not in "vi"
        for w in c.fields.values()
    )
    for name, word in top.parameters.items():
        if re.search(rf"\b{name}\b", used) and (value := _positive(word)):
            whole = re.search(rf" (m|nf) ?= ?[{{']?{name}\b", text)
            is_length = re.search(rf" l ?= ?[{{']?{name}\b", text)
            binned = gf180 and value < 1e-3 and name[0] in "wl"
            yield f"  {name}: {{{_range(value, bool(whole), bool(is_length), binned)}}}"


def _devices(scopes: list[Scope], file: object, gf180: bool) -> list[str]:
    """Widths, resistors and capacitors. Transistors that are alike stay alike."""
    groups: dict[tuple, list[tuple[Card, str, str, float]]] = defaultdict(list)
    for scope in scopes:
        for card in scope.devices:
            field = {"r": "resistance", "c": "capacitance"}.get(card.name[0], "w")
            if card.file is file and (value := _positive(card.fields.get(field))):
                length = card.fields.get("l")
                alike = (
                    (card.head[-1].text, card.head[3].text, value, length and length.text)
                    if field == "w" and len(card.head) > 4
                    else (card,)
                )
                where = (
                    f"{scope.name or 'top'}."
                    if len(scopes) > 1
                    and sum(c.name == card.name for s in scopes for c in s.devices) > 1
                    else ""
                )
                groups[(scope.name, *alike)].append((card, where, field, value))
    lines = {}
    for members in groups.values():
        card, where, field, value = members[0]
        sets = ", ".join(_plain(f"{where}{member.name}.{field}") for member, *_ in members)
        name = re.sub(r"\W", "_", f"{where}{card.name}" + "_w" * (field == "w"))
        lines[name] = (
            f"  {name}: {{sets: [{sets}], {_range(value, False, False, gf180 and field == 'w')}}}"
        )
    return list(lines.values())


def _range(value: float, whole: bool, is_length: bool, binned: bool) -> str:
    if whole:
        return f"range: [{max(1, round(value / 4))}, {round(value * 4)}], step: 1"
    low, high = value if is_length else value / 4, value * 4
    if binned:
        low, high = max(low, 0.28e-6), min(high, 50e-6 if is_length else 100e-6)
    return "range: [{}, {}]".format(*(format_number(float(f"{end:.3g}")) for end in (low, high)))


def _positive(word: Word | None) -> float | None:
    value = word and netlist_number(word.text.strip("{}' "))
    return value if value and value > 0 else None


def _plain(name: str) -> str:
    return name if re.fullmatch(r"[\w.]+", name) else json.dumps(name)

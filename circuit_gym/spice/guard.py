"""A netlist is data: what may reach NGSpice, what is skipped, and what is refused.

NGSpice can run programs, load libraries and write files, so all three lists name what is known
to be harmless, and anything else is refused by its line.
"""

import re
from collections.abc import Iterable

from circuit_gym.spice.netlist import Card


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ANALYSES = _words("op ac dc tran noise tf pz sens disto")

_DEVICES = "bcdefghijklmoqrstuvwxyz"
_CARDS = _words(
    ".subckt .ends .param .csparam .func .model .global .temp .ic .nodeset .meas .measure "
    ".if .elseif .else .endif"
) | {f".{name}" for name in ANALYSES}
_SKIPPED_CARDS = _words(
    ".title .save .probe .print .plot .width .four .backanno .protect .unprotect .prot .unprot"
)
_MODELS = _words(
    "nmos pmos npn pnp d r res c l sw csw njf pjf nmf pmf vdmos vdmosn vdmosp ltra txl urc cpl"
)
_OPTIONS = _words(
    "abstol chgtol cshunt defad defas defl defw gmin gminsteps itl1 itl2 itl3 itl4 itl5 itl6 "
    "maxord method noopiter pivrel pivtol reltol rshunt rseries scale srcsteps temp tnom trtol "
    "vntol wnflag xmu savecurrents keepopinfo badmos3 ramptime gshunt"
)
_FOREIGN = {
    ".step": "LTspice's and PSpice's .step",
    ".wave": "LTspice's .wave",
    ".machine": "LTspice's state machine",
    ".alter": "HSPICE's .alter",
    ".data": "HSPICE's .data",
    ".hdl": "Verilog-A",
    "simulator": "Spectre's dialect",
    "subckt": "Spectre's dialect",
}
_LTSPICE_FIELDS = re.compile(r" (rser|rpar|cpar|lser|vfwd|laplace) ?=")

_COMMANDS = ANALYSES | _words(
    "run meas let unlet alter altermod alterparam reset setplot setscale destroy save linearize "
    "fft spec psd fourier compose define option options set unset print "
    "if else end while dowhile repeat foreach break continue"
)
_SKIPPED_COMMANDS = _words(
    "plot write wrdata quit exit echo gnuplot hardcopy asciiplot display show showmod listing "
    "rusage settype wrs2p remzerovec version status"
)
_CONDITIONS = _words("if while dowhile")
SETTINGS = _words(
    "units curplot sqrnoise specwindow specwindoworder nfreqs fourgridsize temp plots"
)


def vet(card: Card) -> str | None:
    """The line that NGSpice may see for a card, or None if the card is skipped."""
    name, text = card.name, card.text
    if name in _SKIPPED_CARDS or name[0] == "*":
        return None
    if "`" in text:
        raise card.error("a backquote would run a shell command")
    if name.startswith(".opt"):
        return _options(".option", card)
    if name in _FOREIGN:
        raise card.error(f"{_FOREIGN[name]} is not something that NGSpice can read")
    if name[0] == ".":
        if name.split("(")[0] not in _CARDS:
            raise card.error(f"{name} is not a statement that a netlist may use here")
        kind = re.match(r"\.model \S+ (\w*)", text)
        if kind and kind[1] not in _MODELS:
            raise card.error(f"model type {kind[1]} is not a built-in NGSpice device")
    elif name[0] == "a":
        raise card.error(
            f"{name} is an LTspice function or an XSPICE code model: neither is supported"
        )
    elif name[0] not in _DEVICES:
        raise card.error(f"{name} is not a built-in NGSpice device")
    if name[0] in "rclvibeg" and (field := _LTSPICE_FIELDS.search(text)):
        raise card.error(f"{field[1]}= is LTspice's, and NGSpice cannot read it")
    return text


def vet_commands(cards: Iterable[Card], notes: list[str]) -> list[str]:
    """The commands that NGSpice may run. A script's variables get a prefix, which keeps them
    apart from the settings with which NGSpice opens files."""
    commands, blocks = list[str](), list[Card]()
    for card in cards:
        text = card.text
        name = text.split()[0].split("(")[0]
        if "`" in text:
            raise card.error("a backquote would run a shell command")
        if name in _SKIPPED_COMMANDS or (name == "print" and ">" in text):
            if name != "echo":
                notes.append(f"{card.place}: skipped {name}")
            continue
        if name not in _COMMANDS:
            raise card.error(
                f"the command {name} is not allowed: a netlist may only simulate and measure"
            )
        banned = r"[\\;]|\$<" if name in _CONDITIONS else r"[\\;<>]"
        if found := re.search(banned, text):
            raise card.error(
                f"{found[0]} is not allowed in {name}, where it could reach a file. "
                "To compare, write gt or lt"
            )
        if re.match(r"run .|altermod .*\bfile\b", text):
            raise card.error(f"{name} may not name a file")
        if name in ("if", "while", "dowhile", "repeat", "foreach"):
            blocks.append(card)
        elif name == "end" and not (blocks and blocks.pop()):
            raise card.error("this end closes no block")
        if name.startswith("option"):
            commands += filter(None, [_options("option", card)])
        else:
            commands.append(_prefix_variables(card, name))
    if blocks:
        raise blocks[-1].error("this block has no end")
    return commands


def _prefix_variables(card: Card, name: str) -> str:
    def rename(match: re.Match[str]) -> str:
        return match[0] if match[2] in SETTINGS else f"{match[1]}user_{match[2]}"

    text = re.sub(r"(\$[?#{]?)([a-z_]\w*)", rename, card.text)
    if name in ("set", "unset", "foreach"):
        value = r"""\([^()]*\)|"[^"]*"|[^\s="()]+"""
        form = (
            r"foreach [a-z_]\w*( .*)?"
            if name == "foreach"
            else rf"\w+( [a-z_]\w*( ?= ?({value}))?)*"
        )
        if not re.fullmatch(form, text):
            raise card.error(f"{name} must be followed by plain names and values")
        if name == "foreach":
            return re.sub(r"^(foreach )(\w+)", rename, text)
        pairs = re.findall(rf" ([a-z_]\w*)(?: ?= ?({value}))?", text)
        named = [(key if key in SETTINGS else f"user_{key}", given) for key, given in pairs]
        return " ".join([name, *(f"{key} = {given}" if given else key for key, given in named)])
    return text


def _options(keyword: str, card: Card) -> str | None:
    """The options that bear on the result. The rest are about output, or another simulator's."""
    pairs = re.findall(
        r" (\w+)(?: ?= ?(\{[^{}]*\}|'[^']*'|[\w.+$&-]+))?", card.text.replace(",", " ")
    )
    kept = [f"{key}={value}" if value else key for key, value in pairs if key in _OPTIONS]
    line = " ".join([keyword, *kept]) if kept else None
    return line and re.sub(r"\$(?=[a-z_])", "$user_", line)

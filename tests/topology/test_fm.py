import itertools
import random

import numpy as np
import pytest

from circuit_gym.errors import InputError
from circuit_gym.topology.converter import Bench, Converter, decode, encode, structural_fault
from circuit_gym.topology.converter.circuit import KINDS
from circuit_gym.topology.converter.fm import FMGame, FMPosition
from circuit_gym.topology.converter.grammar import VOCABULARY
from circuit_gym.topology.converter.target import Target
from tests.topology.converters import BUCK, circuit, random_converters


def spelled(duty, rows):
    cells = {".": "<no edge>", "1": "<edge 1>", "2": "<edge 2>", "B": "<both edges>"}
    tokens = [f"<duty {duty}>"]
    for vertex, row in (line.split() for line in rows.split(",")):
        tokens += [vertex, *map(cells.get, row)]
    return [*tokens, "<sep>"]


def test_sequences_worked_on_paper():
    assert encode(BUCK) == spelled(
        0.3, "VIN ...1.., VOUT .....1, GND ....1., Sa 1...22, Sb ..12.2, L .1.22."
    )
    # The L's two nets tie on their lowest neighbour, the Sa, and the Sb then picks its pin 1.
    assert encode(circuit("L a b, C b VOUT, Sa a b, Sb GND a, C VIN GND")) == spelled(
        0.5,
        "VIN ......1., VOUT .....1.., GND ....1.1., Sa ....12.B, Sb ..12..12,"
        "C .1.2...2, C 1.2.2..., L ...B12..",
    )


def test_encoding_round_trips():
    for converter in random_converters([*range(2, 17)] * 10):
        tokens = encode(converter)
        assert len(tokens) == 2 + (len(converter) + 3) * (len(converter) + 4)
        assert decode(tokens).canonical() == converter.canonical()
        assert encode(decode(tokens)) == tokens


def test_bad_sequences_are_refused():
    tokens = encode(BUCK)
    with pytest.raises(InputError, match="token 3 is '<edge 1>'"):
        decode([*tokens[:2], "<edge 1>", *tokens[3:]])
    with pytest.raises(InputError, match="stops early"):
        decode(tokens[:-1])
    with pytest.raises(InputError, match="not the end"):
        decode([*tokens, "<sep>"])
    with pytest.raises(InputError, match="miswired"):
        encode(circuit("Sa VIN VOUT, L VIN VOUT"))


def ends(position):
    if not position.legal:
        yield position
    for token in position.legal:
        yield from ends(position.play(token))


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize(
    "parts", ["Sa Sa", "Sa Sb L", "C C C", "Sa Sb C L", "Sa Sa L L", "C C C C"]
)
def test_the_grammar_reaches_exactly_the_circuits_that_are_not_miswired(parts, ordered):
    kinds = parts.split()
    nets = ["VIN", "VOUT", "GND", *"ab"[: len(kinds) - 2]]
    wirings = itertools.product(itertools.combinations(nets, 2), repeat=len(kinds))
    every = (Converter([(k, *n) for k, n in zip(kinds, w, strict=True)], 0.1) for w in wirings)
    expected = {c.canonical() for c in every if structural_fault(c) != "miswired"}
    start = FMPosition.start(np.array([KINDS.index(kind) for kind in kinds]), ordered)
    assert {end.design() for end in ends(start.play(0))} == expected


@pytest.mark.parametrize("ordered", [False, True])
def test_any_legal_path_ends_in_a_wired_circuit_that_it_spells(ordered):
    rng = random.Random(0)
    for size in [*range(2, 17)] * 20:
        position = FMPosition.start(np.sort(rng.choices(range(4), k=size)), ordered)
        tokens, thrift = [], rng.random()  # paths that put off every edge are the hard ones
        while position.legal:
            assert len(position.legal) > 1
            token = position.legal[0] if rng.random() < thrift else rng.choice(position.legal)
            position = position.play(token)
            tokens += token, *position.forced
        assert structural_fault(position.design()) != "miswired"
        names = [VOCABULARY[token] for token in tokens]
        assert encode(decode(names)) == names
        assert decode(names).canonical() == position.design()


def test_the_planners_game_can_spell_any_circuit():
    for converter in random_converters([*range(2, 17)] * 20, seed=1):
        game = FMGame(Target(converter.components, 1, 1), Bench())
        position = game.start()
        for token in game.spell(converter):
            position = position.play(token)
        assert not position.legal
        assert position.design() == converter.canonical()

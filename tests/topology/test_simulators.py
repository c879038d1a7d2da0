from contextlib import closing

import pytest

from circuit_gym.topology.converter import Bench, ExactSimulator, NgspiceSimulator
from tests.topology.converters import BUCK, circuit, random_converters, reference

BOOST = "L VIN n1, Sb n1 GND, Sa n1 VOUT"
BUCK_BOOST = "Sb VIN n1, L n1 GND, Sa n1 VOUT"
DOUBLER = "Sa VIN a, Sa b GND, C a b, Sb VIN b, Sb a VOUT"


@pytest.mark.parametrize("duty", [0.3, 0.5, 0.7])
@pytest.mark.parametrize("name", ["buck", "boost", "buck-boost", "doubler"])
def test_closed_forms(name, duty):
    """Averaged models: an ideal ratio behind an output resistance, from 1 Ω switches and 0.1 Ω."""
    d, e = duty, 1 - duty
    text, ideal, ohms = {
        "buck": ("Sa VIN n1, Sb n1 GND, L n1 VOUT", e, 1 + 0.1 * e),
        "boost": (BOOST, 1 / e, 1.1 / e**2),
        "buck-boost": (BUCK_BOOST, -d / e, (1 + 0.1 * d) / e**2),
        "doubler": (DOUBLER, 2, 2.1 / e + 2.1 / d),
    }[name]
    # Slow switching with large parts and good switches leaves no overlap, ripple or leak.
    bench = Bench(
        frequency_hz=1e3, inductance_h=0.5, capacitance_f=0.004, load_f=0.004, open_ohm=1e9
    )
    result = ExactSimulator(bench).simulate(circuit(text, duty))
    assert result.ratio == pytest.approx(ideal * 50 / (50 + ohms), rel=2e-3)
    assert result.efficiency == pytest.approx(50 / (50 + ohms), rel=2e-3)


def test_the_overlap_costs_the_buck_its_closed_form():
    conduction = 100 * 0.7 * 70 / 51.07
    shoot_through = 100**2 / 2.1 * 1e-3  # 1 ns of each microsecond, through both switches
    expected = (50 * (70 / 51.07) ** 2) / (conduction + shoot_through)
    assert ExactSimulator().simulate(BUCK).efficiency == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    "converter",
    [
        circuit(BOOST, 0.7),
        circuit(BUCK_BOOST, 0.5),
        circuit(DOUBLER, 0.3),
        # A capacitor loop, an inductor cut-set, and an inductor that is cut off every period.
        circuit("Sa VIN a, Sb a GND, L a b, L b VOUT, C VIN VOUT, C VIN GND, L VIN c, Sb c a", 0.1),
    ],
    ids=str,
)
def test_the_solver_matches_ngspice(converter, tmp_path):
    result = ExactSimulator().simulate(converter)
    assert result[:2] == pytest.approx(reference(tmp_path, converter), abs=2e-4)


def test_both_simulators_follow_another_bench(tmp_path):
    converter = circuit("L VIN a, Sb a GND, C a b, Sa b GND, L b VOUT", 0.3)
    expected = reference(tmp_path, converter, 12, 5, 2e4, 47e-6, 4.7e-6, 0.05)
    bench = Bench(12, 0.1, 5, 10e-6, 2e4, 47e-6, 4.7e-6, 0.05)  # slow enough for much ripple
    with closing(NgspiceSimulator(bench)) as ngspice:
        for simulator in (ExactSimulator(bench), ngspice):
            assert simulator.simulate(converter)[:2] == pytest.approx(expected, abs=1e-3)


def test_both_simulators_give_every_reason():
    cases = {
        "miswired": circuit("Sa VIN VOUT"),
        "inductor_loop": circuit("L VIN VOUT, L VIN VOUT, Sa VOUT GND"),
        "no_dc_path": circuit("Sa VIN VOUT, C VOUT n1, C n1 GND"),
        "no_power": circuit("C VIN VOUT, Sa VOUT GND"),
        # The output starts at 100 V, and a long chain of lossless parts rings on.
        "not_settled": circuit(
            "L VIN a, L a b, L b VOUT, Sb VOUT c, L c d, C d GND, L d e, Sa e GND"
        ),
    }
    with closing(NgspiceSimulator()) as ngspice:
        for simulator in (ExactSimulator(), ngspice):
            results = simulator.simulate_batch(list(cases.values()))
            assert results == [(None, None, reason) for reason in cases]


def test_a_collapsing_time_step_gets_a_second_attempt():
    """The inductor carries the load, so the ratio is that of 50 Ω behind 0.1 Ω."""
    converter = circuit(
        "Sa b VOUT, L a d, Sa a d, L VIN VOUT, Sa c VIN, C c a, Sa a VIN, C b d, Sa b VOUT, "
        "C GND c",
        0.1,
    )
    with closing(NgspiceSimulator()) as ngspice:
        assert ngspice.simulate(converter).ratio == pytest.approx(50 / 50.1, abs=1e-5)


def test_a_transient_past_its_time_limit_is_no_result():
    with closing(NgspiceSimulator(time_limit_s=0.1)) as ngspice:
        assert ngspice.simulate(BUCK) == (None, None, "timeout")


def test_a_result_does_not_depend_on_its_batch():
    converters, exact = random_converters([*range(2, 17)] * 600), ExactSimulator()
    assert exact.simulate_batch(converters)[::7] == [exact.simulate(c) for c in converters[::7]]
    assert exact.simulate_batch([]) == []

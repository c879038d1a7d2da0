"""Circuits and references that several tests share."""

import numpy as np

from circuit_gym.topology.converter import Converter
from circuit_gym.topology.converter.sampling import random_rows
from tests.helpers import ngspice


def circuit(text, duty=0.5):
    return Converter([part.split() for part in text.split(",")], duty)


BUCK = circuit("Sa VIN n1, Sb n1 GND, L n1 VOUT", 0.3)


def random_converters(sizes, seed=0):
    rows = random_rows(np.array(sizes), np.random.default_rng(seed))
    return [Converter.unpack(row) for row in rows]


def reference(folder, converter, volts=100, ohms=50, hertz=1e6, henry=1e-4, farad=1e-5, closed=1):
    """The ratio and efficiency from plain NGSpice, on a deck that the product did not write."""
    t = 1 / hertz
    tails = {"Sa": "ga gb sw", "Sb": "gb ga sw", "C": farad, "L": henry}
    parts = [f"{k}{i} {a} {b} {tails[k]}" for i, (k, a, b) in enumerate(converter.parts)]
    window = f"from={3950 * t} to={4000 * t}"
    (folder / "reference.cir").write_text(
        f"""reference
.option reltol=1e-5
.model sw sw ron=100k roff={closed} vt=50
Vga ga 0 pulse(0 100 0 1n 1n {converter.duty * t} {t})
Vgb gb 0 pulse(100 0 0 1n 1n {converter.duty * t} {t})
Vk k 0 pulse(0 0 0.1n 0.1n 0.1n {converter.duty * t + 0.9e-9} {t})
Vs s 0 {volts}
Rs s VIN 0.1
Ro VOUT 0 {ohms}
Co VOUT 0 10u
{chr(10).join(parts)}
.control
set num_threads=1
tran {t / 100} {4000 * t} {3949 * t}
let p = v(vout) * v(vout) / {ohms}
meas tran vsum integ v(vout) {window}
meas tran isum integ i(vs) {window}
meas tran psum integ p {window}
let ratio = vsum / {50 * t * volts}
let efficiency = psum / ({0.01 * 50 * t} - {volts} * isum)
print ratio efficiency
quit
.endc
.end
"""
    )
    printed = ngspice(folder / "reference.cir")
    return printed["ratio"], printed["efficiency"]

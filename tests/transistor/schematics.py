"""Small circuits, and judges of them that share no code with the game."""

from collections import Counter

import networkx

from circuit_gym.topology.transistor.schematic import Schematic

PAIR = "nmos a VIN1 t VSS; nmos b VIN2 t VSS; nmos t VB1 VSS VSS"
LOAD = "pmos a a VDD VDD; pmos b a VDD VDD"
OTA = f"{PAIR}; {LOAD}".replace(" b ", " VOUT1 ")
TWO_STAGE = f"{PAIR}; {LOAD}; pmos VOUT1 b VDD VDD; nmos VOUT1 VB1 VSS VSS"
MILLER = f"{TWO_STAGE}; capacitor b z; resistor z VOUT1"

# As AnalogGenie writes them: names repeat, a bipolar has a substrate, and a letter may mislead.
GENIE = """MM0 (VOUT1 VIN1 net1 VSS) nmos4
MM0 (net1 net1 VSS VSS) nmos4
Q0 (VDD VB1 VOUT1 0) npn
L0 (VB1 VTRACK1) resistor"""
GENIE_PORTS = "VDD VSS VIN1 VOUT1 VB1 VTRACK1"


def circuit(text):
    return Schematic.from_text(text)


def is_port(net):
    return net.isupper()


def graph(schematic):
    """Pins are told apart, except a passive part's two, and ports by their whole names."""
    found = networkx.Graph()
    for index, (kind, nets) in enumerate(schematic.devices):
        found.add_node(index, label=kind)
        for pin, net in enumerate(nets):
            either_way = kind in ("resistor", "capacitor", "inductor")
            found.add_node((index, pin), label=0 if either_way else pin)
            found.add_node(net, label=net if is_port(net) else "")
            found.add_edges_from([(index, (index, pin)), ((index, pin), net)])
    return found


def same(one, other):
    return networkx.vf2pp_is_isomorphic(graph(one), graph(other), node_label="label")


def legal(devices):
    pins = Counter(net for _, *nets in devices for net in nets)
    wires = networkx.Graph([nets for kind, *nets in devices if kind in ("inductor", "short")])
    wires.add_nodes_from(["VDD", "VSS"])
    connected = all(count > 1 or is_port(net) for net, count in pins.items())
    return bool(devices) and connected and not networkx.has_path(wires, "VDD", "VSS")


def write_genie(folder, number, netlist, ports=GENIE_PORTS):
    (folder / str(number)).mkdir(parents=True)
    (folder / str(number) / f"Port{number}.txt").write_text(ports)
    (path := folder / str(number) / f"{number}.cir").write_bytes(netlist.encode())
    return path

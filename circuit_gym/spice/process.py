"""The built-in process: its model library, and the size bins in it."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CIRCUITS = Path(__file__).parent.parent / "circuits"

Span = tuple[float, float]


@dataclass(frozen=True)
class Bin:
    """A model that holds for a range of finger widths and lengths."""

    model: str
    number: int
    body: str  # the card after its name
    widths: Span
    lengths: Span

    def holds(self, widths: Span, lengths: Span) -> bool:
        """Whether all these sizes are inside, and clear of the edges that bins share."""
        return all(
            low + 2e-9 < least and most < high - 2e-9
            for (low, high), (least, most) in [(self.widths, widths), (self.lengths, lengths)]
        )


@cache
def library_text(process: str) -> str:
    return (CIRCUITS / f"{process}.lib").read_text(encoding="utf-8")


@cache
def bins(process: str, corner: str = "typical") -> tuple[Bin, ...]:
    section = library_text(process).split(f".lib {corner}\n")[1].split(".endl")[0]
    found = []
    for model, number, body in re.findall(r"\.model (\w+)\.(\d+) (.*\n(?:\+.*\n)+)", section):
        size = {key: float(value) for key, value in re.findall(r"\b([lw]m..)=(\S+)", body)}
        widths, lengths = (size["wmin"], size["wmax"]), (size["lmin"], size["lmax"])
        found.append(Bin(model, int(number), body, widths, lengths))
    return tuple(found)

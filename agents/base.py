"""What the harness asks of an agent."""

from typing import Protocol

from pydantic import BaseModel, ConfigDict

from circuit_gym.ledger import Ledger


class Agent(Protocol):
    def run(self, ledger: Ledger, seed: int) -> None:
        """Work until the ledger raises Finished.

        The designs asked for must follow from the seed and the outcomes alone: resuming a run
        replays it. An agent that learns something may also have `files() -> dict[str, bytes]`.
        One with `prepare(problem)` has that called first, before the clock starts and any file is
        written, and one with `table()` has its rows printed at the end.
        """


class Settings(BaseModel):
    """A base for agents and bonuses: typed fields, checked when they are set."""

    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True, allow_inf_nan=False)

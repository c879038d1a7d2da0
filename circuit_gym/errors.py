"""The errors that users are meant to read."""


class InputError(ValueError):
    """Something the user gave or must install is wrong. Commands print it with no traceback."""


class SimulationError(Exception):
    """One simulation gave no result. `name` is a short fixed word, such as "timeout"."""

    def __init__(self, name: str, detail: str = "") -> None:
        super().__init__(name, detail)
        self.name = name
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.name}: {self.detail}" if self.detail else self.name

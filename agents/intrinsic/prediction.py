"""The error in predicting the next state from the current one."""

from torch import Tensor, nn

from agents.intrinsic.bonus import Bonus, Transitions, mlp


class Prediction(Bonus):
    """‖s' − f(s)‖."""

    def build(self, state_size: int, action_size: int) -> dict[str, nn.Module]:
        return {"predictor": mlp(state_size, state_size)}

    def score(self, batch: Transitions) -> Tensor:
        return (batch.next_state - self.nets["predictor"](batch.state)).norm(dim=1)

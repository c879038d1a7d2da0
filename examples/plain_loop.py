"""A bonus of your own, in a loop of your own.

To train PPO with it instead:

    PYTHONPATH=examples python -m experiments.train agent=ppo_rnd \
        agent.bonus._target_=plain_loop.Distance
"""

import gymnasium
import torch

from agents.intrinsic import Bonus, IntrinsicReward, Transitions, mlp


class Distance(Bonus):
    """An autoencoder's error: how far a state is from the kind seen so far."""

    def build(self, state_size: int, action_size: int) -> dict[str, torch.nn.Module]:
        return {"coder": torch.nn.Sequential(mlp(state_size, 4), mlp(4, state_size))}

    def score(self, batch: Transitions) -> torch.Tensor:
        return (self.nets["coder"](batch.next_state) - batch.next_state).norm(dim=1)


if __name__ == "__main__":
    with IntrinsicReward(gymnasium.make("circuit_gym:CircuitGym/TwoStage-v0"), Distance()) as env:
        env.reset(seed=0)
        env.action_space.seed(0)
        infos = []
        for _ in range(300):
            _, _, terminated, truncated, info = env.step(env.action_space.sample())
            infos.append(info)
            if terminated or truncated:
                env.reset()
    print(f"best FOM {max(info['fom'] for info in infos):.2f}")
    print(f"mean bonus {sum(info['intrinsic_reward'] for info in infos) / len(infos):.3f}")

"""RL in one file, with only Gymnasium and torch: a policy gradient on a vector of op-amps.

Usage: python examples/policy_gradient.py [ROUNDS]
"""

import sys

import gymnasium
import torch
from torch import nn

torch.manual_seed(0)
envs = gymnasium.make_vec("circuit_gym:CircuitGym/TwoStage-v0", 32, autoreset_mode="SameStep")
(inputs,), (outputs,) = envs.single_observation_space.shape, envs.single_action_space.shape
policy = nn.Sequential(nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, outputs))
optimiser = torch.optim.Adam(policy.parameters(), 3e-3)

observations, info = envs.reset(seed=0)
for done in range(int(sys.argv[1]) if sys.argv[1:] else 10):
    foms = []
    for _ in range(30):
        choice = torch.distributions.Normal(policy(torch.as_tensor(observations)), 0.5)
        actions, before = choice.sample(), info["fom"]
        observations, rewards, _, _, info = envs.step(actions.clamp(-1, 1).numpy())
        foms.append(info["fom"].mean())

        # A step is as good as its reward is above the FOM that it started from.
        gains = torch.as_tensor(rewards - before).clamp(-2, 1)
        loss = -(choice.log_prob(actions).sum(1) * (gains - gains.mean())).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    print(f"{30 * (done + 1)} steps: mean FOM {sum(foms) / len(foms):.2f}")
envs.close()

"""Stable-baselines3's SAC on an op-amp, with the CVAE bonus as a wrapper.

Usage: python examples/sac_with_bonus.py [STEPS]
"""

import sys

import gymnasium
from stable_baselines3 import SAC
from stable_baselines3.common.monitor import Monitor

from agents.intrinsic import CVAE, IntrinsicReward

# The monitor goes inside the bonus, so that episode statistics stay extrinsic.
monitor = Monitor(gymnasium.make("circuit_gym:CircuitGym/TwoStage-v0"))
env = IntrinsicReward(monitor, CVAE(weight=0.1))
model = SAC("MlpPolicy", env, gamma=0.8, seed=0)
env.next_action = lambda observation: model.predict(observation)[0]
model.learn(int(sys.argv[1]) if sys.argv[1:] else 3000)
returns = monitor.get_episode_rewards()
print(f"{len(returns)} episodes, best return {max(returns):.1f}")
env.close()

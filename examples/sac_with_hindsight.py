"""Stable-baselines3's SAC with hindsight replay, on an op-amp whose specs change each episode.

Usage: python examples/sac_with_hindsight.py [STEPS]
"""

import sys

import gymnasium
from stable_baselines3 import SAC, HerReplayBuffer

steps = int(sys.argv[1]) if sys.argv[1:] else 3000
with gymnasium.make("circuit_gym:CircuitGym/GoalSizing-v0", circuit="two_stage") as env:
    # The buffer relabels steps with specs that their episode went on to meet.
    model = SAC(
        "MultiInputPolicy",
        env,
        replay_buffer_class=HerReplayBuffer,
        buffer_size=steps,
        gamma=0.8,
        seed=0,
    )
    model.learn(steps)
    met = model.ep_success_buffer
    print(f"met the specs in {sum(met)} of the last {len(met)} episodes")
    replayed = model.replay_buffer.sample(1000).rewards
    print(f"share of replayed steps that succeed: {(replayed > 0).float().mean():.2f}")

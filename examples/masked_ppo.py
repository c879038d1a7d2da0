"""sb3-contrib's masked PPO, wiring a buck converter in legal tokens only.

Usage: python examples/masked_ppo.py [STEPS]
"""

import sys

import gymnasium
from sb3_contrib import MaskablePPO

# Without a target, each episode draws one from the shipped pool.
target = {"components": ["Sa", "Sb", "L"], "ratio": 0.684, "efficiency": 0.93}
with gymnasium.make("circuit_gym:CircuitGym/Converter-v0", render_mode="ansi", **target) as env:
    model = MaskablePPO("MultiInputPolicy", env, n_steps=256, gamma=1.0, ent_coef=0.02, seed=0)
    model.learn(int(sys.argv[1]) if sys.argv[1:] else 20_000)

    observation, _ = env.reset()
    terminated = False
    while not terminated:
        masks = env.unwrapped.action_masks()
        token, _ = model.predict(observation, action_masks=masks, deterministic=True)
        observation, reward, terminated, _, _ = env.step(token)
    print(f"{env.render()}reward {reward:.3f}")

"""Exploration bonuses, and two ways to use one: a Gymnasium wrapper and an SB3 callback."""

from agents.intrinsic.bonus import Bonus, Transitions, mlp
from agents.intrinsic.callback import IntrinsicCallback
from agents.intrinsic.cvae import CVAE
from agents.intrinsic.icm import ICM
from agents.intrinsic.noveld import NovelD
from agents.intrinsic.prediction import Prediction
from agents.intrinsic.rnd import RND
from agents.intrinsic.wrapper import IntrinsicReward

__all__ = [
    "CVAE",
    "ICM",
    "RND",
    "Bonus",
    "IntrinsicCallback",
    "IntrinsicReward",
    "NovelD",
    "Prediction",
    "Transitions",
    "mlp",
]

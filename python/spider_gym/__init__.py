"""A fast Spider Solitaire environment for Gymnasium, with honest bots to compare against.

>>> import gymnasium
>>> env = gymnasium.make("spider_gym:Spider-v0", suits=2)
>>> observation, info = env.reset(options={"deal": "pysol:617"})
>>> observation, reward, terminated, truncated, info = env.step(DEAL)
>>> env.unwrapped.record()["moves"]
['deal']
"""

import gymnasium

from . import _native
from ._bot import Bot
from ._env import SpiderEnv
from ._evaluation import Report, evaluate
from ._settings import Settings, Terms
from ._spaces import DEAL, RESIGN, to_features
from ._transitions import Transitions, replay
from ._vector import SpiderVectorEnv
from ._wrappers import MaskInObservation

__version__ = _native.VERSION
__all__ = [
    "DEAL",
    "RESIGN",
    "Bot",
    "MaskInObservation",
    "Report",
    "Settings",
    "SpiderEnv",
    "SpiderVectorEnv",
    "Terms",
    "Transitions",
    "evaluate",
    "replay",
    "to_features",
]

# It has no `max_episode_steps`, since `move_limit` truncates episodes and shows in observations.
gymnasium.register(
    "Spider-v0", entry_point="spider_gym:SpiderEnv", vector_entry_point="spider_gym:SpiderVectorEnv"
)

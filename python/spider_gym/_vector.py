"""Many games, stepped together in native code."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _native, _rendering, _spaces
from ._resets import draw_seed, native_seed, read_options
from ._settings import ObservationKind, Settings

if TYPE_CHECKING:
    from typing_extensions import Unpack

Step = tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]


class SpiderVectorEnv(VectorEnv[NDArray[Any], Any, NDArray[Any]]):
    """Many `SpiderEnv`s. `gymnasium.make_vec("spider_gym:Spider-v0", num_envs)` makes one.

    A step releases the GIL, and returns arrays that are never written again. An environment's
    games depend on the seed, its index and its actions, and not on `num_envs` or `threads`.
    """

    metadata = _rendering.METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        observation: ObservationKind = "features",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        strict_actions: bool = False,
        **settings: Unpack[Settings],
    ) -> None:
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        autoreset = self.autoreset_mode.name.lower()
        self._games = _native.Batch(settings, observation, num_envs, autoreset, max_episode_steps)
        self._games.set_threads(threads)
        self._threads = threads
        self._strict_actions = strict_actions
        self._is_seeded = False
        self.num_envs = num_envs
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = _rendering.checked(render_mode)
        self.single_observation_space = _spaces.observation_space(observation)
        self.single_action_space = _spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Starts new games, in every environment or in those of `options["reset_mask"]`.

        One seed is hashed with each index, so neighbouring seeds share no deals. Given a list,
        each environment plays as a `SpiderEnv` with its seed does. The option `deal` is one id or
        position for all, or a list. `suits` holds for later games too.
        """
        deal, suits, reset_mask = read_options(options, "deal", "suits", "reset_mask")
        slots, deals = self._slots(reset_mask), self._one_each(deal, "deals")
        shared, seeds = None, self._one_each(None, "seeds")
        if isinstance(seed, int | np.integer):
            super().reset(seed=operator.index(seed))
            shared = native_seed(seed)
        elif seed is not None:
            seeds = [None if s is None else native_seed(s) for s in self._one_each(seed, "seeds")]
        if not self._is_seeded:
            if len(slots) < self.num_envs:
                raise ResetNeeded("the first reset must be of every environment")
            shared = draw_seed(self.np_random) if shared is None else shared
        self._games.reset(slots, shared, seeds, deals, suits)
        self._is_seeded = True
        observations, *_, info = self._games.step(None, None)
        return observations, info

    def step(self, actions: ArrayLike) -> Step:
        """Plays one action in each environment."""
        return self._step(actions, None)

    def step_into(
        self, actions: ArrayLike, observations: NDArray[Any], action_masks: NDArray[np.int8]
    ) -> Step:
        """The same as `step`, but writes into your own arrays, such as rows of a rollout buffer."""
        return self._step(actions, (observations, action_masks))

    def _step(self, actions: ArrayLike, out: tuple[NDArray[Any], NDArray[np.int8]] | None) -> Step:
        if not self._is_seeded:
            raise ResetNeeded("no games are going on: call reset")
        actions = _spaces.as_actions(actions, self.num_envs)
        if self._strict_actions and (refusal := self._games.refusal(actions)):
            raise InvalidAction(refusal)
        step = self._games.step(actions, out)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            _, _, terminated, truncated, info = step
            self._add_finals(info, terminated | truncated)
        return step

    def _add_finals(self, info: dict[str, Any], ended: NDArray[np.bool_]) -> None:
        """Moves what belongs to the games that ended, so the rest belongs to the new ones."""
        slots = ended.nonzero()[0]
        if not len(slots):
            return
        observations = np.empty(self.num_envs, object)
        finals = {"action_mask": np.zeros(info["action_mask"].shape, np.int8)}
        for slot in slots.tolist():
            observations[slot], finals["action_mask"][slot] = self._games.last_of(slot)
        for key in ("illegal_action", "is_success", "runs", "moves"):
            finals[key], info[key] = info[key] * ended, info[key] * ~ended
        finals |= {f"_{key}": ended.copy() for key in finals}
        info.update(final_obs=observations, _final_obs=ended.copy())
        info.update(final_info=finals, _final_info=ended)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions each environment allows now. No row is empty."""
        return self._games.masks().view(np.bool_)

    def set_next_suits(self, suits: int, where: ArrayLike | None = None) -> None:
        """Sets the mode of later games, in every environment or in those of a boolean mask."""
        self._games.set_next_suits(self._slots(where), suits)

    def render(self) -> tuple[Any, ...] | None:
        """Each table as text for `ansi`, or as an array of pixels for `rgb_array`."""
        text, view = self._games.text, self._games.view
        frames = (
            _rendering.render(self.render_mode, partial(text, slot), partial(view, slot))
            for slot in range(self.num_envs)
        )
        return tuple(frames) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        """Ends the extra threads."""
        # Gymnasium also closes an environment whose constructor failed.
        if hasattr(self, "_games"):
            self._games.set_threads(1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._games.set_threads(self._threads)

    def _slots(self, where: ArrayLike | None) -> list[int]:
        flags = np.ones(self.num_envs, np.bool_) if where is None else np.asarray(where)
        if flags.dtype != np.bool_ or flags.shape != (self.num_envs,):
            raise ValueError(
                f"expected a mask of {self.num_envs} bools, "
                f"not {flags.dtype} of shape {flags.shape}"
            )
        slots: list[int] = np.flatnonzero(flags).tolist()
        return slots

    def _one_each(self, value: Any, things: str) -> list[Any]:
        if not isinstance(value, list | tuple | range | np.ndarray):
            return [value] * self.num_envs
        if len(value) != self.num_envs:
            raise ValueError(f"expected {self.num_envs} {things}, not {len(value)}")
        return list(value)

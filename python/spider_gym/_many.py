"""What the native vector environments have in common."""

from __future__ import annotations

import operator
import traceback
import warnings
from collections.abc import Sequence
from typing import Any, TypeVar

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.spaces import Box, Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self, Unpack

from . import _native, _notebook, _rendering, _resets
from ._pools import WithPool
from ._resets import Rng, draw_seed, native_seed, native_views
from ._settings import Deals, ObservationKind, Settings, Views, check_names
from ._spaces import Setup, as_actions, state_space

TABLES_SHOWN = 4

Observations = TypeVar("Observations")
Step = tuple[Observations, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]


class ManyEnvs(WithPool, VectorEnv[Observations, Any, NDArray[Any]]):
    metadata = _rendering.METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    _planner: dict[str, Any] | None = None
    _games: _native.Batch
    _keeps_records = False

    def __init__(
        self,
        num_envs: int = 1,
        *,
        observation: ObservationKind = "features",
        deals: Deals | None = None,
        weights: ArrayLike | None = None,
        keep_records: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        strict_actions: bool = False,
        **settings: Unpack[Settings],
    ) -> None:
        check_names(settings, type(self).__name__)
        setup, mode = Setup(settings, observation, self._planner), AutoresetMode(autoreset_mode)
        self._games = _native.Batch(setup, num_envs, mode.name.lower(), max_episode_steps)
        self._games.set_threads(threads)
        self.set_deals(deals, weights)
        if keep_records:
            self._games.keep_records()
            self._keeps_records = True
        self._threads, self._strict_actions, self._is_seeded = threads, strict_actions, False
        self.num_envs, self.autoreset_mode = num_envs, mode
        self.metadata = self.metadata | {"autoreset_mode": mode}
        self.render_mode = _rendering.checked(render_mode)
        self.single_observation_space, self.single_action_space = setup.spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    @classmethod
    def from_views(cls, views: Views, samples: int = 1, rng: Rng = None, **arguments: Any) -> Self:
        """So many samples of each view, side by side and ready to step. No game is reset by itself.

        `rng` is a generator or a seed. The other arguments are the constructor's. It is quicker to
        keep the result, and to give it the next views with `reset(options={"view": views})`.
        """
        views = native_views(views, arguments.get("dealing", "strict"))
        rules = _resets.rules_of(views)
        usual: dict[str, Any] = {"num_envs": len(views) * samples, "autoreset_mode": "Disabled"}
        shared = {
            key: own for key, own in rules[0].items() if all(own == r.get(key) for r in rules)
        }
        envs = cls(**(usual | shared | arguments))
        envs.reset(seed=draw_seed(rng), options={"view": views})
        if "suits" not in shared | arguments:
            modes = np.repeat([int(own["suits"]) for own in rules], envs.num_envs // len(views))
            for suits in set(modes.tolist()):
                envs.set_next_suits(suits, modes == suits)
        return envs

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        """Starts new games, in every environment or in those of `options["reset_mask"]`.

        One seed is hashed with each index, so neighbouring seeds share no deals. Given a list,
        each environment plays as a single one with its seed does. The option `deal` is one id or
        position for all, or a list. `view` is one view or several, each of which gets an equal
        stretch of the environments, with its unseen cards dealt anew in each. `suits` holds for
        later games too.
        """
        known = "deal", "view", "suits", "reset_mask"
        deal, view, suits, where = _resets.read_options(options, *known)
        slots, views = self._slots(where), () if view is None else native_views(view)
        deals = [_resets.native_deal(own) for own in self._one_each(deal, "deals")]
        reset = {"deals": deals, "suits": suits}
        if not self._is_seeded and len(slots) < self.num_envs:
            raise ResetNeeded("the first reset must be of every environment")
        if isinstance(seed, int | np.integer):
            super().reset(seed=operator.index(seed))
            reset["seed"] = native_seed(seed)
        else:
            reset["seeds"] = [native_seed(own) for own in self._one_each(seed, "seeds")]
            if not self._is_seeded or _resets.has_own_generator(self):
                reset["seed"] = draw_seed(self.np_random)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            _warn_of_wrong_statistics()
        self._games.reset(slots, reset, views)
        self._is_seeded = True
        observations, *_, info = self._games.step(None, None)
        return observations, info

    def observe(self) -> Observations:
        """The current observations."""
        observations: Observations = self._games.step(None, None)[0]
        return observations

    def step(self, actions: ArrayLike) -> Step[Observations]:
        """Plays one action in each environment."""
        return self._step(actions, None)

    def _step(self, actions: object, out: tuple[Any, Any] | None) -> Step[Observations]:
        if not self._is_seeded:
            raise ResetNeeded("no games are going on: call reset")
        step = _, _, terminated, truncated, info = self._play(actions, out)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            self._add_finals(info, terminated | truncated)
        return step

    def _play(self, actions: Any, out: tuple[Any, Any] | None) -> Step[Observations]:
        actions = as_actions(actions, self.num_envs)
        if self._strict_actions and (refusal := self._games.refusal(actions)):
            raise InvalidAction(refusal)
        return self._games.step(actions, out)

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

    def state(self) -> NDArray[np.uint8]:
        """Each compact observation, and then the hidden cards. It is for a critic or a teacher."""
        return self._games.state()

    @property
    def single_state_space(self) -> Box:
        """That of one row of `state()`."""
        return state_space()

    @property
    def state_space(self) -> Space[Any]:
        """That of `state()`."""
        return batch_space(state_space(), self.num_envs)

    def deals(self) -> list[str | None]:
        """The id of the deal that each environment is playing, if that has one."""
        return self._games.deals()

    def pool_indices(self) -> NDArray[np.int64]:
        """Each of those deals' index in the pool, or -1 if it was not drawn from there."""
        return self._games.pool_indices()

    def records(
        self, where: ArrayLike | None = None, agent: str = "python"
    ) -> list[dict[str, Any] | None]:
        """The last game that each environment has finished, or each in a boolean mask.

        It needs `keep_records=True`. One that has finished none gives `None`.
        """
        if not self._keeps_records:
            raise ValueError("no records are kept: make the environment with keep_records=True")
        return self._games.records(self._slots(where), agent)

    def set_next_suits(self, suits: int, where: ArrayLike | None = None) -> None:
        """Sets the mode of later games, in every environment or in those of a boolean mask."""
        self._games.set_next_suits(self._slots(where), suits)

    def render(self) -> tuple[Any, ...] | None:
        """Each table as text for `ansi`, or as an array of pixels for `rgb_array`."""
        views = map(self._games.view, range(self.num_envs))
        frames = (_rendering.render(self.render_mode, view) for view in views)
        return tuple(frames) if self.render_mode else None

    def _repr_html_(self) -> str | None:
        views = [self._games.view(slot) for slot in range(min(self.num_envs, TABLES_SHOWN))]
        return _notebook.tables(views, self.num_envs) if self._is_seeded else None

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
        if value is None:
            return []
        if not isinstance(value, list | tuple | range | np.ndarray):
            return [value] * self.num_envs
        if len(value) != self.num_envs:
            raise ValueError(f"expected {self.num_envs} {things}, not {len(value)}")
        return list(value)


def _warn_of_wrong_statistics() -> None:
    """An environment can tell its wrappers only by the calls that led to it."""
    callers = (frame.f_code for frame, _ in traceback.walk_stack(None))
    is_faulty = gymnasium.__version__.startswith(("1.2.", "1.3."))
    if is_faulty and RecordEpisodeStatistics.reset.__code__ in callers:
        warnings.warn(
            f"with SameStep, Gymnasium {gymnasium.__version__}'s RecordEpisodeStatistics leaves "
            "the first step out of later episodes' lengths and returns: use Gymnasium 1.4, or "
            'NextStep, or read info["final_info"]',
            stacklevel=2,
        )

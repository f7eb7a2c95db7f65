"""What the environments for one game have in common."""

from __future__ import annotations

import copy
import operator
from typing import Any, SupportsIndex, TypeVar

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self, Unpack

from . import _native, _notebook, _rendering, _resets
from ._pools import WithPool
from ._resets import Rng, draw_seed, native_views
from ._settings import Deals, ObservationKind, Settings, Views, check_names
from ._spaces import Setup, state_space

Observation = TypeVar("Observation")


class SingleEnv(WithPool, gymnasium.Env[Observation, SupportsIndex]):
    metadata = _rendering.METADATA
    _planner: dict[str, Any] | None = None
    _games: _native.Env

    def __init__(
        self,
        *,
        observation: ObservationKind = "features",
        deals: Deals | None = None,
        weights: ArrayLike | None = None,
        render_mode: str | None = None,
        strict_actions: bool = False,
        **settings: Unpack[Settings],
    ) -> None:
        check_names(settings, type(self).__name__)
        setup = Setup(settings, observation, self._planner)
        self._games, self._strict_actions = _native.Env(setup), strict_actions
        self.set_deals(deals, weights)
        self._is_seeded = False
        self.render_mode = _rendering.checked(render_mode)
        self.observation_space, self.action_space = setup.spaces()

    @classmethod
    def from_view(cls, view: Views, rng: Rng = None, **arguments: Any) -> Self:
        """An environment that is ready to step from a view, with the unseen cards dealt at random.

        `rng` is a generator or a seed. The other arguments are the constructor's, and the suits and
        the dealing rule are the view's unless they say otherwise.
        """
        view = native_views(view, arguments.get("dealing", "strict"))
        env = cls(**(_resets.rules_of(view)[0] | arguments))
        env.reset(seed=draw_seed(rng), options={"view": view})
        return env

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts a game: by default a random one of its `deals`, or else of the training deals.

        The options are `deal`, an id or a position; `view`, whose unseen cards are then dealt at
        random; and `suits`, which holds for later games too.
        """
        deal, view, suits = _resets.read_options(options, "deal", "view", "suits")
        views = () if view is None else native_views(view)
        if seed is not None:
            super().reset(seed=operator.index(seed))
        elif not self._is_seeded or _resets.has_own_generator(self):
            seed = draw_seed(self.np_random)
        seeds, deals = [_resets.native_seed(seed)], [_resets.native_deal(deal)]
        self._games.reset({"seeds": seeds, "deals": deals, "suits": suits}, views)
        self._is_seeded = True
        return self.observe(), self._games.outcome(is_illegal=False)[2]

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Plays an action."""
        if not self._goes_on():
            raise ResetNeeded("no game is going on: call reset")
        reward, refusal = self._play(action)
        if refusal and self._strict_actions:
            raise InvalidAction(f"action {action}: {refusal}")
        return self.observe(), reward, *self._games.outcome(is_illegal=refusal is not None)

    def _play(self, action: Any) -> tuple[float, str | None]:
        return self._games.step(operator.index(action), getattr(action, "move", None))

    def _goes_on(self) -> bool:
        return self._is_seeded and not self._games.is_over()

    def observe(self) -> Observation:
        """The current observation."""
        observation: Observation = self._games.observe()
        return observation

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are allowed now. One is, even after the game's end."""
        return self._games.mask().view(np.bool_)

    def view(self) -> dict[str, Any]:
        """What the player knows, as an `exec:` program gets it."""
        return self._games.view()

    def state(self) -> NDArray[np.uint8]:
        """The compact observation, and then the hidden cards. It is for a critic or a teacher."""
        return self._games.state()

    @property
    def state_space(self) -> Box:
        """That of `state()`."""
        return state_space()

    def deal(self) -> str | None:
        """The id of the deal that it is playing, if that has one."""
        return self._games.deal()

    def pool_index(self) -> int:
        """That deal's index in the pool, or -1 if it was not drawn from there."""
        return self._games.pool_index()

    def record(self, agent: str = "python") -> dict[str, Any]:
        """The game so far. Written as a line of JSON, it is what `spider replay` reads."""
        return self._games.record(agent)

    def sample(self, rng: Rng = None) -> Self:
        """A copy whose unseen cards are dealt afresh: the honest way to look ahead.

        `rng` is a generator or a seed, and is `np_random` by default. The copy's record starts
        here, and nothing in it tells of the true cards or of later deals.
        """
        seed = draw_seed(self.np_random if rng is None else rng)
        guess = copy.copy(self)
        guess._games = self._games.sample(seed)
        guess.np_random = np.random.default_rng(seed)
        return guess

    def render(self) -> Any:
        """The table as text for `ansi`, or as an array of pixels for `rgb_array`."""
        return _rendering.render(self.render_mode, self.view())

    def _repr_html_(self) -> str | None:
        return _notebook.tables([self.view()]) if self._is_seeded else None

"""One game at a time."""

from __future__ import annotations

import copy
import operator
from typing import TYPE_CHECKING, Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from numpy.typing import NDArray

from . import _native, _rendering, _spaces
from ._resets import draw_seed, native_seed, read_options
from ._settings import ObservationKind, Settings

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class SpiderEnv(gymnasium.Env[NDArray[Any], SupportsIndex]):
    """Spider Solitaire. `gymnasium.make("spider_gym:Spider-v0")` makes one.

    An action that the mask forbids changes nothing, and sets `info["illegal_action"]`. With
    `strict_actions` it raises `InvalidAction` instead.

    `pickle` and `deepcopy` keep the true hidden cards. To look ahead honestly, use `sample`.
    """

    metadata = _rendering.METADATA

    def __init__(
        self,
        *,
        observation: ObservationKind = "features",
        render_mode: str | None = None,
        strict_actions: bool = False,
        **settings: Unpack[Settings],
    ) -> None:
        self._games = _native.Env(settings, observation)
        self._strict_actions = strict_actions
        self._is_seeded = False
        self.render_mode = _rendering.checked(render_mode)
        self.observation_space = _spaces.observation_space(observation)
        self.action_space = _spaces.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Starts a game: by default a random deal, which is never a reported one.

        The options are `deal`, an id or a position, and `suits`, which holds for later games too.
        """
        deal, suits = read_options(options, "deal", "suits")
        if seed is not None:
            super().reset(seed=operator.index(seed))
        elif not self._is_seeded:
            seed = draw_seed(self.np_random)
        self._games.reset(None if seed is None else native_seed(seed), deal, suits)
        self._is_seeded = True
        return self._games.observe(), self._outcome(is_illegal=False)[2]

    def step(self, action: SupportsIndex) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """Plays an action."""
        if not self._is_seeded or any(self._games.progress()[:2]):
            raise ResetNeeded("no game is going on: call reset")
        reward, refusal = self._games.step(operator.index(action))
        if refusal and self._strict_actions:
            raise InvalidAction(f"action {action}: {refusal}")
        return self._games.observe(), reward, *self._outcome(is_illegal=refusal is not None)

    def _outcome(self, *, is_illegal: bool) -> tuple[bool, bool, dict[str, Any]]:
        terminated, truncated, won, runs, moves = self._games.progress()
        info = {
            "action_mask": self._games.mask(),
            "illegal_action": is_illegal,
            "is_success": won,
            "runs": runs,
            "moves": moves,
        }
        return terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are allowed now. After a game's real end, that is only `RESIGN`."""
        return self._games.mask().view(np.bool_)

    def view(self) -> dict[str, Any]:
        """What the player knows, as an `exec:` program gets it."""
        return self._games.view()

    def action_of(self, move: str) -> int:
        """The action for "resign", or for a legal move such as "4>8:3" or "deal"."""
        return self._games.action_of(move)

    def move_of(self, action: SupportsIndex) -> str | None:
        """The move that an action plays now, or "resign", or `None` if it breaks the rules."""
        return self._games.move_of(operator.index(action))

    def record(self, agent: str = "python") -> dict[str, Any]:
        """The game so far. Written as a line of JSON, it is what `spider replay` reads."""
        return self._games.record(agent)

    def sample(self, rng: np.random.Generator | int | None = None) -> Self:
        """A copy whose unseen cards are dealt afresh: the honest way to look ahead.

        `rng` is a generator or a seed, and is `np_random` by default. The copy's record starts
        here, and nothing in it tells of the true cards or of later deals.
        """
        seed = draw_seed(self.np_random if rng is None else np.random.default_rng(rng))
        guess = copy.copy(self)
        guess._games = self._games.sample(seed)
        guess.np_random = np.random.default_rng(seed)
        return guess

    def render(self) -> Any:
        """The table as text for `ansi`, or as an array of pixels for `rgb_array`."""
        return _rendering.render(self.render_mode, self._games.text, self._games.view)

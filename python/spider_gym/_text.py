"""The game in words, for language models: as an environment, and as an agent for `evaluate`."""

import math
import string
from collections.abc import Callable
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Text
from numpy.typing import ArrayLike, NDArray

from . import _native, _rendering
from ._env import SpiderEnv
from ._plans import SpiderPlanEnv
from ._resets import has_own_generator
from ._settings import Deals
from ._text_space import SharedText

#: A chat so far: each message has a `role`, "system", "user" or "assistant", and a `content`.
Messages = list[dict[str, str]]
#: Where the rules are told: with each turn, or once in a system message.
Rules = Literal["turn", "system"]

MAX_PLANS = 64
#: Of a long reply, a record keeps only the end.
KEPT_REPLY = 1000


class SpiderTextEnv(gymnasium.Env[str, str]):
    """Observations and actions are text. `gymnasium.make("spider_gym:SpiderText-v0")` makes one.

    Args:
        plans: The most plans that are listed beside the legal moves. With 0 there are only moves.
        retries: How many bad answers in a row get another try. The next forfeits the game.
        rules: With "system", observations leave out what `system_message()` says.
        penalty: What each bad answer costs in reward.
        settings: As for `SpiderEnv`, but there is no `mask`.
    """

    metadata = _rendering.METADATA
    # A stored environment may lack these.
    _rules: Rules = "turn"
    _penalty = 0.0

    def __init__(
        self,
        *,
        plans: int = 8,
        retries: int = 3,
        rules: Rules = "turn",
        penalty: float = 0.0,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        _check(plans, retries, rules)
        if not isinstance(penalty, int | float) or not 0 <= penalty < math.inf:
            raise ValueError(f"`penalty` must be a finite number, 0 or more, not {penalty!r}")
        self._env = SpiderEnv(render_mode=render_mode, mask={"resign": "always"}, **settings)
        self._plans, self._retries, self._rules, self._penalty = plans, retries, rules, penalty
        self._faults = 0
        self._forfeit: str | None = None
        self.render_mode = render_mode
        self.observation_space = SharedText(100_000, charset=string.printable)
        self.action_space = Text(_native.MAX_REPLY, min_length=0, charset=string.printable)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Starts a game. It takes the options of `SpiderEnv.reset`."""
        if has_own_generator(self):
            self._env.np_random = self.np_random
        _, info = self._env.reset(seed=seed, options=options)
        super().reset(seed=seed)
        self._faults, self._forfeit = 0, None
        return _told(self._in_words(), self._rules), _details(info)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Plays the move or the plan that the text names. A bad answer gets the reason."""
        if not self._env._goes_on():
            raise ResetNeeded("no game is going on: call reset")
        if not isinstance(action, str):
            raise TypeError(f"an action must be text, not {type(action).__name__}")
        turn = self._in_words()
        moves, reason, message = turn.hear(action, self._faults, self._retries)
        total = 0.0 - self._penalty if reason else 0.0
        if not moves:
            self._faults += 1
            info = self._env._games.outcome(is_illegal=True)[2]
            return (
                f"{message}\n{_told(turn, self._rules)}",
                total,
                False,
                False,
                _details(info, reason),
            )
        self._faults, self._forfeit = 0, message or None
        for move in moves:
            _, reward, terminated, truncated, info = self._env.step(self._env.action_of(move))
            total += reward
            if terminated or truncated:
                table = _native.TextTurn(self.view(), 0).table()
                text = f"{table}\nThe game is over: {self._forfeit or self.record()['result']}.\n"
                return text, total, terminated, truncated, _details(info, reason)
        return _told(self._in_words(), self._rules), total, False, False, _details(info, reason)

    def _in_words(self) -> _native.TextTurn:
        return _native.TextTurn(self.view(), self._plans)

    def system_message(self) -> str:
        """The rules and the form of an answer, for the game in hand."""
        return _system_message(self.view(), self._plans)

    def set_deals(self, deals: Deals | None, weights: ArrayLike | None = None) -> None:
        """As `SpiderEnv.set_deals`."""
        self._env.set_deals(deals, weights)

    def set_weights(self, weights: ArrayLike) -> None:
        """As `SpiderEnv.set_weights`."""
        self._env.set_weights(weights)

    def deal(self) -> str | None:
        """As `SpiderEnv.deal`."""
        return self._env.deal()

    def pool_index(self) -> int:
        """As `SpiderEnv.pool_index`."""
        return self._env.pool_index()

    def state(self) -> NDArray[np.uint8]:
        """As `SpiderEnv.state`."""
        return self._env.state()

    def view(self) -> dict[str, Any]:
        """What the player knows, as an `exec:` program gets it."""
        return self._env.view()

    def plans(self) -> list[dict[str, Any]]:
        """The listed plans, as `SpiderPlanEnv.plans` gives them. The text numbers them from 1."""
        if not (self._plans and self._env._goes_on()):
            return []
        found = SpiderPlanEnv.from_view(self.view(), 0, plans=self._plans).plans()
        return [plan for plan in found if plan["moves"]]

    def record(self, agent: str = "python") -> dict[str, Any]:
        """The game so far. Written as a line of JSON, it is what `spider replay` reads."""
        record = self._env.record(agent)
        record["settings"] = _settings(self._plans, self._retries, self._rules)
        return record | ({"forfeit": self._forfeit} if self._forfeit else {})

    def render(self) -> Any:
        """The table as text for `ansi`, or as an array of pixels for `rgb_array`."""
        return self._env.render()

    def _repr_html_(self) -> str | None:
        return self._env._repr_html_()


class TextAgent:
    """An `Agent` that is told what `SpiderTextEnv` tells, and is held to the same rules.

    `ask` is given one turn's chat, and returns the next reply, which records keep as a note. If a
    request fails or is cut off it should raise, which ends the evaluation and costs no game.
    With `rules="system"`, the chat starts with a system message.
    """

    # A stored agent may lack it.
    _rules: Rules = "turn"

    def __init__(
        self,
        ask: Callable[[Messages], str],
        *,
        plans: int = 8,
        retries: int = 3,
        rules: Rules = "turn",
    ) -> None:
        _check(plans, retries, rules)
        self._ask, self._plans, self._retries, self._rules = ask, plans, retries, rules

    @property
    def settings(self) -> dict[str, Any]:
        """What its records state."""
        return _settings(self._plans, self._retries, self._rules)

    def choose(self, view: dict[str, Any]) -> dict[str, Any]:
        """Asks until it gets an answer that can be played, or forfeits."""
        turn = _native.TextTurn(view, self._plans)
        messages = [{"role": "user", "content": _told(turn, self._rules)}]
        if self._rules == "system":
            messages.insert(0, {"role": "system", "content": _system_message(view, self._plans)})
        note: dict[str, Any] = {}
        for faults in range(self._retries + 1):
            reply = self._ask(list(messages))
            if not isinstance(reply, str) or not reply.strip():
                error = ValueError if isinstance(reply, str) else TypeError
                raise error(f"`ask` must return the text of the model's reply, not {reply!r:.80}")
            # A lone surrogate can't be written to a record.
            comment = reply[-KEPT_REPLY:].encode(errors="replace").decode()
            moves, reason, message = turn.hear(reply, faults, self._retries)
            if not reason:
                return {"move": moves, "comment": comment, **note}
            note.setdefault("refused", []).append(comment)
            said = _native.without_thinking(reply) or "..."
            messages.append({"role": "assistant", "content": said})
            messages.append({"role": "user", "content": message})
        return {"forfeit": message, **note}


def _told(turn: _native.TextTurn, rules: Rules) -> str:
    return turn.choices() if rules == "system" else turn.prompt()


def _system_message(view: dict[str, Any], plans: int) -> str:
    return _native.system_message(view["suits"], view.get("dealing", "strict"), plans > 0)


def _check(plans: int, retries: int, rules: Rules) -> None:
    if rules not in ("turn", "system"):
        raise ValueError(f'`rules` must be "turn" or "system", not {rules!r}')
    if not isinstance(plans, int) or not 0 <= plans <= MAX_PLANS:
        raise ValueError(f"`plans` must be a whole number from 0 to {MAX_PLANS}, not {plans!r}")
    if not isinstance(retries, int) or retries < 0:
        raise ValueError(f"`retries` must be a whole number, 0 or more, not {retries!r}")


def _settings(plans: int, retries: int, rules: Rules) -> dict[str, Any]:
    settings = {"observation": "text", "plans": plans, "retries": retries}
    return settings if rules == "turn" else settings | {"rules": rules}


def _details(info: dict[str, Any], reason: str | None = None) -> dict[str, Any]:
    counts = {key: info[key] for key in ("is_success", "runs", "moves")}
    return counts | {"illegal_action": reason is not None, "reason": reason or ""}

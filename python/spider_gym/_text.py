"""The game in words, for language models: as an environment, and as an agent for `evaluate`."""

import string
from collections.abc import Callable
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Text

from . import _native, _rendering
from ._env import SpiderEnv
from ._plans import SpiderPlanEnv
from ._resets import has_own_generator
from ._text_space import SharedText

#: A chat so far: each message has a `role`, "user" or "assistant", and a `content`.
Messages = list[dict[str, str]]

MAX_PLANS = 64
#: Of a long reply, a record keeps only the end.
KEPT_REPLY = 1000


class SpiderTextEnv(gymnasium.Env[str, str]):
    """Observations and actions are text. `gymnasium.make("spider_gym:SpiderText-v0")` makes one.

    Args:
        plans: The most plans that are listed beside the legal moves. With 0 there are only moves.
        retries: How many bad answers in a row get another try. The next forfeits the game.
        settings: As for `SpiderEnv`, but there is no `mask`.
    """

    metadata = _rendering.METADATA

    def __init__(
        self, *, plans: int = 8, retries: int = 3, render_mode: str | None = None, **settings: Any
    ) -> None:
        _check(plans, retries)
        self._env = SpiderEnv(render_mode=render_mode, mask={"resign": "always"}, **settings)
        self._plans, self._retries = plans, retries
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
        return self._in_words().prompt(), _details(info)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Plays the move or the plan that the text names. A bad answer gets the reason."""
        if not self._env._goes_on():
            raise ResetNeeded("no game is going on: call reset")
        if not isinstance(action, str):
            raise TypeError(f"an action must be text, not {type(action).__name__}")
        turn = self._in_words()
        moves, reason, message = turn.hear(action, self._faults, self._retries)
        if not moves:
            self._faults += 1
            info = self._env._games.outcome(is_illegal=True)[2]
            return f"{message}\n{turn.prompt()}", 0.0, False, False, _details(info, reason)
        self._faults, self._forfeit, total = 0, message or None, 0.0
        for move in moves:
            _, reward, terminated, truncated, info = self._env.step(self._env.action_of(move))
            total += reward
            if terminated or truncated:
                table = _native.TextTurn(self.view(), 0).table()
                text = f"{table}\nThe game is over: {self._forfeit or self.record()['result']}.\n"
                return text, total, terminated, truncated, _details(info, reason)
        return self._in_words().prompt(), total, False, False, _details(info, reason)

    def _in_words(self) -> _native.TextTurn:
        return _native.TextTurn(self.view(), self._plans)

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
        record["settings"] = _settings(self._plans, self._retries)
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
    """

    def __init__(self, ask: Callable[[Messages], str], *, plans: int = 8, retries: int = 3) -> None:
        _check(plans, retries)
        self._ask, self._plans, self._retries = ask, plans, retries

    @property
    def settings(self) -> dict[str, Any]:
        """What its records state."""
        return _settings(self._plans, self._retries)

    def choose(self, view: dict[str, Any]) -> dict[str, Any]:
        """Asks until it gets an answer that can be played, or forfeits."""
        turn = _native.TextTurn(view, self._plans)
        messages = [{"role": "user", "content": turn.prompt()}]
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


def _check(plans: int, retries: int) -> None:
    if not isinstance(plans, int) or not 0 <= plans <= MAX_PLANS:
        raise ValueError(f"`plans` must be a whole number from 0 to {MAX_PLANS}, not {plans!r}")
    if not isinstance(retries, int) or retries < 0:
        raise ValueError(f"`retries` must be a whole number, 0 or more, not {retries!r}")


def _settings(plans: int, retries: int) -> dict[str, Any]:
    return {"observation": "text", "plans": plans, "retries": retries}


def _details(info: dict[str, Any], reason: str | None = None) -> dict[str, Any]:
    counts = {key: info[key] for key in ("is_success", "runs", "moves")}
    return counts | {"illegal_action": reason is not None, "reason": reason or ""}

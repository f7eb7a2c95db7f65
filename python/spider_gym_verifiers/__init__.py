"""`SpiderText-v0` as a taskset and an environment for `verifiers`. It needs the `verifiers` extra.

vf-eval spider-gym-verifiers --env.taskset.layout '{"runs": 2, "stock": 0}' --no-push ...
"""

import asyncio
import math
from collections.abc import Iterator
from typing import Any, Literal

import verifiers.v1 as vf
from verifiers.v1.harnesses.null import NullHarnessConfig

import spider_gym

__all__ = ["SpiderEnv", "SpiderTaskset"]


class SpiderTasksetConfig(vf.TasksetConfig):
    deals: str = "2000000-2009999"
    """A task for each. The default ones are for training, and 1-100 are for reporting."""
    suits: int = 1
    layout: dict[str, int | bool] | None = None
    """The runs in the deck, the deals in the stock, and whether the table is open."""
    plans: int = 8
    """The most plans that are listed. With 0 there are only moves."""
    retries: int = 3
    """How many bad answers in a row get another try."""
    penalty: float = 0.1
    """What each bad answer costs."""
    reward: Literal["win", "score", "shaped"] = "win"
    move_limit: int = 1000


class SpiderData(vf.TaskData):
    deal: str | dict[str, Any]
    settings: dict[str, Any]
    """The arguments of `SpiderTextEnv`."""


class SpiderTask(vf.Task[SpiderData, vf.State, vf.TaskConfig]):
    pass


class SpiderTaskset(vf.Taskset[SpiderTask, SpiderTasksetConfig]):
    def load(self) -> Iterator[SpiderTask]:
        names = {"suits", "layout", "plans", "retries", "penalty", "reward", "move_limit"}
        settings = self.config.model_dump(include=names, exclude_none=True) | {"rules": "system"}
        game = spider_gym.SpiderTextEnv(**settings)
        for deal in spider_gym.deals(self.config.deals, self.config.suits):
            prompt, _ = game.reset(options={"deal": deal})
            told = {"prompt": prompt, "system_prompt": game.system_message()}
            data = SpiderData(name=game.deal(), deal=deal, settings=settings, **told)
            yield SpiderTask(data, self.config.task)


class SpiderEnvConfig(vf.EnvConfig):
    # The model only chats, so it needs no sandbox, and has no tool that could read the deal.
    player: vf.AgentConfig = vf.AgentConfig(
        harness=NullHarnessConfig(id="null"), runtime=vf.SubprocessConfig()
    )
    judge: str | None = None
    """A bot with a net, such as "neural". An answer then costs the winning chance it gives up."""


class SpiderEnv(vf.Env[SpiderEnvConfig]):
    async def run(self, task: SpiderTask, agents: vf.Agents) -> None:
        game = spider_gym.SpiderTextEnv(**task.data.settings)
        _, info = game.reset(options={"deal": task.data.deal})
        judge = spider_gym.Bot(self.config.judge) if self.config.judge else None
        turns = []
        async with agents.player.interaction(task) as interaction:
            segment = await interaction.turn()
            while not segment.terminated:
                reply = segment.last_reply
                regret = await asyncio.to_thread(_regret, judge, game, reply) if judge else 0.0
                text, reward, terminated, truncated, info = game.step(reply)
                turns.append({"reward": reward, "regret": regret, "bad": info["illegal_action"]})
                if terminated or truncated:
                    break
                segment = await interaction.turn(text)
        trace = interaction.trace
        trace.record_reward("game", sum(turn["reward"] for turn in turns))
        if judge:
            trace.record_reward("judge", -sum(turn["regret"] for turn in turns))
        bad_answers = sum(turn["bad"] for turn in turns)
        trace.record_metrics(
            {"won": info["is_success"], "runs": info["runs"], "bad_answers": bad_answers}
        )
        trace.info.update(turns=turns, record=game.record("language model"))


def _regret(judge: spider_gym.Bot, game: spider_gym.SpiderTextEnv, reply: str) -> float:
    """Against the judge's own reply. A bad answer changes nothing, and so gives nothing up."""
    chance, best = judge.judge(game, [reply, judge.act(game)]).tolist()
    return 0.0 if math.isnan(chance) else float(max(0.0, best - chance))

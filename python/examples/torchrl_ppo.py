"""Trains TorchRL's PPO with masks from random weights, and compares it with two bots."""

import time
from typing import Any

import torch
from recipe import TERMS, ColumnNet, arguments, save_and_compare
from tensordict import TensorDict, TensorDictBase
from tensordict.nn import InteractionType, TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase
from torchrl.modules import ActorValueOperator, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from spider_gym import SpiderVectorEnv

GAMES, HORIZON, BATCH_SIZE = 512, 32, 512
LEARNING_RATE = 0.004


class Spider(EnvBase):  # type: ignore[misc]
    """The native vector environment as one batched TorchRL environment, which resets it itself."""

    def __init__(self, games: int, **settings: Any) -> None:
        super().__init__(batch_size=[games])
        self.games = SpiderVectorEnv(games, autoreset_mode="Disabled", **settings)
        self.observation_spec = Composite(
            observation=Unbounded((games, 704)),
            action_mask=Binary(222, (games, 222), dtype=torch.bool),
            shape=[games],
        )
        self.action_spec = Categorical(222, (games,))
        self.reward_spec = Unbounded((games, 1))
        flag = Binary(1, (games, 1), dtype=torch.bool)
        self.done_spec = Composite(done=flag, terminated=flag, truncated=flag, shape=[games])

    def _set_seed(self, seed: int | None) -> None:
        self.games.reset(seed=seed)

    def _reset(self, data: TensorDictBase | None) -> TensorDict:
        ended = None if data is None else data.get("_reset", None)
        options = None if ended is None else {"reset_mask": ended[:, 0].numpy()}
        return self._seen(*self.games.reset(options=options))

    def _step(self, data: TensorDictBase) -> TensorDict:
        observations, rewards, terminated, truncated, info = self.games.step(data["action"].numpy())
        outcome = {"reward": rewards, "terminated": terminated, "truncated": truncated}
        outcome["done"] = terminated | truncated
        return self._seen(observations, info, **{key: row[:, None] for key, row in outcome.items()})

    def _seen(self, observations: Any, info: dict[str, Any], **more: Any) -> TensorDict:
        seen = {"observation": observations, "action_mask": info["action_mask"].view(bool)}
        return TensorDict(seen | more, self.batch_size)


def main() -> None:
    args = arguments(__doc__)
    torch.manual_seed(args.seed)
    torch.distributions.Distribution.set_default_validate_args(False)
    env, net = Spider(GAMES, suits=args.suits, **TERMS), ColumnNet()
    env.set_seed(args.seed)
    model = ActorValueOperator(
        TensorDictModule(net, ["observation"], ["scores", "table"]),
        ProbabilisticActor(
            TensorDictModule(torch.nn.Identity(), ["scores"], ["logits"]),
            {"logits": "logits", "mask": "action_mask"},
            distribution_class=MaskedCategorical,
            default_interaction_type=InteractionType.RANDOM,
            return_log_prob=True,
        ),
        ValueOperator(torch.nn.Linear(net.width, 1), ["table"]),
    )
    actor, critic = model.get_policy_operator(), model.get_value_operator()
    advantage = GAE(gamma=0.995, lmbda=0.9, value_network=critic, deactivate_vmap=True)
    objective = ClipPPOLoss(
        actor,
        model.get_value_head(),  # It reads what the actor has just worked out.
        entropy_coeff=0.01,
        critic_coeff=0.5,
        loss_critic_type="l2",
        normalize_advantage=True,
        functional=False,
    )
    optimiser = torch.optim.Adam(model.parameters(), eps=1e-5)

    began, steps = time.monotonic(), 0
    size = GAMES * HORIZON
    for rollout in Collector(
        env, actor, frames_per_batch=size, auto_register_policy_transforms=False
    ):
        share_left = 1 - (time.monotonic() - began) / (60 * args.minutes + 1e-9)
        if share_left <= 0 or steps >= args.steps:
            break
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * share_left
        with torch.no_grad():
            samples = advantage(rollout).exclude("next", "scores", "logits", "table").reshape(-1)
        for rows in torch.randperm(len(samples)).split(BATCH_SIZE):  # type: ignore[no-untyped-call]
            losses = objective(samples[rows])
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 0.5)
            optimiser.step()
        steps += len(samples)
    print(f"Trained for {steps:,} steps")

    @torch.no_grad()
    def policy(observations: Any, masks: Any) -> Any:
        logits, _ = net(torch.from_numpy(observations))
        return logits.masked_fill(~torch.from_numpy(masks), -torch.inf).argmax(1)

    save_and_compare(policy, model, "TorchRL PPO", args)


if __name__ == "__main__":
    main()

"""Trains RLlib's PPO with action masks on several workers, and compares it with two bots."""

import os
import time
from typing import Any

import gymnasium
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune.registry import register_env
from recipe import TERMS, ColumnNet, arguments, save_and_compare

import spider_gym

WORKERS = 2


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        self.net = ColumnNet()
        self.critic = torch.nn.Linear(self.net.width, 1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        seen = batch[Columns.OBS]
        logits, table = self.net(seen["observations"])
        logits = logits.masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits, Columns.EMBEDDINGS: table}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Any:
        table = self._forward(batch)[Columns.EMBEDDINGS] if embeddings is None else embeddings
        return self.critic(table).squeeze(-1)


def make_env(settings: dict[str, Any]) -> gymnasium.Env[Any, Any]:
    return spider_gym.MaskInObservation(spider_gym.SpiderEnv(**settings))


def main() -> None:
    args = arguments(__doc__)
    ray.init(os.environ.get("RAY_ADDRESS", "local"), include_dashboard=False)
    register_env("spider", make_env)
    config: Any = PPOConfig()  # type: ignore[no-untyped-call]
    config.environment("spider", env_config={"suits": args.suits, **TERMS})
    config.env_runners(num_env_runners=WORKERS, num_envs_per_env_runner=32)
    config.rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
    config.training(train_batch_size_per_learner=4096, minibatch_size=256, num_epochs=2, lr=0.002)
    config.training(gamma=0.995, lambda_=0.9, entropy_coeff=0.01, clip_param=0.2, use_kl_loss=False)
    algorithm = config.debugging(seed=args.seed).build_algo()

    steps, deadline = 0, time.monotonic() + 60 * args.minutes
    while steps < args.steps and time.monotonic() < deadline:
        played = algorithm.train()["env_runners"]
        steps, earned = played["num_env_steps_sampled_lifetime"], played.get("episode_return_mean")
        print(f"{steps:,.0f} steps, mean return {earned}", flush=True)
    net = algorithm.get_module().net
    algorithm.stop()  # Frees the workers' cores for the evaluation.

    def policy(observations: Any, masks: Any) -> Any:
        logits = net(torch.from_numpy(observations))[0].detach()
        return logits.masked_fill(~torch.from_numpy(masks), -torch.inf).argmax(1)

    save_and_compare(policy, net, "RLlib PPO", args, ray=True)


if __name__ == "__main__":
    main()

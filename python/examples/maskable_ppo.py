"""Trains sb3-contrib's MaskablePPO from random weights, and compares it with two bots."""

import time
from typing import Any

import torch
from recipe import TERMS, ColumnNet, arguments, save_and_compare
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.vec_env import VecMonitor

from spider_gym.sb3 import SpiderVecEnv


class Extractor(ColumnNet):
    latent_dim_pi, latent_dim_vf = 222, 64

    def forward_actor(self, features: torch.Tensor) -> torch.Tensor:
        return self.forward(features)[0]

    def forward_critic(self, features: torch.Tensor) -> torch.Tensor:
        return self.forward(features)[1]


class Policy(MaskableActorCriticPolicy):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.action_net = torch.nn.Identity()  # The net gives the logits itself.

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = Extractor()  # type: ignore[assignment]


def main() -> None:
    args = arguments(__doc__)
    torch.distributions.Distribution.set_default_validate_args(False)
    seconds: float = 60 * args.minutes
    deadline = time.monotonic() + seconds

    def share_left(*_: object) -> float:
        return max(0, deadline - time.monotonic()) / seconds

    model = MaskablePPO(
        Policy,
        VecMonitor(SpiderVecEnv(512, suits=args.suits, **TERMS)),
        learning_rate=lambda _: 0.004 * share_left(),
        n_steps=32,
        batch_size=512,
        n_epochs=1,  # Games are cheap, so each step is used once.
        gamma=0.995,
        gae_lambda=0.9,
        ent_coef=0.01,
        policy_kwargs={"ortho_init": False},
        seed=args.seed,
        device="cpu",
        verbose=1,
    )
    model.learn(args.steps, ConvertCallback(lambda *_: share_left() > 0), log_interval=50)
    print(f"Trained for {model.num_timesteps:,} steps")

    def policy(observations: Any, masks: Any) -> Any:
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    save_and_compare(policy, model.policy, "MaskablePPO", args)


if __name__ == "__main__":
    main()

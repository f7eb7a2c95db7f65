"""The process behind `--agent python:FILE.py:NAME`. The command starts it, and talks to it."""

import importlib.util
import json
import os
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from . import _native
from ._bot import Bot
from ._custom import CustomBot
from ._players import Player
from ._spaces import Setup


def load(file: Path, name: str) -> Any:
    """It is imported, so its `if __name__ == "__main__":` part doesn't run."""
    sys.argv[:], sys.path[0] = [str(file)], str(file.resolve().parent)
    # Under its own name, its code has the same hash as where a script imports it.
    own = file.stem if file.stem not in sys.modules else f"player_{file.stem}"
    loader = SourceFileLoader(own, str(file))
    spec = importlib.util.spec_from_file_location(own, file, loader=loader)
    assert spec is not None
    module = sys.modules[own] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    if not hasattr(module, name):
        raise SystemExit(f"{file} defines no {name!r}")
    return getattr(module, name)


def main(file: str, name: str, options: str) -> None:
    # Whatever the player prints goes to standard error, and it reads nothing of ours.
    questions, answers = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    given: Any = {key: value for key, value in json.loads(options).items() if value is not None}
    version, observation = given.pop("version", None), given.pop("observation", "features")
    setup = Setup({"move_limit": _native.MOVE_LIMIT, "mask": given}, observation)
    try:
        _native.Env(setup)
    except ValueError as error:
        raise SystemExit(f"bad setting: {error}") from None
    player = Player(load(Path(file), name), setup, 1)
    is_ours = isinstance(player.agent, Bot) and not isinstance(player.agent, CustomBot)
    identity = player.identity(0, None if is_ours else version, None, is_kept=True)
    if identity.get("doubt"):
        identity["doubt"] = (
            "it uses something that can't be looked into: add `,version=1` to its name, and "
            "change that whenever the player changes"
        )
    # A bot with no seed of its own takes the command's.
    identity["seed"] = identity.get("seed") or None
    _native.serve_player(player.as_bot(), identity, questions, answers)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The `train` command."""

import importlib
import os
import signal
import sys


def main(arguments: list[str] | None = None) -> int:
    # Python's own handler would only take a note of Ctrl-C, for after the command.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The trainer links libtorch, and only PyTorch knows how to load that on each platform.
    importlib.import_module("torch")
    # For `--ray`.
    os.environ.setdefault("PYTHON", sys.executable)
    run = importlib.import_module("._train", __name__).run
    return int(run(["train", *(sys.argv[1:] if arguments is None else arguments)]))

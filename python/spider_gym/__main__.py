"""The `spider` command."""

import os
import signal
import sys
from importlib import import_module
from importlib.util import find_spec

from . import _native


def main() -> int:
    if sys.argv[1:2] == ["train"] and find_spec("spider_gym_train"):
        return int(import_module("spider_gym_train").main(sys.argv[2:]))
    # Python's own handler would only take a note of Ctrl-C, for after the command.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A `python:` agent runs where this package is installed.
    os.environ.setdefault("SPIDER_PYTHON", sys.executable)
    return _native.run_command(["spider", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())

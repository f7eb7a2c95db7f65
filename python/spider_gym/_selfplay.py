"""Plays `train`'s self-play tasks on Ray. `train --ray` starts it, and speaks MessagePack.

A request is a weights file and a list of tasks. There is a reply once Ray is connected, and then
one for each task, in order: `{"Ok": shard}` or `{"Err": cause}`.
"""

import os
import sys
from typing import Any, BinaryIO

import msgpack  # type: ignore[import-untyped]

from . import _native
from ._cluster import Tasks, connected


def play(weights: bytes, task: bytes, post: object) -> bytes:
    return _native.play_task(weights, task)


def serve(address: str, requests: BinaryIO, replies: BinaryIO) -> None:
    def reply(kind: str, value: Any) -> None:
        replies.write(msgpack.packb({kind: value}))
        replies.flush()

    try:
        with connected(address):
            reply("Ok", None)
            for weights, tasks in msgpack.Unpacker(requests, max_buffer_size=0):
                shards: list[bytes] = []
                Tasks(play, weights).run(tasks, shards.append)
                for shard in shards:
                    reply("Ok", shard)
    except BrokenPipeError:
        pass
    except Exception as error:
        reply("Err", str(getattr(error, "cause", None) or error))


if __name__ == "__main__":
    # Ray prints its workers' output, which must stay out of the replies.
    with open(os.dup(1), "wb") as pipe, open(0, "rb", buffering=0) as unbuffered:
        os.dup2(2, 1)
        serve(sys.argv[1], unbuffered, pipe)

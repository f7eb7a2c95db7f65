"""A space of text that other processes can share.

Gymnasium's `AsyncVectorEnv` reads its shared memory once, and expects a live view of it. For `Text`
it gets a copy, which never changes.
"""

import multiprocessing
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector import utils


class SharedText(Text):
    """Its texts must be ASCII."""


class _LiveTexts(Sequence[str]):
    def __init__(self, buffers: list[Any]) -> None:
        self._buffers = buffers

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        found = self._buffers[index]
        return tuple(_LiveTexts(found)) if isinstance(index, slice) else found.value.decode()

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@utils.create_shared_memory.register(SharedText)
def _create(space: SharedText, n: int = 1, ctx: Any = multiprocessing) -> list[Any]:
    return [ctx.Array("c", space.max_length + 1) for _ in range(n)]


@utils.read_from_shared_memory.register(SharedText)
def _read(space: SharedText, shared_memory: list[Any], n: int = 1) -> _LiveTexts:
    return _LiveTexts(shared_memory)


@utils.write_to_shared_memory.register(SharedText)
def _write(space: SharedText, index: int, value: str, shared_memory: list[Any]) -> None:
    shared_memory[index].value = value.encode()

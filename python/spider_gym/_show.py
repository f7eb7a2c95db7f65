"""A recorded game, to step through in a notebook."""

from dataclasses import dataclass, field
from typing import Any

from . import _native, _notebook
from ._settings import Records


@dataclass(frozen=True)
class Shown:
    title: str
    views: list[dict[str, Any]] = field(repr=False)

    def _repr_html_(self) -> str:
        return _notebook.player(self.title, self.views)


def show(games: Records, game: int = 1) -> Shown:
    """A record, or one game of a file, which a notebook draws with a slider and a Play button."""
    return Shown(*_native.views_of_game(games, game))

"""The settings that environments take. Their defaults and checks are the Rust crate's."""

import difflib
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict

ObservationKind = Literal["features", "feature_bytes", "compact"]
#: An id, such as 17 or "pysol:617", or a position.
Deal = int | str | dict[str, Any]
File = str | os.PathLike[str]
#: What `--deals` takes, or a range, or a list of ids and positions.
Deals = Deal | os.PathLike[str] | Iterable[Deal]
PlannerKind = Literal["standard", "wide"]
#: Record files, or records as dicts.
Records = File | Mapping[str, Any] | Iterable[File | Mapping[str, Any]]
#: One view or many: a dict as `view()` gives it, a compact observation, or an environment.
Views = Any


class Potential(TypedDict, total=False):
    """What each good thing in a position is worth to the "shaped" reward."""

    turned_card: float
    suited_link: float
    mixed_link: float
    empty_column: float
    run: float
    win: float


class MaskSettings(TypedDict, total=False):
    """What the mask allows. By default it is every legal move."""

    forbid_repeats: bool
    resign: Literal["when_stuck", "always"]


class Layout(TypedDict, total=False):
    """The runs in the deck, the deals in the stock, and whether the table is dealt face up."""

    runs: int
    stock: int
    open: bool


class Terms(TypedDict, total=False):
    """The settings other than the mode."""

    dealing: Literal["strict", "relaxed"]
    layout: Layout
    move_limit: int
    reward: Literal["win", "score", "shaped"]
    potential: Potential
    move_cost: float
    mask: MaskSettings


class Settings(Terms, total=False):
    """How an environment plays, as in the `[env]` table of a training config."""

    suits: int


class UnknownArgument(TypeError, ValueError):
    """Libraries such as TorchRL try an argument, and go by Python's own words if it is refused."""


def check_names(settings: Mapping[str, object], function: str) -> None:
    """Refuses a keyword argument that is no setting."""
    for key in settings:
        if key not in Settings.__annotations__:
            near = difflib.get_close_matches(key, Settings.__annotations__, n=1)
            advice = "".join(f". Did you mean {name!r}?" for name in near)
            raise UnknownArgument(
                f"{function}() got an unexpected keyword argument {key!r}{advice}"
            )

"""One turn of the game in words."""

from typing import Any

from . import _native
from ._plans import SpiderPlanEnv


class Turn:
    """A view, and the plans that are offered in it."""

    def __init__(self, view: dict[str, Any], plans: int) -> None:
        self.view = view
        found = (
            SpiderPlanEnv.from_view(view, 0, plans=plans).plans() if plans and view["legal"] else []
        )
        self.plans = [plan for plan in found if plan["moves"]]

    def in_words(self) -> _native.TextTurn:
        return _native.TextTurn(self.view, [plan["moves"] for plan in self.plans])

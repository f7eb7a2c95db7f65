"""One turn of the game in words: what a language model is told, and what its answer means."""

from typing import Any

from ._env import SpiderEnv
from ._plans import SpiderPlanEnv
from ._replies import choice_in

RULES = """\
You are playing Spider Solitaire with {suits} suit(s). Win by completing eight runs.
- A card is a rank (A 2 3 4 5 6 7 8 9 T J Q K, low to high) and a suit (S H D C). ## is face down.
- A block is one or more cards at the end of a column that descend by one in a single suit.
- A block can go on a card of any suit that is one rank above its first, or into an empty column.
- A face-down card turns over as soon as it is uncovered.
- A run is a block from King to Ace. It leaves the table at once.
- Dealing lays one new card on each column.{strict}
"""
STRICT = " You can't deal while a column is empty."
HOW = """\
End your reply with a line such as "Answer: {example}". You may answer with:{plan}
- a move: 4>8 moves the cards that fit from column 4 to column 8, and 4>8:2 moves just two
- deal
- resign
"""


class Turn:
    """A view, and the plans that are offered in it."""

    def __init__(self, view: dict[str, Any], plans: int) -> None:
        self.view = view
        found = (
            SpiderPlanEnv.from_view(view, 0, plans=plans).plans() if plans and view["legal"] else []
        )
        self.plans = [plan for plan in found if plan["moves"]]

    def prompt(self) -> str:
        """All that is needed to answer, with no memory of earlier turns."""
        view = self.view
        rules = RULES.format(suits=view["suits"], strict=STRICT * (view["dealing"] == "strict"))
        parts = [rules, table(view), f"Legal moves: {', '.join(view['legal'])}\n"]
        if self.plans:
            listed = (
                f"{n}. {self._describe(plan)}\n" for n, plan in enumerate(self.plans, start=1)
            )
            parts.append("Plans, in no order of merit:\n" + "".join(listed))
        example, plan = ("plan 2", "\n- plan N") if self.plans else ("4>8", "")
        return "\n".join([*parts, HOW.format(example=example, plan=plan)])

    def _describe(self, plan: dict[str, Any]) -> str:
        after = plan["afterstate"]
        ends = list(enumerate(zip(after["face_up"], after["face_down"], strict=True), start=1))
        effects = [f"completes {after['runs'] - self.view['runs']} run(s)"] * (
            after["runs"] > self.view["runs"]
        )
        effects += [f"leaves column {n} empty" for n, (up, down) in ends if not up and not down]
        effects += [f"turns a card in column {n}" for n, (up, down) in ends if not up and down]
        effects += {"deal": ["deals"], "win": ["wins"]}.get(plan["end"], [])
        moves = plan["moves"] if len(plan["moves"]) <= 40 else [*plan["moves"][:40], "..."]
        return f"{' '.join(moves)} ({', '.join(effects)})"

    def read(self, reply: str) -> list[str]:
        """The moves that a reply chooses, or ["resign"]. A `ValueError` says what is wrong."""
        choice = choice_in(reply)
        if isinstance(choice, str):
            env = SpiderEnv.from_view(self.view, 0)
            return [env.move_of(env.action_of(choice)) or choice]
        if not 1 <= choice <= len(self.plans):
            raise ValueError(f"there is no plan {choice}: {len(self.plans)} are listed")
        return list(self.plans[choice - 1]["moves"])


def table(view: dict[str, Any]) -> str:
    columns = enumerate(zip(view["face_down"], view["face_up"], strict=True), start=1)
    lines = [f"{n}: {' '.join(['##'] * down + up) or '(empty)'}\n" for n, (down, up) in columns]
    return (
        "The columns, each from its first card to its last. Cards move from the right-hand end.\n"
        f"{''.join(lines)}"
        f"Deals left: {view['deals_left']}. Runs completed: {view['runs']}. "
        f"Moves: {view['moves']}.\n"
    )


def complaint(reason: object, tries_left: int) -> str:
    return f"That answer can't be played: {reason}. Tries left: {tries_left}.\n"

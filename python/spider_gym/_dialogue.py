"""One turn of the game in words: what a language model is told, and what its answer means."""

import re
from typing import Any

from ._env import SpiderEnv
from ._plans import SpiderPlanEnv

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

_COLUMN = r"(?:col(?:umn)?\.?\s*)?#?(\d{1,3})"
_ARROW = r"(?:[-=]*>|\u2192|(?:on|in)?to\b)"
#: Keeps a move's first column from being taken for a plan's number.
_NO_MOVE = rf"\b(?!\s*(?:{_ARROW}\s*{_COLUMN}|cards?\b))"
_PLAN = re.compile(rf"(?:\b(?:plan|option)\W{{0,5}}(?:number\s*)?|boxed\W+)(\d{{1,4}}){_NO_MOVE}")
_SHIFT = re.compile(
    rf"(?:(\d{{1,2}})\s+cards?\s+from\s+)?\b{_COLUMN}\s*{_ARROW}\s*{_COLUMN}"
    r"(?:\s*:\s*(\d{1,2})\b|\W{1,3}(\d{1,2})\s+cards?)?"
)
# These two can't be taken back, so a line that only mentions them doesn't count.
_I_WILL = r"^\W*(?:(?:so|now|move|action|boxed|i|will|ll|let\W?s|choose to)\W+)*"
_DEAL = re.compile(rf"{_I_WILL}deal\b(?!.*\?)")
_RESIGN = re.compile(rf"{_I_WILL}(?:resign|give up)\W*$")
_NUMBER = re.compile(r"^\W*(\d{1,4})\W*$")
_FIRST_NUMBER = re.compile(rf"^\W*(\d{{1,4}}){_NO_MOVE}")
_ANSWER = re.compile(r"\banswer(?:\W{0,2}:|\s+is\b:?|\W*$)", re.MULTILINE)
#: Of a long reply, only the end is read.
MAX_REPLY = 20_000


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
        text = reply.lower().rpartition("</think>")[2].partition("<think>")[0][-MAX_REPLY:]
        text = re.sub(r"[*`_]", "", text).replace("&gt;", ">")
        before, *answers = _ANSWER.split(text)
        # The line after each "Answer:", from the last, and then all lines from the last.
        marked = [(answer.strip().partition("\n")[0], _FIRST_NUMBER) for answer in answers[::-1]]
        others = [(line, _NUMBER) for line in "\n".join([before, *answers]).splitlines()[::-1]]
        for line, number in marked + others:
            patterns = [_PLAN, _SHIFT, _DEAL, _RESIGN] + [number] * bool(self.plans)
            if found := [match for pattern in patterns if (match := pattern.search(line))]:
                return self._moves_of(min(found, key=lambda match: match.start()))
        raise ValueError("it names no move" + " or plan" * bool(self.plans))

    def _moves_of(self, choice: re.Match[str]) -> list[str]:
        if choice.re is _RESIGN:
            return ["resign"]
        if choice.re is _DEAL:
            return [self._legal("deal")]
        if choice.re is _SHIFT:
            count = choice[1] or choice[4] or choice[5]
            return [self._legal(f"{choice[2]}>{choice[3]}" + (f":{count}" if count else ""))]
        if not 1 <= int(choice[1]) <= len(self.plans):
            raise ValueError(f"there is no plan {choice[1]}: {len(self.plans)} are listed")
        return list(self.plans[int(choice[1]) - 1]["moves"])

    def _legal(self, move: str) -> str:
        env = SpiderEnv.from_view(self.view, 0)
        return env.move_of(env.action_of(move)) or move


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

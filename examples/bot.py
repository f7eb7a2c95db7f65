"""A bot in any language: spider eval --agent "exec:python3 examples/bot.py" --suits 1"""

import json
import sys
from typing import Any

RANKS = "A23456789TJQK"


def appeal(move: str, columns: list[list[str]]) -> int:
    """Likes to take cards off a wrong rank, high ones first, and else deals."""
    if move == "deal":
        return 1
    source, target, count = map(int, move.replace(">", ":").split(":"))
    cards, onto = columns[source - 1], columns[target - 1]
    rank = RANKS.index(cards[-count][0])
    under = RANKS.index(cards[-count - 1][0]) if len(cards) > count else None
    if not onto:
        return 0 if under is None else 2 + (under != rank + 1)
    return 0 if under == rank + 1 else 4 + rank


def choose(view: dict[str, Any]) -> str:
    best: str = max(view["legal"], key=lambda move: appeal(move, view["face_up"]))
    return best if appeal(best, view["face_up"]) and view["moves"] < 300 else "resign"


for line in sys.stdin:
    message = json.loads(line)
    answer = {"move": choose(message)} if message["type"] == "turn" else {"protocol": 1}
    print(json.dumps(answer), flush=True)

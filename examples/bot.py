"""A bot in any language: spider eval --agent "exec:python3 examples/bot.py" --suits 1"""

import json
import sys
from typing import Any

RANKS = "A23456789TJQK"


def appeal(move: str, view: dict[str, Any]) -> int:
    """Likes to move whole blocks, high ones first. Then it deals, or fills a gap so that it can."""
    if move == "deal":
        return 2
    source, target, count = map(int, move.replace(">", ":").split(":"))
    cards, is_gap = view["face_up"][source - 1], not view["face_up"][target - 1]
    rank = RANKS.index(cards[-count][0])
    if len(cards) > count and RANKS.index(cards[-count - 1][0]) == rank + 1:
        return int(is_gap and count == 1 and view["deals_left"] > 0)
    if len(cards) == count and not view["face_down"][source - 1]:
        return 0 if is_gap or (count == 1 and view["deals_left"]) else 4 + rank
    return 3 if is_gap else 4 + rank


def choose(view: dict[str, Any]) -> str:
    best: str = max(view["legal"], key=lambda move: appeal(move, view))
    return best if appeal(best, view) else "resign"


for line in sys.stdin:
    message = json.loads(line)
    answer = {"move": choose(message)} if message["type"] == "turn" else {"protocol": 1}
    print(json.dumps(answer), flush=True)

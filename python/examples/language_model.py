"""Evaluates a language model behind any endpoint that speaks OpenAI's chat protocol.

    python language_model.py --url http://localhost:8000/v1 --model NAME --record games.jsonl

A key in OPENAI_API_KEY is sent to that address. `spider replay games.jsonl` then shows each game
with the model's comments, and `--resume` goes on after a stop.
"""

import argparse
import json
import os
import time
import urllib.request
from urllib.error import HTTPError

import spider_gym

#: Seconds to wait before asking again, when the endpoint is busy or out of reach.
PAUSES = (1, 4, 16)


def ask(url: str, model: str, messages: list[dict[str, str]]) -> str:
    body = json.dumps({"model": model, "messages": messages}).encode()
    request = urllib.request.Request(f"{url.rstrip('/')}/chat/completions", body)
    request.add_header("Content-Type", "application/json")
    if key := os.environ.get("OPENAI_API_KEY"):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    pauses = list(PAUSES)
    while True:
        try:
            with urllib.request.urlopen(request, timeout=600) as response:
                return json.load(response)["choices"][0]["message"]["content"] or ""
        except OSError as error:
            is_final = isinstance(error, HTTPError) and error.code < 500 and error.code != 429
            if is_final or not pauses:
                raise SystemExit(f"{request.full_url}: {error}") from error
            time.sleep(pauses.pop(0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", required=True, help="the part before /chat/completions")
    parser.add_argument("--model", required=True)
    parser.add_argument("--suits", type=int, default=1)
    parser.add_argument("--deals", default="1-20")
    parser.add_argument("--plans", type=int, default=8, help="0 leaves only single moves")
    parser.add_argument("--threads", type=int, default=4, help="games to play at once")
    parser.add_argument("--record", help="a file for the games")
    parser.add_argument("--resume", action="store_true")
    args = parser.parse_args()

    def new_agent(seed: int) -> spider_gym.TextAgent:
        return spider_gym.TextAgent(lambda chat: ask(args.url, args.model, chat), plans=args.plans)

    report = spider_gym.evaluate(
        spider_gym.PerGame(new_agent, name=args.model, settings={"plans": args.plans}),
        against="heuristic",
        suits=args.suits,
        deals=args.deals,
        record=args.record,
        resume=args.resume,
        move_limit=1000,
        threads=args.threads,
        batch_size=args.threads,
    )
    print(report)


if __name__ == "__main__":
    main()

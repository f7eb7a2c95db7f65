"""Evaluates a language model behind any endpoint that speaks OpenAI's chat protocol.

    python language_model.py --url http://localhost:8000/v1 --model NAME --record games.jsonl

It needs `pip install openai`. A key in OPENAI_API_KEY is sent to that address. `spider replay
games.jsonl` then shows each game with the model's comments, and `--resume` goes on after a stop.
"""

import argparse
import os
from typing import Any

import openai

import spider_gym

#: How often to ask again after a failure. The client waits for as long as the endpoint tells it to.
RETRIES = 5


class NoReply(Exception):
    """It ends the evaluation, so that no game is played or lost by it."""


def ask(client: openai.OpenAI, messages: Any, **request: Any) -> str:
    for _ in range(1 + RETRIES):
        response = client.chat.completions.create(messages=messages, **request)
        # Endpoints stray from the protocol, and some send their errors with the status 200.
        if not (choices := getattr(response, "choices", None)):
            raise NoReply(f"it sent no reply, but {getattr(response, 'error', response)!s:.500}")
        text, end = getattr(choices[0].message, "content", None), choices[0].finish_reason
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text if part.get("type") == "text")
        if text and text.strip() and end not in ("length", "content_filter", "error"):
            return str(text)
    advice = ": raise --max-tokens" if end == "length" else ""
    raise NoReply(
        f"{1 + RETRIES} replies in a row were cut off or empty, the last by {end}{advice}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", required=True, help="the part before /chat/completions")
    parser.add_argument("--model", required=True)
    parser.add_argument("--suits", type=int, default=1)
    parser.add_argument("--deals", default="1-20")
    parser.add_argument("--plans", type=int, default=8, help="0 leaves only single moves")
    parser.add_argument("--max-tokens", type=int, help="for each reply, thinking included")
    parser.add_argument("--threads", type=int, default=4, help="games to play at once")
    parser.add_argument("--record", help="a file for the games")
    parser.add_argument("--resume", action="store_true")
    args = parser.parse_args()
    key = os.environ.get("OPENAI_API_KEY") or "none"
    client = openai.OpenAI(base_url=args.url, api_key=key, max_retries=RETRIES)
    request = {"model": args.model, "max_completion_tokens": args.max_tokens or openai.omit}

    def new_agent(seed: int) -> spider_gym.TextAgent:
        return spider_gym.TextAgent(lambda chat: ask(client, chat, **request), plans=args.plans)

    try:
        report = spider_gym.evaluate(
            spider_gym.PerGame(new_agent, name=args.model),
            against="heuristic",
            suits=args.suits,
            deals=args.deals,
            record=args.record,
            resume=args.resume,
            move_limit=1000,
            threads=args.threads,
        )
    except (openai.OpenAIError, NoReply) as error:
        raise SystemExit(f"{args.url}: {error} {error.__cause__ or ''}".strip()) from None
    except (ValueError, OSError) as error:
        raise SystemExit(error) from None
    except KeyboardInterrupt:
        raise SystemExit("Stopped. With --record, --resume goes on from here.") from None
    print(report)


if __name__ == "__main__":
    main()

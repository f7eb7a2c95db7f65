"""The game in words."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gymnasium
import pytest
from helpers import TEXT, read_records
from test_examples import run

from spider_gym import SpiderTextEnv


def started(**arguments):
    env = SpiderTextEnv(suits=4, **arguments)
    return env, env.reset(options={"deal": 1})[0]


def test_the_text_has_the_rules_the_table_and_the_plans():
    env, text = started()
    view = env.view()
    assert f"\n1: ## ## ## ## ## {view['face_up'][0][0]}\n" in text
    assert all(words in text for words in ["eight runs", "while a column is empty", *view["legal"]])
    assert len(re.findall(r"^\d+\. .*\((turns a card|deals)", text, re.MULTILINE)) == len(
        env.plans()
    )
    assert "plan" not in started(plans=0)[1].lower()


@pytest.mark.parametrize(
    "reply",
    [
        "{a}>{b}",
        "My plan: {a}>{b}",
        "Answer: {a}>{b}:1 (better than plan 2)",
        " {a} -> {b}:1\n",
        "{a}\u2192{b}",
        "I won't deal or resign.\nMove from column {a} to column {b}.",
        "move 1 card from {a} onto col {b}",
        "<think>plan 2, or deal?</think> `{a} > {b}`",
        "Plan 2 is tempting.\n**Answer:** {a}>{b}\nThen I can deal.",
        '```json\n{{"move": "{a}&gt;{b}"}}\n```',
    ],
)
def test_a_move_is_read_however_it_is_put(reply):
    env, _ = started()
    move = env.view()["legal"][0]
    a, b = re.findall(r"\d+", move)[:2]
    assert not env.step(reply.format(a=a, b=b))[4]["illegal_action"]
    assert env.record()["moves"] == [move]


@pytest.mark.parametrize(
    "reply",
    [
        "plan 2",
        "2",
        "Answer: Plan #2 (1>2 deal)",
        '{"plan": 2}',
        "Option 2.",
        "plan 2\nThis is better than a deal.",
        "Final answer\nplan 2\nNot plan 1.",
        "Answer: plan 2\n\nI hope this answer is helpful!",
        "Answer: 2 (turns a card in column 4)",
        "Answer: plan 2 -> turns a card",
        "\\boxed{2}",
    ],
)
def test_a_plan_is_read_however_it_is_put(reply):
    env, _ = started()
    moves = env.plans()[1]["moves"]
    env.step(reply)
    assert env.record()["moves"] == moves


@pytest.mark.parametrize(
    ("reply", "moves"),
    [
        ("I\u2019ll deal a new row.", ["deal"]),
        ('{"move": "deal"}', ["deal"]),
        ("It is too early to deal.", []),
        ("I can\u2019t deal yet", []),
        ("Deal? Hmm.", []),
        ("<think>maybe plan 1 or", []),
    ],
)
def test_a_deal_or_a_thought_that_is_only_mentioned_is_not_played(reply, moves):
    env, _ = started()
    env.step(reply)
    assert env.record()["moves"] == moves


def test_a_bad_answer_gets_its_reason_and_only_so_many_retries():
    env = gymnasium.make(TEXT, suits=4, retries=2)
    env.reset(seed=0)
    for reply, reason in (
        ("plan 99", "there is no plan 99"),
        ("3>3", "their own column"),
        ("Deal!", ""),
    ):
        text, reward, terminated, _, info = env.step(reply)
        assert reason in info["reason"]
        assert (reason in text, reward, terminated, info["illegal_action"]) == (
            True,
            0,
            False,
            bool(reason),
        )
    ends = [env.step("Never resign! " + "1 " * 100_000 + "\u2660")[2] for _ in range(3)]
    assert ends == [False, False, True]
    assert env.unwrapped.record()["forfeit"].startswith("3 bad answer(s)")

    env.reset()
    assert env.step("I resign.")[2]
    assert "forfeit" not in env.unwrapped.record()


class Model(BaseHTTPRequestHandler):
    """It is busy once, and rambles before it takes the first plan."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], request["model"]))
        reply = "Hmm." if len(request["messages"]) == 1 else "Safe. Answer: plan 1"
        if "Plans" not in request["messages"][0]["content"]:
            reply = "resign"
        self.send_response(429 if len(self.server.seen) == 1 else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    def log_message(self, *arguments):
        pass


def test_the_example_plays_an_endpoint(spider, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    path = tmp_path / "games.jsonl"
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/"
        run(
            "language_model.py", "--url", url, "--model", "mock", "--deals", "1-2", "--record", path
        )
        server.shutdown()
    assert set(server.seen) == {("/v1/chat/completions", "Bearer secret", "mock")}
    games = read_records(path)[::2]
    assert all(len(game["moves"]) > 50 and "forfeit" not in game for game in games)
    assert games[0]["move_notes"][0]["refused"] == ["Hmm."]
    assert games[0]["settings"] == {"plans": 8}
    assert "comment: Safe. Answer: plan 1" in spider("replay", path, "--game", 1)

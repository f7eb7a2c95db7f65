"""The game in words."""

import itertools
import json
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gymnasium
import numpy as np
import pytest
from conftest import ROOT
from helpers import TEXT, play_out, read_records

import spider_gym
from spider_gym import PerGame, SpiderTextEnv, TextAgent, evaluate


def started(**arguments):
    env = SpiderTextEnv(suits=4, **arguments)
    return env, env.reset(options={"deal": 1})[0]


def test_the_text_has_the_rules_the_table_and_the_plans():
    env, text = started()
    view = env.view()
    assert f"\n1: ## ## ## ## ## {view['face_up'][0][0]}\n" in text
    assert all(words in text for words in ["eight runs", "while a column is empty", *view["legal"]])
    assert len(re.findall(r"^\d+\. .*\(.*(turns a card|deals)", text, re.MULTILINE)) == len(
        env.plans()
    )
    assert "plan" not in started(plans=0)[1].lower()


@pytest.mark.parametrize(
    "reply",
    [
        "{a}>{b}",
        "Answer: {a}>{b}:1 (it frees column 4)",
        "<answer>\n{a}>{b}\n</answer> That is all.",
        "$\\boxed{{{a} \\to {b}}}$",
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
        "Answer: Plan #2",
        '{"plan": 2}',
        '{"answer": 2}',
        "Option 2.",
        "I choose plan 2.",
        "<answer>2</answer>",
        "Plan 1 is tempting. <answer>plan 2",
        "Final answer: the best is \\boxed{\\text{Plan 2}}",
        "Final answer:\nplan 2\nNot plan 1.",
        "Answer: plan 1\nNo, wait.\nAnswer: plan 2",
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
        ("Deal would be bad here", []),
        ("Plan 1 is tempting, but I choose plan 2", []),
        ("plan 2\nThis is better than a deal.", []),
        ("Answer: plan -1", []),
        ("Answer: plan 1.5", []),
        ("Answer: not plan 1", []),
        ("Answer: plan 1 or plan 2", []),
        ("Answer: 1 (or 2)", []),
        ("Answer: deal would be bad", []),
        ("\\boxed{1} or \\boxed{2}", []),
        ("plan 1\nAnswer: I don't know", []),
        ("Answer: hmm\nplan 1", []),
        ("\\boxed{1", []),
    ],
)
def test_a_choice_that_is_only_mentioned_is_not_played(reply, moves):
    env, _ = started()
    assert env.step(reply)[4]["illegal_action"] == (not moves)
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


def test_other_processes_give_the_same_text():
    apart, together = (gymnasium.make_vec(TEXT, 2, mode) for mode in ("async", "sync"))
    first = apart.reset(seed=0)[0]
    assert first == together.reset(seed=0)[0]
    assert apart.step(("deal", "1"))[0] == together.step(("deal", "1"))[0] != first
    apart.close()


@pytest.mark.parametrize(("reply", "error"), [(None, TypeError), (" ", ValueError)])
def test_no_text_is_an_error_and_not_a_loss(reply, error):
    with pytest.raises(error, match="`ask` must return the text"):
        evaluate(PerGame(lambda seed: TextAgent(lambda chat: reply)), suits=1, deals=1)


def reply_of(content, end="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": end}]}


class Model(BaseHTTPRequestHandler):
    """It gives its server's `faults` first. Then it rambles before it takes the first plan."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((time.monotonic(), self.headers["Authorization"], request))
        chat = request["messages"]
        reply = "<think>Secret.</think>Hmm." if len(chat) == 1 else "Safe. Answer: plan 1"
        reply = reply if "Plans" in chat[0]["content"] else "resign"
        status, body = next(self.server.faults, reply_of([{"type": "text", "text": reply}]))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", "2")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        example = [sys.executable, ROOT / "python" / "examples" / "language_model.py"]
        url = f"http://127.0.0.1:{server.server_port}/v1/"
        flags = f"--url {url} --model mock --deals 1-2 --threads 1 --resume --record".split()

        def play(faults):
            server.seen, server.faults = [], iter(faults)
            command = [*example, *flags, tmp_path / "games.jsonl"]
            return subprocess.run(command, capture_output=True, text=True), server.seen

        yield play
        server.shutdown()


def test_the_example_plays_an_endpoint(spider, tmp_path, endpoint):
    done, seen = endpoint([(429, {}), reply_of("Answer: resign", "length"), reply_of(None)])
    assert done.returncode == 0, done.stderr
    assert seen[1][0] - seen[0][0] >= 2
    assert {(key, request["model"]) for _, key, request in seen} == {("Bearer secret", "mock")}
    assert seen[4][2]["messages"][1]["content"] == "Hmm."
    games = read_records(tmp_path / "games.jsonl")[::2]
    assert all(len(game["moves"]) > 50 and "forfeit" not in game for game in games)
    assert games[0]["move_notes"][0]["refused"] == ["<think>Secret.</think>Hmm."]
    assert games[0]["settings"]["plans"] == 8
    assert "comment: Safe. Answer: plan 1" in spider("replay", tmp_path / "games.jsonl")

    again, seen = endpoint([])
    assert ("Reused 4 game(s)" in again.stderr, seen) == (True, [])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((400, {"error": {"message": "no such model"}}), "no such model"),
        ((200, {"error": {"message": "out of credit"}}), "out of credit"),
        (reply_of("Answer: plan 1", "length"), "--max-tokens"),
    ],
)
def test_a_failed_request_is_no_move_and_no_loss(fault, cause, tmp_path, endpoint):
    done, _ = endpoint(itertools.repeat(fault))
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert read_records(tmp_path / "games.jsonl") == []


def test_the_rules_can_be_told_once_and_a_bad_answer_can_cost():
    usual = gymnasium.make(TEXT, suits=2).reset(seed=0)[0]
    env = gymnasium.make(TEXT, suits=2, rules="system", penalty=0.25, retries=1)
    text, _ = env.reset(seed=0)
    system = env.unwrapped.system_message()
    assert "2 suit(s)" in system
    assert not set(text.split("\n")) & set(system.split("\n")) - {""}
    assert set(usual.split("\n")) == set((text + system).split("\n"))
    assert env.step("deal")[1] == 0
    assert [env.step("no idea")[1:3] for _ in range(2)] == [(-0.25, False), (-0.25, True)]
    settings = {"observation": "text", "plans": 8, "retries": 1, "rules": "system"}
    assert env.unwrapped.record()["settings"] == settings

    chats = []
    agent = spider_gym.TextAgent(lambda chat: chats.append(chat) or "deal", rules="system")
    env.reset(seed=0)
    agent.choose(env.unwrapped.view())
    assert chats == [[{"role": "system", "content": system}, {"role": "user", "content": text}]]
    for bad in ({"penalty": -1}, {"rules": "once"}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            gymnasium.make(TEXT, **bad)


@pytest.mark.parametrize("plans", [0, 8])
def test_a_bot_s_replies_win_a_game_of_text(plans):
    env = gymnasium.make(TEXT, suits=1, plans=plans, layout={"runs": 3, "stock": 1})
    teacher = spider_gym.Bot("neural:effort=0.01")
    env.reset(seed=0)
    steps = play_out(env, lambda: teacher.act(env))
    assert not any(info["illegal_action"] for *_, info in steps)
    assert steps[-1][1] == 1


def test_a_bot_judges_replies():
    env, judge = gymnasium.make(TEXT, suits=4), spider_gym.Bot("neural")
    env.reset(seed=1)
    listed = judge.judge(env)
    second, resigned, bad = judge.judge(env, ["I like it. Answer: plan 2", "resign", "plan 99"])
    assert (len(listed), second, resigned) == (len(env.unwrapped.plans()), listed[1], 0)
    assert np.isnan(bad)

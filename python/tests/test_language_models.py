"""`verifiers` and a real model. `docs/contributing.md` says how to run these."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import read_records

import spider_gym

pytestmark = pytest.mark.on_request
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Endpoint(BaseHTTPRequestHandler):
    """It babbles once, and then always picks the first plan. Its replies are streamed."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.chats.append(chat := request["messages"])
        message = {"role": "assistant", "content": "Hm." if len(chat) == 2 else "Answer: plan 1"}
        reply = {"id": "1", "created": 0, "model": "mock"}
        reply["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        choice = {"index": 0, "finish_reason": "stop", "delta": message}
        chunk = json.dumps(reply | {"object": "chat.completion.chunk", "choices": [choice]})
        body = f"data: {chunk}\n\ndata: [DONE]\n\n".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def test_verifiers_plays_a_game_and_scores_it(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
    server.chats = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    scripts, layout = Path(sys.executable).parent, {"runs": 1, "stock": 0}
    flags = {
        "--model": "mock",
        "--client.base-url": f"http://127.0.0.1:{server.server_port}/v1",
        "--client.api-key-var": "MOCK_KEY",
        "--env.taskset.deals": "2000000",
        "--env.taskset.layout": json.dumps(layout),
        "--env.judge": "neural:effort=0.01",
    }
    words = [word for pair in flags.items() for word in pair]
    command = [scripts / "vf-eval", "spider-gym-verifiers", "--no-push", "--no-rich", *words]
    # With `uv` on the path and this setting, it fetches no installer and no Python.
    env = os.environ | {"MOCK_KEY": "none", "UV_PYTHON_DOWNLOADS": "never"}
    env["PATH"] = f"{scripts}{os.pathsep}{env['PATH']}"
    try:
        subprocess.run(command, cwd=tmp_path, env=env, check=True, timeout=280)
    finally:
        server.shutdown()

    [episode] = read_records(next(tmp_path.rglob("traces.jsonl")))
    [trace] = episode["traces"]
    assert trace["ok"], trace["errors"]
    game = spider_gym.SpiderTextEnv(layout=layout, rules="system", penalty=0.1)
    told, rewards = [game.reset(options={"deal": 2000000})[0]], []
    for reply in ["Hm.", *["plan 1"] * (len(server.chats) - 1)]:
        text, reward, terminated, *_ = game.step(reply)
        told.append(text)
        rewards.append(reward)
    assert terminated
    system, *rest = server.chats[-1]
    assert (system["role"], system["content"].strip()) == ("system", game.system_message().strip())
    assert [message["content"] for message in rest[::2]] == told[:-1]
    assert "2000000" not in json.dumps(server.chats)
    assert trace["info"]["record"] == game.record("language model")
    assert [turn["reward"] for turn in trace["info"]["turns"]] == rewards
    assert trace["rewards"]["game"]["score"] == pytest.approx(sum(rewards))
    regrets = [turn["regret"] for turn in trace["info"]["turns"]]
    assert trace["rewards"]["judge"]["score"] == pytest.approx(-sum(regrets))
    assert (trace["metrics"]["bad_answers"], regrets[0]) == (1, 0)


def test_a_real_model_is_heard_and_recorded(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(MODEL)
    model, replies = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32"), []

    def ask(chat):
        # So small a model needs its answer begun for it.
        begun = [*chat, {"role": "assistant", "content": "Answer: plan"}]
        prompt = tokens.apply_chat_template(begun, continue_final_message=True, return_tensors="pt")
        said = model.generate(**prompt, max_new_tokens=2, do_sample=False)
        replies.append("Answer: plan" + tokens.decode(said[0, prompt["input_ids"].shape[1] :]))
        return replies[-1]

    path = tmp_path / "games.jsonl"
    agent = spider_gym.PerGame(
        lambda _: spider_gym.TextAgent(ask, plans=4, retries=1, rules="system"), name=MODEL
    )
    terms = {"suits": 1, "layout": {"runs": 2, "stock": 1}, "deals": 1000000, "move_limit": 40}
    print(spider_gym.evaluate(agent, record=path, **terms), replies)
    [game] = read_records(path)
    assert len(spider_gym.replay(game)) == len(game["moves"]) > 0
    assert game["move_notes"][0]["comment"] in replies
    assert game["settings"] == {"observation": "text", "plans": 4, "retries": 1, "rules": "system"}

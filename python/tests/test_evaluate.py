import hashlib
import json
import signal
import threading
import time

import numpy as np
import pytest
from helpers import play_out, policy, read_records, untimed

from spider_gym import DEAL, RESIGN, PlanPolicy, SpiderEnv, evaluate


def test_bots_get_the_records_and_statistics_of_spider_eval(spider, tmp_path):
    ours, theirs = tmp_path / "ours.jsonl", tmp_path / "theirs.jsonl"
    deals = "1-9,pysol:3,4"
    with pytest.warns(UserWarning, match="listed twice"):
        report = evaluate(
            "random", against=["heuristic"], deals=deals, seed=5, batch_size=4, record=ours
        )
    flags = ["--deals", deals, "--seed", 5, "--record", theirs, "--json"]
    printed = json.loads(spider("eval", "--agent", "random", "--agent", "heuristic", *flags))
    assert untimed(report) == untimed(printed)
    assert ours.read_text() == theirs.read_text()
    assert all(row["ms_per_game"] > 0 for row in report["results"])
    assert str(report).startswith("agent ")


@pytest.mark.parametrize("observation", ["features", "compact"])
def test_a_policy_plays_as_it_does_in_the_environment(spider, tmp_path, observation):
    path, weights = tmp_path / "games.jsonl", tmp_path / "net.zip"
    weights.write_bytes(b"weights")
    settings = {"observation": observation, "move_limit": 80, "mask": {"forbid_repeats": True}}
    where = {"suits": 2, "deals": range(1, 8), "record": path, "batch_size": 3}
    report = evaluate(policy, name="mine", against="greedy", weights=weights, **where, **settings)
    assert untimed(report) == json.loads(spider("report", path, "--json"))

    env, records = SpiderEnv(suits=2, **settings), read_records(path)[::2]
    assert [record["deal"] for record in records] == list("1234567")
    for record in records:
        env.reset(options={"deal": record["deal"]})
        play_out(env, lambda: policy(env.step(0)[0][None], env.action_masks()[None])[0])
        assert record.items() >= env.record("mine").items()
        assert record["weights"] == hashlib.sha256(b"weights").hexdigest()


def test_a_bot_is_not_taken_for_the_weights_beside_it():
    with pytest.raises(ValueError, match="neural:PATH"):
        evaluate("neural", weights="mine.safetensors")


def test_an_illegal_action_forfeits_only_its_game(tmp_path):
    turns = iter([[DEAL, 100, 999, RESIGN], [DEAL]])
    path, where = tmp_path / "games.jsonl", {"suits": 1, "deals": "1-4", "move_limit": 2}
    with pytest.warns(UserWarning, match="forfeited 2 1-suit.*illegal action 100"):
        evaluate(lambda *_: next(turns), record=path, **where)
    ends = [(game["result"], "forfeit" in game) for game in read_records(path)]
    assert ends == [
        ("truncated", False),
        ("resigned", True),
        ("resigned", True),
        ("resigned", False),
    ]


def test_deals_come_as_ids_ranges_positions_and_files(spider, tmp_path):
    positions = spider("deal", "--suits", 2, "--deals", "3-5", "--json")
    (tmp_path / "7").write_text(positions)
    listed = [json.loads(line) for line in positions.splitlines()]
    sets = ["3-5", range(3, 6), np.arange(3, 6), ["3", 4, 5], tmp_path / "7", listed]
    reports = [untimed(evaluate(policy, suits=2, deals=deals, move_limit=50)) for deals in sets]
    assert reports == [reports[0]] * len(sets)
    assert reports[0]["results"][0]["games"] == 3

    won = {"suits": 1, "columns": [[]] * 10, "face_down": [0] * 10, "stock": []}
    assert evaluate(policy, suits=1, deals=won)["results"][0]["wins"] == 1


def test_an_endless_set_starts_at_once_and_an_error_keeps_the_games_so_far(tmp_path):
    divisors = iter([1, 1, 1, 0])
    with pytest.raises(ZeroDivisionError):
        evaluate(
            lambda seen, _: np.full(len(seen), RESIGN // next(divisors)),
            deals=range(1, 2**64),
            record=tmp_path / "games.jsonl",
            batch_size=2,
        )
    assert len(read_records(tmp_path / "games.jsonl")) == 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"suits": 3}, "1, 2 or 4"),
        ({"suits": []}, "no mode"),
        ({"deals": "9-1"}, "backwards"),
        ({"deals": [(17, 2)]}, "not the list"),
        ({"deals": []}, "no deals"),
        ({"batch_size": 0}, "batch_size"),
        ({"move_cost": float("nan")}, "move_cost"),
        ({"batch_size": 10**30}, "batch_size"),
        ({"move_limt": 5}, "move_limt"),
        ({"against": "greedy", "name": "greedy"}, "share a name"),
    ],
)
def test_bad_arguments_are_named_before_a_file_is_made(tmp_path, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(policy, record=tmp_path / "games.jsonl", **arguments)
    assert not list(tmp_path.iterdir())


def test_ctrl_c_keeps_finished_games_and_resuming_gives_an_unbroken_run(tmp_path):
    broken, whole = tmp_path / "broken.jsonl", tmp_path / "whole.jsonl"
    terms = {"against": "greedy", "suits": [4, 1], "deals": "1-12", "move_limit": 60, "name": "q"}
    sizes = []

    def quitter(observations, masks):
        sizes.append(len(masks))
        if len(masks) < fewest:
            raise KeyboardInterrupt
        return np.where(observations.sum(axis=1).round() % 7 == 0, RESIGN, masks.argmax(axis=1))

    fewest = 9
    with pytest.raises(KeyboardInterrupt):
        evaluate(quitter, record=broken, **terms)
    assert len(read_records(broken)) == 12 - sizes[-1]
    fewest, kept = 0, 12 - sizes[-1]
    resumed = evaluate(quitter, record=broken, resume=True, batch_size=5, **terms)
    assert resumed.reused == kept
    assert untimed(resumed) == untimed(evaluate(quitter, record=whole, **terms))
    assert broken.read_text() == whole.read_text()
    fewest = 1000
    assert untimed(evaluate(quitter, record=broken, resume=True, **terms)) == untimed(resumed)
    fewest = 0
    with pytest.warns(UserWarning, match="nothing was resumed"):
        evaluate(quitter, record=broken, resume=True, seed=1, **terms)


def test_ctrl_c_does_not_wait_for_a_bot_that_is_thinking(tmp_path):
    bot, path = tmp_path / "bot.sh", tmp_path / "games.jsonl"
    answer = """read line; echo '{"protocol":1,"move":"resign"}'"""
    bot.write_text(
        f'for n in 1 2 3 4 5; do {answer}; done; touch "$0.busy"; '
        'while [ ! -e "$0.stopped" ]; do sleep 0.1; done'
    )

    def interrupt():
        while not (tmp_path / "bot.sh.busy").exists():
            time.sleep(0.01)
        time.sleep(0.5)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        evaluate(f"exec:sh {bot},seconds=86400", suits=1, threads=1, record=path)
    (tmp_path / "bot.sh.stopped").touch()
    assert len(read_records(path)) == 2


def test_a_program_that_cannot_start_is_an_error():
    with pytest.raises(RuntimeError, match=r"standard error ends: .*missing\.sh"):
        evaluate("exec:sh missing.sh", deals=1)


@pytest.mark.parametrize("by_plans", [False, True])
def test_a_policy_can_ask_which_game_each_row_is(by_plans, tmp_path):
    def played(batch_size):
        turns = {}

        def recurrent(observations, masks, games):
            assert len(set(games)) == len(masks)
            turns.update({game: turns.get(game, 0) + 1 for game in games})
            return [
                np.flatnonzero(own)[turns[game] % own.sum()]
                for game, own in zip(games, masks, strict=True)
            ]

        path = tmp_path / f"{batch_size}.jsonl"
        player = PlanPolicy(recurrent) if by_plans else recurrent
        terms = {"suits": [1, 2], "deals": "1-5", "move_limit": 150, "name": "mine"}
        evaluate(player, batch_size=batch_size, record=path, **terms)
        assert len(turns) == 10
        return [game["moves"] for game in read_records(path)], set(turns)

    (together, first), (alone, second) = played(5), played(1)
    assert together == alone
    # Numbers that came again could tell of the deals.
    assert not first & second

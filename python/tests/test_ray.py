import os
import signal
import socket
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import ray
from helpers import policy, read_records, untimed
from ray.cluster_utils import Cluster

from spider_gym import RESIGN, Bot, PerGame, Search, evaluate

TERMS = {"against": "heuristic", "suits": [1, 4], "deals": "1-24", "move_limit": 300}


def games_in(path):
    """Whichever function played them."""
    return [game | {"content": None} for game in read_records(path)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@pytest.mark.parametrize("is_client", [False, True])
def test_two_nodes_give_one_machines_results_though_a_worker_and_a_node_die(
    is_client, ray_home, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    # With it, gRPC can crash the server that Ray forks for a client.
    monkeypatch.setenv("GRPC_ENABLE_FORK_SUPPORT", "0")
    quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    head = {"num_cpus": 1, "include_dashboard": False, "_system_config": quick}
    port = head["ray_client_server_port"] = free_port() if is_client else None
    cluster = Cluster(initialize_head=True, head_node_args=head)
    address = f"ray://127.0.0.1:{port}" if is_client else cluster.address
    # Only this node has the cores that the tasks ask for at first.
    doomed = cluster.add_node(num_cpus=2)
    doomed_id, killed, busy = doomed.node_id, tmp_path / "killed", tmp_path / "busy"

    scratch = np.zeros(100_000)

    def mortal(observations, masks):
        scratch[0] += 1
        if ray.get_runtime_context().get_node_id() == doomed_id:
            busy.touch()
            time.sleep(120)
        elif not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return policy(observations, masks)

    def pull_the_plug():
        while not busy.exists():
            time.sleep(0.05)
        cluster.remove_node(doomed, allow_graceful=False)

    plug = threading.Thread(target=pull_the_plug, daemon=True)
    plug.start()
    paths = tmp_path / "cluster.jsonl", tmp_path / "alone.jsonl"
    terms = {"record": paths[0], "batch_size": 4, "threads": 64, **TERMS}
    try:
        with pytest.warns(UserWarning, match="no node has 64 cores"):
            spread = evaluate(mortal, ray=address, **terms)
        assert not ray.is_initialized()
        assert killed.exists()
        assert busy.exists()
        plug.join()
    finally:
        cluster.shutdown()
    assert untimed(spread) == untimed(evaluate(policy, record=paths[1], **TERMS))
    assert games_in(paths[0]) == games_in(paths[1])


def test_a_task_that_is_always_killed_for_memory_fails(ray_home):
    scarce = {"memory_usage_threshold": 0.001, "memory_monitor_refresh_ms": 100}
    ray.init("local", num_cpus=1, include_dashboard=False, _system_config=scarce)
    try:
        with pytest.raises(ray.exceptions.OutOfMemoryError):
            evaluate(lambda *_: time.sleep(120), ray=True, suits=1, deals=1)
    finally:
        ray.shutdown()


def test_ray_starts_locally_and_stops_after_a_policys_error(ray_home):
    def faulty(observations, masks):
        raise KeyError(os.getpid())

    with pytest.raises(KeyError) as raised:
        evaluate(faulty, ray=True, **TERMS)
    assert raised.value.args != (os.getpid(),)
    assert not ray.is_initialized()


def test_workers_get_a_bots_own_weights_and_refuse_a_program_that_differs(ray_home, tmp_path):
    weights, script = tmp_path / "weights.toml", tmp_path / "bot.sh"
    weights.write_text("format = 1\n")
    script.write_text("""while read line; do echo '{"protocol":1,"move":"resign"}'; done""")
    bot, terms = Bot(f"heuristic:weights={weights}"), {"suits": 1, "deals": "1-4"}
    here = evaluate(bot, **terms)
    weights.unlink()

    def editor(_, masks):
        script.write_text(script.read_text() + " ")
        return [RESIGN] * len(masks)

    ray.init("local", num_cpus=1, include_dashboard=False)
    try:
        assert untimed(evaluate(bot, ray=True, **terms)) == untimed(here)
        with pytest.raises(RuntimeError, match="different files"):
            evaluate(editor, against=f"exec:sh {script}", ray=True, batch_size=2, **terms)
    finally:
        ray.shutdown()


def test_games_on_ray_are_recorded_as_they_end_and_the_run_resumes(ray_home, tmp_path):
    broken, whole, mended = (tmp_path / name for name in ("broken", "whole", "mended"))
    terms = {"suits": 1, "deals": "1-6", "batch_size": 4}

    class Quitter:
        made = 0

        def __init__(self, seed):
            Quitter.made += 1

        def choose(self, view):
            # The fourth game of the first task fails, once all five others are in the file.
            if Quitter.made == 4 and not mended.exists():
                for _ in range(600):
                    if broken.read_text().count("\n") == 5:
                        raise KeyError
                    time.sleep(0.1)
            return "resign"

    player = PerGame(Quitter, name="quitter")
    ray.init("local", num_cpus=2, include_dashboard=False)
    try:
        with pytest.raises(KeyError):
            evaluate(player, ray=True, record=broken, **terms)
        mended.touch()
        assert evaluate(player, ray=True, record=broken, resume=True, **terms).reused == 5
    finally:
        ray.shutdown()
    evaluate(player, record=whole, **terms)
    assert broken.read_text() == whole.read_text()


def test_a_value_function_and_an_agent_of_ones_own_play_on_ray_as_here(ray_home):
    class Dealer:
        def __init__(self, seed):
            self.moves = ["deal"] * (seed % 5)

        def choose(self, view):
            return [*self.moves, "resign"]

    search = Search(lambda afterstates: afterstates[:, 5::7].mean(1), 0.01)
    terms = {"against": Dealer, "suits": 2, "deals": "1-8", "batch_size": 4, "move_limit": 30}
    assert untimed(evaluate(search, ray=True, **terms)) == untimed(evaluate(search, **terms))

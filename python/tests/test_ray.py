import os
import signal
import threading
import time
from pathlib import Path

import pytest
import ray
from helpers import policy, untimed
from ray.cluster_utils import Cluster

from spider_gym import Bot, _native, evaluate

TERMS = {"against": "heuristic", "suits": [1, 4], "deals": "1-24", "move_limit": 300}


def test_two_nodes_give_one_machines_results_though_a_worker_and_a_node_die(
    ray_home, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    head = {"num_cpus": 1, "include_dashboard": False, "_system_config": quick}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    doomed = cluster.add_node(num_cpus=1)
    doomed_id, killed, busy = doomed.node_id, tmp_path / "killed", tmp_path / "busy"

    def mortal(observations, masks):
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
    try:
        spread = evaluate(mortal, ray=cluster.address, record=paths[0], batch_size=4, **TERMS)
        assert not ray.is_initialized()
        assert killed.exists()
        assert busy.exists()
        plug.join()
    finally:
        cluster.shutdown()
    assert untimed(spread) == untimed(evaluate(policy, record=paths[1], **TERMS))
    assert paths[0].read_text() == paths[1].read_text()


def test_ray_starts_locally_and_stops_after_a_policys_error(ray_home):
    def faulty(observations, masks):
        raise KeyError(os.getpid())

    with pytest.raises(KeyError) as raised:
        evaluate(faulty, ray=True, **TERMS)
    assert raised.value.args != (os.getpid(),)
    assert not ray.is_initialized()


def test_workers_with_other_weights_are_not_pooled(tmp_path):
    weights = tmp_path / "weights.toml"
    weights.write_text("format = 1\n")

    scores, name = _native.Scores(None), f"heuristic:weights={weights}"
    scores.add([Bot(name)._bot.play([1], {"move_limit": 5}, 1)])
    weights.write_text("format = 1\nplay.middle.suited_link = 1\n")
    with pytest.raises(RuntimeError, match="deal 2 with other weights"):
        scores.add([Bot(name)._bot.play([2], {"move_limit": 5}, 1)])

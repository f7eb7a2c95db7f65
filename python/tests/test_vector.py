import copy
import multiprocessing
import pickle
import subprocess
import sys
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics
from helpers import ID, pick

from spider_gym import DEAL, RESIGN, SpiderEnv, SpiderVectorEnv

pytestmark = pytest.mark.filterwarnings("error")
SHORT = {"move_limit": 9, "reward": "shaped", "mask": {"resign": "always"}}


def run(envs, steps=60):
    """The observations of each step, by environment."""
    seen = [envs.step(pick(envs.action_masks(), step))[0] for step in range(steps)]
    return np.stack(seen, axis=1)


def seeded(count, seed=0, **arguments):
    envs = SpiderVectorEnv(count, **SHORT | arguments)
    envs.reset(seed=seed)
    return envs


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.object_:
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("observation", ["features", "feature_bytes", "compact"])
@pytest.mark.parametrize("limit", [{}, {"max_episode_steps": 7}])
def test_it_does_just_what_gymnasiums_loop_over_single_environments_does(mode, observation, limit):
    """That covers final observations, truncation, and the masks after an autoreset."""
    settings = {"suits": 2, "observation": observation, **SHORT, **limit}
    ours = gymnasium.make_vec(ID, 11, autoreset_mode=mode, threads=2, **settings)
    theirs = gymnasium.make_vec(ID, 11, "sync", {"autoreset_mode": mode}, **settings)
    assert isinstance(ours, SpiderVectorEnv)
    assert ours.autoreset_mode is ours.metadata["autoreset_mode"] is mode
    assert_same(ours.reset(seed=list(range(11))), theirs.reset(seed=list(range(11))))

    rng, ends = np.random.default_rng(0), np.zeros(2)
    for _ in range(150):
        masks = ours.action_masks()
        assert masks.any(axis=1).all()
        actions = (masks * rng.random(masks.shape)).argmax(axis=1)
        actions[rng.integers(11)] = 0
        step = ours.step(actions)
        assert_same(step, theirs.step(actions))
        assert (step[-1]["action_mask"] == ours.action_masks()).all()
        ends += step[2].sum(), step[3].sum()
        ended = step[2] | step[3]
        if mode is AutoresetMode.DISABLED and ended.any():
            seen, info = ours.reset(options={"reset_mask": ended})
            expected, expected_info = theirs.reset(options={"reset_mask": ended})
            assert_same(seen, expected)
            assert_same(info["action_mask"][ended], expected_info["action_mask"][ended])
    assert ends.min() > 10


def test_with_no_autoreset_a_finished_game_stays_as_it_ended():
    envs = seeded(2, autoreset_mode="Disabled")
    last = envs.step([RESIGN, DEAL])[0]
    seen, rewards, terminated, _, info = envs.step([DEAL, DEAL])
    assert (seen[0] == last[0]).all()
    assert (rewards[0], terminated.tolist()) == (0, [True, False])
    assert info["illegal_action"].tolist() == [True, False]
    _, info = envs.reset(options={"reset_mask": np.array([False, True])})
    assert np.flatnonzero(info["action_mask"][0]).tolist() == [RESIGN]


def test_games_do_not_depend_on_the_batch_size_or_the_threads():
    expected = run(seeded(40))
    assert (run(seeded(7)) == expected[:7]).all()
    assert (run(seeded(40, threads=3)) == expected).all()


def test_neighbouring_seeds_share_no_deals():
    first = [SpiderVectorEnv(32, suits=4).reset(seed=seed)[0] for seed in range(4)]
    assert len(np.unique(np.concatenate(first), axis=0)) == 4 * 32
    assert (first[1][0] == SpiderEnv(suits=4).reset(seed=1)[0]).all()


def test_nothing_that_a_step_returned_is_ever_written_again():
    envs, kept = seeded(16, autoreset_mode="SameStep"), []
    for salt in range(40):
        step = envs.step(pick(envs.action_masks(), salt))
        # Views alone must hold their memory, while what is dropped may be used again.
        held = [step, (step[0][3], step[4]["action_mask"].T), ()][salt % 3]
        kept.append((held, copy.deepcopy(held)))
    del envs, step
    run(seeded(16))
    assert all(data_equivalence(held, copied, exact=True) for held, copied in kept)


def test_scribbling_on_the_results_changes_no_later_step():
    envs, expected = seeded(8), run(seeded(8), 20)
    for salt in range(20):
        seen, *_, info = envs.step(pick(envs.action_masks(), salt))
        assert (seen == expected[:, salt]).all()
        assert (info["action_mask"] == envs.action_masks()).all()
        seen[:], info["action_mask"][:] = 5, 77


def test_a_step_can_write_into_the_callers_arrays():
    envs, expected = seeded(8), run(seeded(8), 20)
    seen, masks = np.ones((20, 8, 704), np.float32), np.full((20, 8, 222), 9, np.int8)
    for salt in range(20):
        envs.step_into(pick(envs.action_masks(), salt), seen[salt], masks[salt])
        assert (masks[salt] == envs.action_masks()).all()
    assert (seen.swapaxes(0, 1) == expected).all()
    frozen = seen[0].copy()
    frozen.flags.writeable = False
    for bad in (seen[0, :7], seen[0].astype(float), np.asfortranarray(seen[0]), frozen, [0]):
        with pytest.raises(ValueError, match=r"float32 array of shape \(8, 704\)"):
            envs.step_into([DEAL] * 8, bad, masks[0])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif(sys.platform == "win32", reason="it has no fork")
def test_a_forked_child_steps_on_without_its_parents_threads():
    envs, expected = seeded(64, threads=4), run(seeded(64))

    def in_child():
        is_same = (run(envs) == expected).all()
        envs.close()
        sys.exit(0 if is_same else 1)

    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_step_lets_other_threads_run():
    envs, actions = seeded(4096), np.full(4096, DEAL)
    woken, has_run = threading.Event(), []
    thread = threading.Thread(target=lambda: has_run.append(woken.wait()))
    thread.start()
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now only a call that lets go of the lock lets the thread in.
    try:
        woken.set()
        for _ in range(2000):
            if has_run:
                break
            envs.step(actions)
        assert has_run
    finally:
        sys.setswitchinterval(usual)
        thread.join()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_carries_the_whole_state(clone, mode):
    envs = seeded(8, threads=2, autoreset_mode=mode, mask={"forbid_repeats": True})
    run(envs, 9)
    assert (run(clone(envs)) == run(envs)).all()


def test_deals_and_modes_can_be_chosen_for_each_environment():
    envs = SpiderVectorEnv(2, suits=2, observation="compact", move_limit=1, render_mode="ansi")
    seen, _ = envs.reset(options={"deal": [5, "pysol:6"]})
    for row, text, deal in zip(seen, envs.render(), [5, "pysol:6"], strict=True):
        env = SpiderEnv(suits=2, observation="compact", move_limit=1, render_mode="ansi")
        assert (row == env.reset(options={"deal": deal})[0]).all()
        assert text == env.render()
    envs.set_next_suits(4, where=[False, True])
    assert [envs.step([DEAL] * 2)[0][:, 20].tolist() for _ in range(2)] == [[2, 2], [2, 4]]


def test_bad_calls_are_named_and_change_nothing():
    envs = seeded(2, strict_actions=True)
    for actions, error, cause in [
        ([DEAL, 0], InvalidAction, "action 0 in environment 1"),
        ([DEAL], ValueError, "2 actions"),
        ([0.5, 1.5], TypeError, "whole numbers"),
    ]:
        with pytest.raises(error, match=cause):
            envs.step(actions)
    with pytest.raises(ValueError, match="not a deal"):
        envs.reset(options={"deal": [1, "x"]})
    assert (run(envs) == run(seeded(2))).all()
    for action in (222, 256 + DEAL, -1):
        with pytest.raises(ValueError, match=f"no action {action}"):
            seeded(2).step([DEAL, action])
    with pytest.raises(ResetNeeded):
        SpiderVectorEnv(2).step([DEAL, DEAL])
    for arguments in ({"num_envs": 0}, {"num_envs": 10**9}, {"threads": -1}):
        with pytest.raises(ValueError, match="must be from 1 to"):
            SpiderVectorEnv(**arguments)


def test_gymnasiums_vector_wrappers_work_on_it():
    envs = DictInfoToList(RecordEpisodeStatistics(gymnasium.make_vec(ID, 3, move_limit=2)))
    envs.reset(seed=0)
    envs.step(np.full(3, DEAL))
    infos = envs.step(np.full(3, DEAL))[-1]
    assert [(info["episode"]["l"], info["moves"]) for info in infos] == [(2, 2)] * 3


@pytest.mark.parametrize("count", [10**9, 10**30, float("inf")])
def test_a_huge_num_envs_is_named(count):
    with pytest.raises(ValueError, match="num_envs"):
        SpiderVectorEnv(count)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("spare", [50, 1000, 2600])
def test_running_out_of_memory_is_an_exception(spare):
    program = f"""
import resource, spider_gym
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + ({spare} << 20),) * 2)
try:
    envs = spider_gym.SpiderVectorEnv(2**18)
    kept = [envs.reset(seed=0) for _ in range(9)]
except MemoryError:
    print("refused")
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "refused\n"


def test_a_second_thread_is_told_to_have_its_own_environment():
    envs, errors = SpiderVectorEnv(4096), []
    envs.reset(seed=0)

    def step():
        try:
            while not errors:
                envs.step(np.zeros(4096, np.int64))
        except RuntimeError as error:
            errors.append(error)

    other = threading.Thread(target=step)
    other.start()
    step()
    other.join()
    assert "another thread is using this environment" in str(errors[0])

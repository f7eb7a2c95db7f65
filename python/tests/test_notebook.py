import html
import json
import re

import gymnasium
import nbclient
import nbformat
import pytest
from conftest import ROOT
from helpers import ID, PLANS, TEXT, twin_of

import spider_gym


def test_the_notebook_trains_and_draws_an_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    notebook = nbformat.read(ROOT / "python" / "examples" / "quickstart.ipynb", 4)
    [budget] = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    budget.source += "\nMINUTES, EFFORT = 0.01, 0.02"
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not any("ERROR" in output.get("text", "") for output in outputs)
    shown = [output.data for output in outputs if "data" in output]
    table, curve, game, report = shown
    assert table["text/html"].count("<b ") == 10
    assert "image/png" in curve
    assert "my agent on deal 1" in game["text/html"]
    assert re.search(
        "my agent</th><td>1000<.*fewest_blocks .*<td>67.1%.*heuristic .*<td>78.0%",
        report["text/html"],
    )


@pytest.mark.parametrize("name", [ID, PLANS, TEXT])
def test_an_environment_draws_no_hidden_card(name, spider):
    env = gymnasium.make(name).unwrapped
    assert env._repr_html_() is None
    position, drawn = json.loads(spider("deal", "--suits", 4, "--deals", "pysol:617", "--json")), []
    for deal in [position, twin_of(position)]:
        env.reset(options={"deal": deal})
        drawn.append(env._repr_html_())
    assert drawn[0] == drawn[1]
    assert (drawn[0].count("<i>"), re.search("<b .*?>(.*?)<", drawn[0])[1]) == (44, "9♣")


def test_a_vector_environment_draws_its_first_games():
    envs = gymnasium.make_vec(ID, 1000)
    envs.reset(seed=0)
    assert envs._repr_html_().count("<b ") == 40
    assert "4 of 1,000" in envs._repr_html_()


def test_a_name_stays_text_in_a_report_a_review_and_a_game(tmp_path):
    name, path = "</script><img src=x>", tmp_path / "games.jsonl"
    terms = {"suits": 1, "deals": "1-2", "move_limit": 4, "record": path}
    played = spider_gym.evaluate(lambda _, masks: masks.argmax(1), name=name, **terms)
    for report in [played, spider_gym.report(path)]:
        assert html.escape(name) in report._repr_html_()
    [review] = spider_gym.review(path, game=1, agent="neural:effort=0.01")
    assert "<svg" in review._repr_html_()

    game = spider_gym.show(path, 2)
    assert [view["moves"] for view in game.views] == [0, 1, 2, 3, 4]
    page = html.unescape(re.search('srcdoc="(.*?)"', game._repr_html_(), re.DOTALL)[1])
    assert f"{html.escape(name)} on deal 2: truncated" in page
    with pytest.raises(ValueError, match="no game 3, only 2"):
        spider_gym.show(path, 3)

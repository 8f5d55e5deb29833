import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from morpork import InputError, agents
from morpork.agents._champion.agent import Champion, Search
from morpork.agents._champion.deciding import effort_of
from morpork.agents._champion.lines import PLANNER
from morpork.agents._champion.network import aligned
from morpork.agents._champion.planner import DECISION, decide_all
from morpork.envs import BatchEnv, GameBatch
from morpork.envs._ankh_morpork.engine.actions import SKIP
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.vocabulary import CARDS
from morpork.envs.internal.compiled import arrays_of
from morpork.evaluation import evaluate
from support.ankh_morpork_position import Position
from support.champion import asked, hint, liking, positions
from support.records import SAMPLES
from support.rulesets import random_ruleset

LEVELS = ["easy", "medium", "hard", "expert"]


@pytest.fixture(scope="module")
def games():
    return positions(200, ["standard", "no-vimes"])


@pytest.fixture(scope="module")
def views(games):
    return [game.view(game.to_move) for game in games[:9]]


@pytest.mark.parametrize("name", ["champion", "easy", "search(rollouts=4)", "search(milliseconds=1)"])
def test_a_batch_of_mixed_tables_gets_legal_moves_and_its_finished_games_are_passed_over(name, games):
    over = GameBatch.from_games(games[:1])
    over.playout()
    batch = GameBatch.from_games([over.game(0), *games[:42]])
    actions = agents.load(name, seed=0).act_games(batch)
    assert batch.action_mask[np.arange(43), actions].tolist() == [0] + [1] * 42
    assert agents.load(name).act_games(batch[:0]).shape == (0,)


@pytest.mark.parametrize("name", ["champion", "search"])
def test_games_of_the_other_kind_are_refused(name):
    batch = BatchEnv("narrative", 2, seed=0)
    batch.reset()
    with pytest.raises(InputError, match="plays ankh_morpork"):
        agents.load(name).act_games(batch.games())
    for position in (batch.view(0), batch.games().game(0)):
        with pytest.raises(InputError, match="plays ankh_morpork"):
            hint(position, name)


@pytest.mark.parametrize("name", ["champion", "search", *LEVELS])
def test_nothing_answers_for_it_from_an_observation(name):
    assert not {"act_batch", "probabilities"} & set(dir(agents.load(name)))


@pytest.mark.parametrize(
    "name", ["champion", "easy", "medium", "hard", "search(rollouts=6)", "expert(rollouts=1)"]
)
def test_advice_is_whole_and_repeatable(name, views):
    first, second = agents.load(name, seed=3), agents.load(name, seed=3)
    for view in views:
        advice = agents.advise(first, view)
        assert advice["action"] == second.act(view)
        assert list(advice["probabilities"]) == [action["id"] for action in view["legal"]]
        assert sum(advice["probabilities"].values()) == pytest.approx(1)
        assert advice["probabilities"][advice["action"]] > 0
        assert 0 <= advice["win_estimate"] <= 1
        assert advice["beliefs"] == [pytest.approx(row, abs=1e-5) for row in agents.beliefs(view)]


def test_an_agent_without_opinions_gives_only_its_move(views):
    advice = agents.advise(agents.load("eager", seed=0), views[0])
    assert [key for key, value in advice.items() if value is not None] == ["action"]


def test_every_level_gives_the_champions_hint(views):
    assert all(hint(views[0], level) == hint(views[0]) for level in LEVELS)


def test_it_beats_eager():
    assert evaluate("champion", "eager", num_players=2, games=24)["win_rate"] > 0.7


def test_a_temperature_is_in_logits_of_the_chance_to_win():
    """The cards pay $1 and $2, which make the logits 0.1 and 0.2."""
    rules = {"cards": {"Groat": {"symbols": "$1"}, "Hex": {"symbols": "$2"}}}
    game = Position(2, hands={0: ["Groat", "Hex"]}, rules=rules).game
    player = Champion(liking(money=0.1), seed=0, temperature=0.1)
    groat, _ = game.legal_actions()
    wanted = 1 / (1 + np.e)
    assert agents.advise(player, game)["probabilities"][groat] == pytest.approx(wanted, abs=0.005)
    actions = player.act_games(GameBatch.from_games([game] * 2000))
    assert np.mean(actions == groat) == pytest.approx(wanted, abs=0.03)


def test_the_weaker_a_level_the_less_it_agrees_with_the_champion(games):
    batch = GameBatch.from_games(games)
    best = agents.load("champion").act_games(batch)
    easy, medium, hard = (np.mean(agents.load(name, seed=0).act_games(batch) == best) for name in LEVELS[:3])
    assert easy + 0.05 < medium < hard == 1


@pytest.mark.parametrize("level", ["easy", "medium"])
@pytest.mark.parametrize(("kind", "most"), [(Kind.TAKE_MONEY, 0.02), (Kind.MINION, 0.15)])
def test_the_weak_levels_take_their_money_and_place_their_minions(level, kind, most):
    batch = GameBatch.from_games(positions(150, wanted=lambda states: asked(states) == kind))
    assert np.mean(agents.load(level, seed=0).act_games(batch) == SKIP) <= most


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_a_weak_levels_noise_is_no_temperature_that_a_run_tuned_from_it_would_inherit(level):
    assert agents.load(level).temperature == agents.load("champion").temperature == 0


def test_more_worlds_make_a_hint_surer():
    game = Position(hands={0: ["Hex", "Groat"]}, rules={"cards": {"Hex": {"symbols": "scroll again"}}}).game
    few, many = (
        max(hint(game, f"champion(worlds={worlds})")["value_errors"].values()) for worlds in (16, 1024)
    )
    assert 0 < many < few / 2


def test_a_search_sees_what_the_next_round_brings_and_the_value_does_not():
    """The rival's draw ends the game on points. A minion's 5 then beat its lead of 4, and $2 do not."""
    unseen = ["Ruby", "Dwarves", "Errol", "Death"]
    cards = {name: {"symbols": "$1"} for name in unseen} | {
        "Groat": {"symbols": "$2"},
        "Hex": {"symbols": "minion"},
    }
    rules = {"hand_size": 2, "goals": {"vimes_bonus": 0}, "cards": cards}
    game = Position(
        2, hands={0: ["Groat", "Hex"], 1: unseen[:2]}, deck=unseen[2:], money=[10, 13], rules=rules
    ).game
    weights = liking(money=0.01)
    moves = [agents.advise(each, game)["action"] for each in (Champion(weights), Search(weights, 0, None, 4))]
    assert list(map(game.action_name, moves)) == ["play Groat", "play Hex"]


def test_a_search_keeps_to_its_clock(monkeypatch):
    """Luck leaves this decision open, so only the clock ends it. This one ignores how busy the machine is."""
    monkeypatch.setattr(time, "perf_counter", time.thread_time)
    game = Position(hands={0: ["Hex", "Groat"]}, rules={"cards": {"Hex": {"symbols": "scroll again"}}}).game
    seconds = []
    for milliseconds in (1, 1, 100):
        player, started = agents.load(f"search(milliseconds={milliseconds})"), time.thread_time()
        agents.advise(player, game)
        seconds.append(time.thread_time() - started)
    assert seconds[1] < seconds[2] < 0.3


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("champion(worlds=0)", "worlds must be"),
        ("champion(worlds=2.5)", "worlds must be"),
        ("hard(worlds=100_000_000)", "worlds must be"),
        ("champion(temperature=-1)", "temperature must be"),
        ("champion(temperature=True)", "temperature must be"),
        ("champion(temperature=1e999)", "temperature must be"),
        ("champion(temperment=2)", "setting of champion"),
        ("champion(rollouts=2)", "setting of champion"),
        ("easy(temperature=1)", "setting of easy"),
        ("search(milliseconds=5, rollouts=5)", "not both"),
        ("search(milliseconds=0)", "milliseconds must be"),
        ("search(rollouts=0)", "rollouts must be"),
        ("expert(rollouts=1e12)", "rollouts must be"),
        ("search(weights='nope')", "no run folder or file"),
        ("search(weights=3)", "must be a path"),
        (f"search(weights={str(SAMPLES / 'run-v1-ppo')!r})", "not of the champion's kind"),
        (f"search(weights={str(SAMPLES / 'run-v2-planner')!r})", "not of the champion's kind"),
    ],
    ids=lambda text: text.replace(str(SAMPLES), ""),
)
def test_bad_settings_are_named(name, cause):
    with pytest.raises(InputError, match=cause):
        agents.load(name)


def test_python_runs_while_it_plans(games):
    """Only then can some of one call's decisions be seen without the others."""
    batch, decisions = GameBatch.from_games(games * 2), np.zeros(2 * len(games), DECISION)
    networks, effort = agents.load("champion").weights.networks, effort_of(8, followed=3, width=1)
    arguments = (aligned(PLANNER), networks, arrays_of(batch), np.arange(len(batch)), effort, 0, decisions)
    counts = set()
    with ThreadPoolExecutor(1) as pool:
        planning = pool.submit(decide_all, *arguments)
        while not planning.done():
            counts.add(np.count_nonzero(decisions["num_moves"]))
            time.sleep(0.001)
        planning.result()
    assert counts - {0, len(batch)}


def test_threads_that_share_an_agent_get_the_answers_of_one(games):
    champion = agents.load("champion")
    wanted = [agents.advise(champion, game) for game in games]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda game: agents.advise(champion, game), games)) == wanted


WITHOUT_PYTORCH = """
import sys
sys.modules["torch"] = None
from morpork import agents
from morpork.envs import BatchEnv
batch = BatchEnv("ankh_morpork", 1, seed=0, threads=1)
batch.reset()
view = batch.view(0)
for level in sys.argv[1:]:
    player = agents.load(level)
    print(player.act(view) in agents.advise(player, view, explain=True)["values"], len(agents.beliefs(view)))
"""


def test_every_level_plays_and_advises_without_pytorch():
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_PYTORCH, *LEVELS]) == b"True 4\n" * 4


def with_every_card(symbols, effect=""):
    return {"hand_size": 20, "cards": {card: {"symbols": symbols, "effect": effect} for card in CARDS}}


@pytest.mark.parametrize(
    "rules",
    [
        with_every_card("minion $1 again"),
        with_every_card("event scroll again", "gamble_bank"),
        with_every_card("scroll again", "draw 2"),
        *(random_ruleset(seed, 2) | {"hand_size": 15, "leave_out": []} for seed in range(3)),
    ],
    ids=["placing", "gambling", "drawing", "0", "1", "2"],
)
def test_a_huge_hand_of_cards_that_play_on_takes_a_bounded_time(rules):
    batch = BatchEnv("ankh_morpork", 1, 2, seed=0, threads=1, rules=rules)
    batch.reset()
    game, started = batch.games().game(0), time.thread_time()
    assert agents.advise(agents.load("champion"), game)["action"] in game.legal_actions()
    assert time.thread_time() - started < 3

"""Reviewing a seat's decisions, in Python, at the command line and over HTTP."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from morpork import agents, evaluation
from morpork._cli import app
from morpork._server import reviewing
from morpork.envs import Record
from morpork.envs._ankh_morpork.vocabulary import CARDS
from support.service import PERSON, host, refusal, service


def short_game(rival="Lord Rust", rivals_card="Hex", names=("Ann", "eager")):
    """Seat 0 plays Groat, and skips its one symbol."""
    record = Record(
        num_players=2, rules={"hand_size": 2}, personalities=["Lord Vetinari", rival], names=names
    )
    for card in ("Groat", "Gaspode", rivals_card, "Modo"):
        record.apply(CARDS.number(card))
    for name in ("play Groat", "skip"):
        (action,) = (each["id"] for each in record.game.view(0)["legal"] if each["name"] == name)
        record.apply(action)
    return record


def test_a_review_is_the_same_whatever_the_rival_secretly_held():
    one, other = (
        evaluation.review(short_game(*secrets), worlds=8)
        for secrets in (("Lord Rust", "Hex"), ("Commander Vimes", "Wallace Sonky"))
    )
    assert one == other
    assert [each["chosen"]["name"] for each in one["decisions"]] == ["play Groat", "skip"]
    assert [one["log"][each["log_length"]]["kind"] for each in one["decisions"]] == ["play", "skip"]


@pytest.mark.parametrize(
    "bot",
    [
        *(
            "Medium",
            "champion-2",
            "hard()",
            "search(rollouts=4)",
            "runs/mine",
            "runs\\mine",
            "mine(worlds=2)",
        ),
        *("weights.safetensors", "sb3:model.zip", "bots.mine:Bot"),
    ],
)
def test_the_default_seat_is_the_persons_however_the_bot_is_named(bot):
    assert evaluation.review(short_game(names=[bot, "Ann (host)"]))["seat"] == 1


def test_the_terminals_person_is_preferred_to_a_name_that_could_be_anyones():
    assert evaluation.review(short_game(names=["mine", "person"]))["seat"] == 1


@pytest.mark.parametrize("names", [["mine", "Ann"], [None, "Ann"], ["easy", "hard"], ["person", "person"]])
def test_an_unfinished_game_that_leaves_a_doubt_needs_its_seat(names):
    with pytest.raises(ValueError, match="say which one with --seat"):
        evaluation.review(short_game(names=names))
    assert evaluation.review(short_game(names=names), seat=1)["seat"] == 1


def test_a_game_with_no_names_is_reviewed_for_its_first_seat():
    assert evaluation.review(short_game(names=None), worlds=2, seed=2**64 - 1)["seat"] == 0


def test_a_hinted_move_loses_nothing_and_is_reviewed_with_the_hints_values():
    record, rng, hints = Record(num_players=3), np.random.default_rng(0), []
    adviser, rival = agents.load("easy", seed=0), agents.load("eager", seed=0)
    while len(hints) < 12:
        record.resolve_chance(rng)
        view = record.game.view(record.game.to_move)
        hints += [agents.advise(adviser, view, explain=True)] if view["seat"] == 0 else []
        record.apply(rival.act(view) if view["seat"] else hints[-1]["action"])
    assert [
        (each["best"]["id"], each["loss"], each["values"], each["plan"])
        for each in evaluation.review(record, seat=0)["decisions"]
    ] == [(hint["action"], 0, hint["values"], hint["plan"]) for hint in hints]


def with_a_blunder(seed):
    """Lord Vetinari needs 10 areas among three. Once, he skips the minion that would go to the tenth."""
    record = Record(
        num_players=3, personalities=["Lord Vetinari", None, None], names=["Ann", "eager", "eager"]
    )
    own, rival = agents.load("heuristic", seed=seed), agents.load("eager", seed=seed)
    rng, decisions, planted = np.random.default_rng(seed), 0, None
    record.resolve_chance(rng)
    while not record.game.is_terminal:
        view = record.game.view(record.game.to_move)
        action = (rival if view["seat"] else own).act(view)
        if view["seat"] == 0:
            legal = {each["id"]: each for each in view["legal"]}
            empty = [area["name"] for area in view["areas"] if not area["minions"][0]]
            is_tenth = len(empty) == 3 and legal[action]["kind"] == "place" and legal[action]["area"] in empty
            if is_tenth and planted is None and 0 in legal:
                action, planted = 0, decisions
            decisions += 1
        record.apply(action)
        record.resolve_chance(rng)
    return record, planted


def test_a_planted_blunder_tops_the_review(tmp_path):
    record, planted = with_a_blunder(seed=2)
    decisions = evaluation.review(record, worlds=4)["decisions"]
    worst = max(decisions, key=lambda each: each["loss"])
    assert (worst["number"], worst["is_mistake"]) == (planted, True)
    assert (worst["chosen"]["kind"], worst["best"]["kind"]) == ("skip", "place")
    assert not any(each["is_mistake"] for each in decisions if each["loss"] <= 3 * each["error"])

    record.save(tmp_path / "game.json")
    printed = CliRunner().invoke(app, ["review", str(tmp_path / "game.json"), "--worlds", "4"]).stdout
    rows = [line.split() for line in printed.splitlines() if "%" in line]
    assert rows[0][:3] == [str(worst["turn"]), "skip", "place"]


def test_the_service_reviews_a_hosted_game_and_its_upload_alike(tmp_path, monkeypatch):
    with service(tmp_path, "eager", "mine=eager") as client:
        (ann,) = host(
            client, PERSON, "eager", rules={"leave_out": list(CARDS)[12:], "events": [], "hand_size": 3}
        )
        assert "until the game is over" in refusal(ann.send("GET", "/review/decisions"), 409)
        state = ann.play()
        record, hosted = ann.send("GET", "/record").json(), ann.send("GET", "/review/decisions").json()
        assert hosted == client.post("/v1/review/decisions", json={"record": record, "seat": 0}).json()
        uploaded = client.post("/v1/review", json={"record": record | {"names": ["Mine", "Ann"]}}).json()
        assert [seat["agent"] for seat in uploaded["seats"]] == ["Mine", None]
        turns = uploaded["turns"]
        assert [turn["view"] for turn in turns] == [
            turn["view"] for turn in ann.send("GET", "/review").json()["turns"]
        ]

        def refused(status, seat=0, **changes):
            return refusal(
                client.post("/v1/review/decisions", json={"record": record | changes, "seat": seat}), status
            )

        assert "not over" in refused(422, steps=[], result=None)
        assert "at most 5,000 steps" in refused(422, steps=["skip"] * 5001)
        assert "step 1" in refused(422, steps=["skip"])
        assert "from 0 to 1" in refused(422, seat=2)
        assert "rules" in refused(422, options={"num_players": 2, "rules": "configs/rulesets/standard.toml"})
    assert (len(hosted["decisions"]), hosted["log"]) == (state["decision"], state["log"])
    assert hosted == json.loads(json.dumps(evaluation.review(Record.from_json(record))))
    for limit, value, status, cause in (
        ("MAX_REVIEWED_DECISIONS", 1, 422, "at most 1 decisions"),
        ("MAX_REVIEWS", 0, 429, "reviews are under way"),
        ("MAX_WAITING_UPLOADS", -1, 429, "uploads are under way"),
    ):
        monkeypatch.setattr(reviewing, limit, value)
        with service(tmp_path) as client:
            assert cause in refused(status)


def test_only_the_board_game_is_reviewed():
    with pytest.raises(ValueError, match="only the board game"):
        evaluation.review(Record("narrative"))

"""A hosted planner follows its plan for as long as that is sure."""

import numpy as np
import pytest

from morpork import agents
from morpork._server.session import Session, Terms
from morpork.envs import GameBatch, Record

PLAN = [7, 8]  # which nobody plays


def session_of(record):
    seats = [{"name": "Bot", "agent": "hard"}] * record.game.num_players
    return Session("game", seats, record, Terms())


def before_an_interrupt():
    """Of a seat whose turn it is not."""
    record, rng, player = Record(), np.random.default_rng(0), agents.load("eager", seed=0)
    while True:
        record.resolve_chance(rng)
        if record.game.is_terminal:
            record = Record()
            continue
        view = record.game.view(record.game.to_move)
        options = {each["kind"]: each["id"] for each in view["legal"]}
        if "interrupt" in options and view["seat"] != view["turn"]:
            return session_of(record), view["turn"], options
        record.apply(player.act(view))


@pytest.mark.parametrize(("reply", "is_kept"), [("skip", True), ("interrupt", False)])
def test_a_plan_ends_with_an_interrupt_and_outlasts_one_that_is_declined(reply, is_kept):
    session, active, options = before_an_interrupt()
    session.plans[active] = list(PLAN)
    session.apply(options[reply])
    assert session.plans.get(active) == (PLAN if is_kept else None)


def test_a_plan_ends_when_its_seat_does_something_else():
    record = Record()
    record.resolve_chance(np.random.default_rng(0))
    session, (planned, other, *_) = session_of(record), record.game.legal_actions()
    session.plans[0] = [planned, *PLAN]
    session.apply(other)
    assert not session.plans


def test_planned_moves_are_nearly_all_those_that_it_would_choose_one_at_a_time():
    champion, rng = agents.load("champion", seed=0), np.random.default_rng(0)
    followed = agreed = 0
    for players in (2, 3, 4):
        session = session_of(Record(num_players=players))
        session.record.resolve_chance(rng)
        while not session.is_over:
            games, seat = GameBatch.from_games([session.record.game]), session.record.game.to_move
            if session.plans.get(seat):
                followed += 1
                agreed += session.plans[seat][0] == champion.act_games(games)[0]
            else:
                (session.plans[seat],) = champion.plan_games(games)
            session.apply(session.plans[seat][0])
            session.record.resolve_chance(rng)
    assert agreed > 0.97 * followed > 200

"""The routes that store nothing."""

from functools import partial
from typing import Any

import numpy as np
from fastapi import APIRouter, Request, Response

from morpork import evaluation
from morpork._server import turns
from morpork._server.advice import IdleAgents, advise_caller
from morpork._server.encoding import encoded
from morpork._server.models import replies, requests
from morpork._server.reviewing import Reviewer
from morpork._server.roster import Roster
from morpork._server.waiting import unless_gone
from morpork._server.workers import Workers
from morpork.common import value_of, whole_number
from morpork.envs import from_view, new_game
from morpork.envs.internal import deciding_game, game_of, seen_game


def stateless_routes(roster: Roster, workers: Workers, idle: IdleAgents, reviewer: Reviewer) -> APIRouter:
    router = APIRouter(tags=["stateless"])

    @router.post("/act", response_model=replies.Advice)
    async def act(request: requests.ActRequest, connection: Request) -> Response:
        """An agent's move, for a view whose seat must decide."""
        bot = roster.find(game_of(request.view), request.agent)
        timed = None if request.budget is None else bot.within(request.budget)
        await workers.wait_for(bot.game)
        game = seen_game(request.view)
        if game.to_move != value_of(request.view, "seat"):
            game = deciding_game(request.view)  # refuses, with the cause
        await workers.wait_for(bot)
        if not (bot.may_be_slow or request.explain):
            return encoded(await workers.run(idle.advise, bot, game) if bot.plans else idle.advise(bot, game))
        search = workers.search(advise_caller if timed else idle.advise, timed or bot, game, request.explain)
        return encoded(await unless_gone(connection, search))

    @router.post("/turn", response_model=replies.TurnReply)
    async def turn(request: requests.TurnRequest) -> Response:
        """Follows a turn, anybody's, from one seat: says what comes after the steps reported so far.

        Add a step only when it is asked for. You never tell the rivals' hands: any card that the bot cannot
        place may be played, and when the bot sees a hand you are asked for its cards one at a time. A step
        that cannot come next is a 422 that gives its place and the nearest option.

        With `assume_declined`, a `skip` always means a symbol. If one of the reply's `interrupts` was played,
        add it to `steps` in place of an option.

        A rival who begins a turn meeting a goal is taken not to have won, unless no other personality is left
        for them or you send `personalities`. After an `opening`, you are asked for the bot's personality and
        cards. The narrative game has no `turn_over`, so start again from each `decide` reply's view.
        """
        await workers.wait_for(request.opening.game if request.opening else game_of(request.view or {}))
        return encoded(await workers.run(_follow, request))

    @router.post("/review", response_model=replies.Review)
    async def review_record(upload: requests.Upload, connection: Request) -> Response:
        """A finished game's record, turn by turn.

        An uploaded record may have 5,000 steps.
        """
        return encoded(await unless_gone(connection, reviewer.turns_of_upload(upload.record)))

    @router.post("/review/decisions", response_model=replies.SeatReview)
    async def review_decisions(upload: requests.SeatUpload, connection: Request) -> Response:
        """What each of a seat's decisions in a finished board game cost it. It takes some seconds.

        The seat may have made 500 decisions. Four reviews run at a time, and another is a 429.
        """
        record = await reviewer.finished(upload.record)
        return encoded(await unless_gone(connection, reviewer.decisions(record, upload.seat)))

    @router.post("/narrative/advice")
    async def advise_adventurer(
        request: requests.NarrativeAdviceRequest, connection: Request
    ) -> replies.NarrativeAdvice:
        """What each option in a scene is worth, for a game master or a player."""
        await workers.wait_for("narrative")
        record = None if request.record is None else await reviewer.uploaded(request.record)
        arguments: dict[str, Any] = dict(request) | {"record": record}
        advice: Any = await unless_gone(connection, workers.search(partial(evaluation.advise, **arguments)))
        return advice

    return router


def _follow(request: requests.TurnRequest) -> dict[str, Any]:
    if opening := request.opening:
        game = new_game(opening.game, opening.num_players, scenario=opening.scenario, rules=opening.rules)
        seat = whole_number("seat", opening.seat, 0, game.num_players - 1)
    else:
        assert request.view is not None
        game, seat = from_view(request.view, np.random.default_rng(0)), value_of(request.view, "seat")
    return turns.follow(game, seat, request.steps, request.assume_declined, request.personalities)

"""The routes that store nothing."""

from typing import Any

import numpy as np
from fastapi import APIRouter, Request, Response

from morpork import evaluation
from morpork._server.advice import IdleAgents, advise_caller
from morpork._server.encoding import encoded
from morpork._server.models import replies, requests
from morpork._server.models.moves import Action
from morpork._server.reviewing import Reviewer, check_upload
from morpork._server.roster import Bot, Roster
from morpork._server.turns import Follower
from morpork._server.waiting import unless_gone
from morpork._server.workers import Workers
from morpork.common import value_of, whole_number
from morpork.envs import Game, Record, from_view, new_game
from morpork.envs.internal import deciding_game, game_of, seen_game


def stateless_routes(roster: Roster, workers: Workers, idle: IdleAgents, reviewer: Reviewer) -> APIRouter:
    router = APIRouter(tags=["stateless"])

    async def ask(bot: Bot, game: Game, explain: bool = False) -> replies.Advice:
        await workers.wait_for(bot)
        if bot.may_be_slow or explain:
            return await workers.searches.run(idle.advise, bot, game, explain)
        return await workers.kept.run(idle.advise, bot, game) if bot.plans else idle.advise(bot, game)

    async def follow(request: requests.TurnRequest) -> dict[str, Any]:
        game = request.opening.game if request.opening else game_of(request.view or {})
        bot = request.agent and roster.find(game, request.agent)
        await workers.wait_for(game)
        follower = await workers.kept.run(_follower_for, request)
        reply = await workers.kept.run(follower.after, request.steps)
        if not bot:
            return reply
        played: list[Action] = []
        resumption = {}
        may_be_interrupted = False  # and only the caller knows if it was
        while reply["next"] == "decide" and not may_be_interrupted:
            played.append(action := (await ask(bot, seen_game(reply["view"])))["action"])
            resumption = {"resume": {"view": reply["view"], "steps": [action["name"]]}}
            reply = await workers.kept.run(follower.after, [action["name"]])
            may_be_interrupted = bool(reply.get("interrupts"))
        if reply["next"] == "turn_over" and not may_be_interrupted:
            resumption = {"resume": {"view": reply["view"], "steps": []}}
        return reply | {"played": played} | resumption

    @router.post("/act", response_model=replies.Advice)
    async def act(request: requests.ActRequest, connection: Request) -> Response:
        """An agent's move, for a view whose seat must decide."""
        bot = roster.find(game_of(request.view), request.agent)
        timed = None if request.budget is None else bot.within(request.budget)
        await workers.wait_for(bot.game)
        game = seen_game(request.view)
        if game.to_move != value_of(request.view, "seat"):
            game = deciding_game(request.view)  # refuses, with the cause
        if timed is None:
            return encoded(await unless_gone(connection, ask(bot, game, request.explain)))
        await workers.wait_for(bot)
        search = workers.timed_searches.run(advise_caller, timed, game, request.explain)
        return encoded(await unless_gone(connection, search))

    @router.post("/turn", response_model=replies.TurnReply)
    async def turn(request: requests.TurnRequest, connection: Request) -> Response:
        """Follows a turn, anybody's, from one seat: says what comes after the steps reported so far.

        Add a step only when it is asked for. You never tell the rivals' hands: any card that the bot cannot
        place may be played, and when the bot sees a hand you are asked for its cards one at a time. A step
        that cannot come next is a 422 that gives its place and the nearest option.

        With `assume_declined`, a `skip` always means a symbol. If one of the reply's `interrupts` was played,
        add it to `steps` in place of an option.

        With `agent`, the seat's decisions are made for you, and listed in `played`. The reply is then a
        `decide` only if a rival could have interrupted them: send `resume` back, with any interrupt added.

        A rival who begins a turn meeting a goal is taken not to have won, unless no other personality is left
        for them or you send `personalities`. After an `opening`, you are asked for the bot's personality and
        cards. The narrative game has no `turn_over`, so start again from each `decide` reply's view.
        """
        return encoded(await unless_gone(connection, follow(request)))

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
        """What each option in a scene is worth, for a game master or a player.

        It is worked out in a second process, one request at a time, and 20 may wait.
        """
        if request.record is not None:
            check_upload(request.record)
        await workers.wait_for("narrative")  # so that the other process finds it compiled
        return await unless_gone(connection, workers.in_helper_process(_narrative_advice, dict(request)))

    return router


def _narrative_advice(arguments: dict[str, Any]) -> Any:
    if arguments["record"] is not None:
        arguments["record"] = Record.from_json(arguments["record"])
    return evaluation.advise(**arguments)


def _follower_for(request: requests.TurnRequest) -> Follower:
    if opening := request.opening:
        game = new_game(opening.game, opening.num_players, scenario=opening.scenario, rules=opening.rules)
        seat = whole_number("seat", opening.seat, 0, game.num_players - 1)
    else:
        assert request.view is not None
        game, seat = from_view(request.view, np.random.default_rng(0)), value_of(request.view, "seat")
    return Follower(game, seat, request.assume_declined, request.personalities)

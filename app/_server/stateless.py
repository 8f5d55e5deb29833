"""The routes for a caller that keeps the game itself."""

import numpy as np
from fastapi import APIRouter

from morpork._server import turns
from morpork._server.advice import IdleAgents, advise_caller
from morpork._server.models import ActRequest, Advice, TurnReply, TurnRequest
from morpork._server.roster import Roster
from morpork._server.workers import Workers
from morpork.agents._base import deciding_seat
from morpork.envs import from_view, new_game
from morpork.envs._core.inputs import value_of, whole_number
from morpork.envs._core.rules import View
from morpork.envs._core.viewing import game_of


def stateless_routes(roster: Roster, workers: Workers) -> APIRouter:
    router = APIRouter(tags=["stateless"])
    idle = IdleAgents()

    @router.post("/act")
    async def act(request: ActRequest) -> Advice:
        """An agent's move, for a view whose seat must decide."""
        bot = roster.find(game_of(request.view), request.agent)
        timed = None if request.budget is None else bot.within(request.budget)
        await workers.wait_for(bot.game)
        view = await workers.run(_in_full, request.view)
        await workers.wait_for(bot)
        return await workers.run(advise_caller if timed else idle.advise, timed or bot, view, bots=[bot])

    @router.post("/turn")
    async def turn(request: TurnRequest) -> TurnReply:
        """Follows a turn, anybody's, from one seat: says what comes after the steps reported so far."""
        await workers.wait_for(request.opening.game if request.opening else game_of(request.view or {}))
        return await workers.run(_follow, request)

    return router


def _in_full(view: View) -> View:
    """Checked, and with all that a hand-written view leaves out. Any game that fits gives the same."""
    game = from_view(view, np.random.default_rng(0))
    return game.view(deciding_seat(view, game))


def _follow(request: TurnRequest) -> TurnReply:
    if opening := request.opening:
        game = new_game(opening.game, opening.num_players, scenario=opening.scenario)
        seat = whole_number("seat", opening.seat, 0, game.num_players - 1)
    else:
        assert request.view is not None
        game, seat = from_view(request.view, np.random.default_rng(0)), value_of(request.view, "seat")
    return turns.follow(game, seat, request.steps)

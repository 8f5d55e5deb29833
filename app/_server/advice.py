"""Asking an agent about a view."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException
from pydantic import TypeAdapter

from morpork import agents
from morpork._server.errors import lacking, log_failure
from morpork._server.models.replies import Advice, Thoughts
from morpork._server.roster import Bot
from morpork.common import InputError, quoted
from morpork.envs import Game
from morpork.envs.internal import described, follows_games

_ADVICE = TypeAdapter(Advice)  # a user's agent may say anything


@contextmanager
def blaming(bot: Bot, passing_on: type[Exception] | tuple[()] = ()) -> Iterator[None]:
    """Keeps back what an agent's error says, since that may quote its own seat's secrets."""
    try:
        yield
    except passing_on:
        raise
    except ModuleNotFoundError as error:
        raise HTTPException(503, lacking(f"the agent {bot.name!r}", error)) from None
    except Exception as error:
        log_failure(f"the agent {bot.name!r}", error)
        raise HTTPException(502, f"the agent {bot.name!r} failed to move, and nothing was changed") from None


def advice_of(agent: agents.Agent, game: Game, explain: bool = False) -> Advice:
    """For the seat that must decide, from its view alone."""
    advice = agents.advise(agent, game, explain=explain)
    if advice["action"] not in game.legal_actions():
        raise RuntimeError(f"the action {quoted(advice['action'])} is not legal")
    return _ADVICE.validate_python(advice | {"action": described(game, [int(advice["action"])])[0]})


def thoughts_in(advice: Advice) -> Thoughts:
    return Thoughts(beliefs=advice["beliefs"], win_estimate=advice["win_estimate"])


def hint(bot: Bot, game: Game) -> Advice:
    """Seeded by what the seat sees, so that a position always gets the same one."""
    with blaming(bot):
        agent = bot.load(zlib.crc32(game.observe(game.to_move).data))
    return advise_caller(bot, game, True, agent)


class IdleAgents:
    """Lends each agent object to one thread at a time, so that none is loaded anew for each request."""

    def __init__(self) -> None:
        self._idle: defaultdict[Bot, list[agents.Agent]] = defaultdict(list)

    def advise(self, bot: Bot, game: Game, explain: bool = False) -> Advice:
        idle = self._idle[bot]
        try:
            agent = idle.pop()
        except IndexError:
            with blaming(bot):
                agent = bot.load()
        advice = advise_caller(bot, game, explain, agent)
        idle.append(agent)
        return advice


def advise_caller(bot: Bot, game: Game, explain: bool, agent: agents.Agent | None = None) -> Advice:
    """The position is the caller's own, so they may be told why the agent cannot play it."""
    with blaming(bot, passing_on=InputError):
        agent = bot.load() if agent is None else agent
        if follows_games(agent):
            raise InputError(
                f"the agent {bot.name!r} follows a game from its start, so it cannot move from "
                "one view alone; give it a seat in a hosted game"
            )
        return advice_of(agent, game, explain)

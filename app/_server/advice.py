"""Asking an agent about a view."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException

from morpork import agents
from morpork._server.errors import log_failure
from morpork._server.models import Advice
from morpork._server.roster import Bot
from morpork.envs._core.inputs import InputError, quoted
from morpork.envs._core.rules import View


@contextmanager
def blaming(bot: Bot, passing_on: type[Exception] | tuple[()] = ()) -> Iterator[None]:
    """Keeps back what an agent's error says, since that may quote its own seat's secrets."""
    try:
        yield
    except passing_on:
        raise
    except Exception as error:
        log_failure(f"the agent {bot.name!r}", error)
        raise HTTPException(502, f"the agent {bot.name!r} failed to move, and nothing was changed") from None


def advice_of(agent: agents.Agent, view: View) -> Advice:
    legal = {action["id"]: action for action in view["legal"]}
    advice = agents.advise(agent, view)
    if advice["action"] not in legal:
        raise RuntimeError(f"the action {quoted(advice['action'])} is not legal")
    return Advice.model_validate(advice | {"action": legal[advice["action"]]})


class IdleAgents:
    """Lends each agent object to one thread at a time, so that none is loaded anew for each request."""

    def __init__(self) -> None:
        self._idle: defaultdict[Bot, list[agents.Agent]] = defaultdict(list)

    def advise(self, bot: Bot, view: View) -> Advice:
        idle = self._idle[bot]
        try:
            agent = idle.pop()
        except IndexError:
            with blaming(bot):
                agent = bot.load()
        advice = advise_caller(bot, view, agent)
        idle.append(agent)
        return advice


def advise_caller(bot: Bot, view: View, agent: agents.Agent | None = None) -> Advice:
    """The view is the caller's own, so they may be told why the agent cannot play it."""
    with blaming(bot, passing_on=InputError):
        return advice_of(bot.load() if agent is None else agent, view)

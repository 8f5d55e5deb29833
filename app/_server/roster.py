"""The agents on offer. A request picks one by name; only the command line says what a name loads."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from morpork import agents
from morpork._server.models.requests import MAX_NAME_LENGTH, Budget
from morpork.common import InputError, Names, quoted
from morpork.envs.internal import GAMES

# Nothing bounds the time that these take for a move, so they are offered only when named.
_UNBOUNDED = ("ismcts", "optimal", "tuned")
# So are the players that are meant for training and measuring.
_ON_REQUEST = (*_UNBOUNDED, "champion-1", "champion-2", "bluffer")
_TIMED_SEARCHES = ("search", "expert")
_PLANNERS = ("champion", "easy", "medium", "hard")  # in the board game
# PyTorch would more than double the server's memory, so these are left alone until somebody asks for one.
_LOADED_LATE = (("narrative", "champion"), ("narrative", "search"))
_ADVISERS = {"ankh_morpork": "champion", "narrative": "heuristic"}  # for hints

_STAND_INS = ("hard", "champion", "heuristic")  # for a person who has gone: the first of these on offer

_NAMED = re.compile(r"([^=(]+)=(.+)")  # the = in "search(milliseconds=200)" names nothing

_built_in = cache(agents.names)


class Bot(NamedTuple):
    """An agent that can be loaded. `source` is whatever `agents.load` takes."""

    game: str
    name: str
    source: str

    def load(self, seed: int | None = None) -> agents.Agent:
        return agents.load(self.source, self.game, seed)

    @property
    def may_be_slow(self) -> bool:
        return self.source in _UNBOUNDED + _TIMED_SEARCHES or self.source not in _built_in(self.game)

    @property
    def plans(self) -> bool:
        """It takes about a millisecond as a rule, and far longer now and then. It releases the GIL."""
        return self.game == "ankh_morpork" and self.source in _PLANNERS

    @property
    def is_loaded_late(self) -> bool:
        return (self.game, self.source) in _LOADED_LATE

    def within(self, budget: Budget) -> "Bot":
        if self.source not in _TIMED_SEARCHES:
            raise InputError(f"{self.name!r} takes no budget; {' and '.join(_TIMED_SEARCHES)} do")
        return self._replace(source=f"{self.source}(milliseconds={budget.milliseconds})")


class Roster:
    """Each of `offers` is a built-in name or NAME=SOURCE. With none, the built-in agents are offered."""

    def __init__(self, offers: Sequence[str] = ()) -> None:
        if offers:
            self.bots = [bot for offer in offers for bot in _bots_of(offer)]
        else:
            self.bots = [
                Bot(game, name, name)
                for game in GAMES
                for name in agents.names(game)
                if name not in _ON_REQUEST
            ]
        self.kept_warm = [bot for bot in self.bots if not bot.is_loaded_late]
        self.names = {
            game: Names("agent", [bot.name for bot in self.bots if bot.game == game]) for game in GAMES
        }
        for names in self.names.values():
            for place, name in enumerate(names):
                if names.number(name.casefold()) != place:
                    raise InputError(f"two agents are called {name!r}")

    def find(self, game: str, name: str) -> Bot:
        if not self.names[game]:
            raise InputError(f"this server was started with no agent for {game}")
        spelled = self.names[game].spelled(name)
        return next(bot for bot in self.bots if (bot.game, bot.name) == (game, spelled))

    def stand_in(self, game: str) -> Bot:
        offered = [bot for bot in self.kept_warm if bot.game == game]
        liked = [bot for name in _STAND_INS for bot in offered if bot.source == name]
        return next(iter(liked + offered), Bot(game, "heuristic", "heuristic"))


def adviser(game: str) -> Bot:
    return Bot(game, _ADVISERS[game], _ADVISERS[game])


def _bots_of(offer: str) -> list[Bot]:
    """One for each game that the agent plays."""
    named = _NAMED.fullmatch(offer)
    name, source = (" ".join(named[1].split()), named[2].strip()) if named else (None, offer)
    built_in = Names("agent", dict.fromkeys(each for game in GAMES for each in agents.names(game)))
    if built_in.knows(source):
        source = built_in.spelled(source)
    elif name is None:
        try:
            built_in.number(source)
        except InputError as error:
            raise InputError(f"{error}. Any other agent is offered as --agent NAME=PATH") from None
    if name is not None and not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise InputError(
            f"an agent's name has 1 to {MAX_NAME_LENGTH} printable characters, not {quoted(name)}"
        )
    bots, failures = [], []
    for game in GAMES:
        bot = Bot(game, name or source, source)
        try:
            if not bot.is_loaded_late:
                bot.load()
            bots.append(bot)
        except Exception as error:  # a user's class may refuse the other game in any way
            failures.append(error)
    if not bots:
        raise failures[0]
    return bots

"""What an agent is to the environments: its methods, and what it must be given."""

import inspect
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Protocol, runtime_checkable
from weakref import WeakValueDictionary

from morpork.common import InputError
from morpork.envs._core.batch import BatchEnv
from morpork.envs._core.game_batch import GameBatch
from morpork.envs._core.history import history_turns, longest_history
from morpork.envs._core.rules import Rules, View

_AGENTS_IN_USE: WeakValueDictionary[int, Any] = WeakValueDictionary()  # a lock for each, by its `id`
_FINDING_A_LOCK = threading.Lock()


@runtime_checkable
class Agent(Protocol):
    """Anything with `act`, `act_batch(observation, action_mask)` or `act_games(games)`. The last wins.

    An optional `set_rules(ruleset)` is called before each of these. An agent with `remembers = True` is also
    given `ids` and `first`, and its optional `forget(ids)` is called when those games are over. One whose
    `environment` names a version of the game, such as "narrative_v1", is shown that version's observations.

    One agent object plays many games at once, so it must keep their memories apart. An id names one seat of
    one game and is never used for another, and `first` marks that seat's first decision. Memory is never
    stored: after a restart the agent is shown its earlier decisions again, and its answers to those are
    ignored. Whatever starts from one position alone, such as `advise`, `tactics` and `/v1/act`, refuses it.

    An `act` with an argument `log` is also given its seat's log so far, as `Record.log` gives it. An agent
    with `history_turns` is given `history=`: so many turns for each game, as `BatchEnv.history` gives them,
    or for `act` those of its one game. Whatever starts from one position alone refuses these agents too.

    `set_rules` gets the whole ruleset or scenario as a mapping. The other optional methods are:

    - `reseed(seed)`, which makes seeded resets and resumed runs repeat exactly;
    - `probabilities(observation, action_mask)`, the chance of each action in each row, for `agents.policy`
      and the solver. Beside `act_games`, it is `probabilities_in_games(games)`;
    - `advise(view)`, which returns the keys that `agents.advise` describes.
    """

    def act(self, view: View) -> int | str:
        """Returns the id or the name of one of `view["legal"]`."""


def is_agent(thing: Any) -> bool:
    ways = ("act", "act_batch", "act_games")
    return not isinstance(thing, type) and any(hasattr(thing, way) for way in ways)


def remembers(agent: Any) -> bool:
    if not getattr(agent, "remembers", False):
        return False
    if not takes_batches(agent):
        raise InputError(f"{type(agent).__name__} remembers, so it needs `act_batch`, with `ids` and `first`")
    return True


def takes_batches(agent: Any) -> bool:
    return hasattr(agent, "act_batch") or hasattr(agent, "act_games")


def reads_log(agent: Any) -> bool:
    if takes_batches(agent) or not hasattr(agent, "act"):
        return False
    act = agent.act
    return _method_takes_log(act.__func__) if inspect.ismethod(act) else _takes_log(act)


def _takes_log(act: Any) -> bool:
    try:
        return "log" in inspect.signature(act).parameters
    except (TypeError, ValueError):  # as for a method written in C
        return False


_method_takes_log = lru_cache(maxsize=256)(_takes_log)  # it is asked at every decision


def follows_games(agent: Any) -> bool:
    """Whether it must sit through a game, and so cannot decide from one position alone."""
    return remembers(agent) or reads_log(agent) or history_turns(agent) > 0


def keep_pasts(batch: BatchEnv, agents: Sequence[Any]) -> None:
    """Has a batch that has not begun keep the logs and the history that these agents read, if they do."""
    batch._keep_history(longest_history(agents))
    if any(map(reads_log, agents)):
        batch._keep_logs()


def tell_rules(agent: Any, rules: Rules) -> None:
    """Each time, since one agent may sit at tables with different rules."""
    if hasattr(agent, "set_rules") and rules.for_agents is not None:
        agent.set_rules(rules.for_agents)


@contextmanager
def playing_by(agent: Any, rules: Rules) -> Iterator[None]:
    """Tells the agent the rules, and keeps any other thread from telling it others before it has answered."""
    if not hasattr(agent, "set_rules"):
        yield
        return
    with _FINDING_A_LOCK:
        lock = _AGENTS_IN_USE.setdefault(id(agent), threading.RLock())
    with lock:
        tell_rules(agent, rules)
        yield


def seen_by(agent: Any, games: GameBatch) -> GameBatch:
    """The same games, not copies, with the observations that the agent reads."""
    tables = [rules.seen_by(agent) for rules in games._tables]
    return GameBatch(tables, games._setups, games._states, games._slots, games._lock)

"""What each card and area is worth: the planner values a position with it and without it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from morpork.agents import Agent, load
from morpork.agents.internal import as_agent
from morpork.agents.internal.champion import Champion, ValueWeights
from morpork.common import Workers
from morpork.envs import Game, GameBatch
from morpork.envs.internal import Rules, states_of
from morpork.envs.internal.board_engine import DECK, HAND, NONE, complete
from morpork.envs.internal.board_game import CARDS, MAX_BUILDINGS, NUM_CARDS, NUM_GREEN, data
from morpork.evaluation._blocks import play_blocks
from morpork.evaluation._board.goals import ALL_GOALS, GOALS, goal_name
from morpork.evaluation._board.self_play import turn_starts
from morpork.evaluation._intervals import bounds, mean_interval
from morpork.evaluation._reporting.tables import Row
from morpork.evaluation._setting import BOARD_GAME

FEWEST_POSITIONS = 20  # for an interval: a gift matters in few positions, and fewer may well miss them all
_POSITIONS_PER_BLOCK = 32
_WORLDS = 1  # their noise averages out over the positions
# A gift is a card's number, an area's after those, or nothing.
_GIFT_NAMES = [*CARDS, *(area["name"] for area in data.AREA_FACTS)]
_NOTHING = len(_GIFT_NAMES)


class Gains(NamedTuple):
    """A row for each gift in each position."""

    gift: np.ndarray
    goal: np.ndarray  # of the seat that was given it
    gain: np.ndarray  # in its chance to win


_NO_GAINS = Gains(*np.zeros((3, 0), int))


def _positions(agent: Agent, rules: Rules, seed: int, deals: range, rng: np.random.Generator) -> list[Game]:
    """One from each game, so that they are independent."""
    return [games[rng.integers(len(games))] for games in turn_starts(agent, rules, seed, deals).values()]


def _gifts(state: Any) -> list[int]:
    """The cards that could be drawn next, if there is a choice; the areas with no building; and nothing."""
    deck = np.flatnonzero(state["where"] == DECK)
    cards = deck[deck < NUM_GREEN] if deck.min(initial=NUM_CARDS) < NUM_GREEN else deck
    may_build = np.count_nonzero(state["building"] == state["turn"]) < MAX_BUILDINGS
    areas = NUM_CARDS + np.flatnonzero((state["building"] == NONE) & may_build)
    return [*(cards.tolist() if len(cards) > 1 else ()), *areas.tolist(), _NOTHING]


def _give(tries: GameBatch, gifts: np.ndarray, rules: Rules) -> None:
    states = states_of(tries)
    for row, (gift, seat) in enumerate(zip(gifts.tolist(), tries.to_move.tolist(), strict=True)):
        if gift < NUM_CARDS:
            states["where"][row, gift] = HAND + seat
        elif gift != _NOTHING:
            states["building"][row, gift - NUM_CARDS] = seat
        complete(states[row : row + 1], rules.setup)


def own_value(source: Any) -> ValueWeights | None:
    """The agent's own value, if it has one that is a chance to win and is not the champion's."""
    agent = as_agent(source, BOARD_GAME, None)
    if not isinstance(agent, Champion) or agent.weights is _champions_value():
        return None
    return agent.weights if agent.weights.header.value_is_return else None


def _champions_value() -> ValueWeights:
    return cast(Champion, load("champion")).weights


def gains(judge: ValueWeights, rules: Rules, positions: list[Game]) -> Gains:
    """A card is set against the mean of the other cards, and an area against nothing."""
    offered = [_gifts(states_of(game)[0]) for game in positions]
    position = np.repeat(np.arange(len(positions)), [len(each) for each in offered])
    gifts, tries = np.concatenate(offered), GameBatch.from_games(positions)[position]
    _give(tries, gifts, rules)
    chances = Champion(judge, worlds=_WORLDS, temperature=0).win_estimates(tries)
    is_card, is_plain = gifts < NUM_CARDS, gifts == _NOTHING
    totals, cards = (np.bincount(position, each)[position] for each in (chances * is_card, is_card))
    others = np.where(is_card, (totals - chances) / np.maximum(cards - 1, 1), chances[is_plain][position])
    goals = np.array([GOALS.index(goal_name(game, game.to_move)) for game in positions])[position]
    return Gains(gifts[~is_plain], goals[~is_plain], (chances - others)[~is_plain].round(6))


def _rows(key: str, found: Gains, gifts: range) -> Iterator[Row]:
    for gift in gifts:
        is_it = found.gift == gift
        by_goal = {name: is_it & (found.goal == goal) for goal, name in enumerate(GOALS)}
        for goal, chosen in {ALL_GOALS: is_it, **by_goal}.items():
            if count := int(chosen.sum()):
                each = found.gain[chosen]
                interval = mean_interval(each, np.arange(count)) if count >= FEWEST_POSITIONS else None
                figures = {"worth": float(each.mean()), **bounds(interval)}
                yield {key: _GIFT_NAMES[gift], "goal": goal, **figures, "positions": count}


def _block_gains(source: Any, rules: Rules, seed: int, deals: range) -> Gains:
    rng = np.random.default_rng([seed, deals.start])
    judge = own_value(source) or _champions_value()
    agent = as_agent(source, BOARD_GAME, int(rng.integers(2**32)))
    found = _positions(agent, rules, seed, deals, rng)
    return gains(judge, rules, found) if found else _NO_GAINS


def tables(
    source: Any, rules: Rules, positions: int, seed: int, workers: Workers, advance: Callable[[int], None]
) -> Iterator[tuple[str, Iterator[Row]]]:
    """The agent takes every seat in the games that give the positions."""
    deals, work = range(positions), partial(_block_gains, source, rules, seed)
    blocks = [deals[start : start + _POSITIONS_PER_BLOCK] for start in deals[::_POSITIONS_PER_BLOCK]]
    found = play_blocks(work, blocks, workers, advance) if blocks else _NO_GAINS
    yield "cards", _rows("card", found, range(NUM_CARDS))
    yield "areas", _rows("area", found, range(NUM_CARDS, _NOTHING))

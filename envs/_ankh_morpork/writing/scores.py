"""How a finished game was decided."""

from morpork.envs._ankh_morpork.engine.data import BIT_COUNT, VIMES, Ending
from morpork.envs._ankh_morpork.engine.goals import (
    building_value,
    dearest_card,
    final_points,
    minion_points,
    points,
)
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._core.json_writer import Text, number, put, raw, word, words

DECIDED_BY = ("goal", "empty_deck", "points", "tie_break", "shared", "cut_short")
_GOAL, _EMPTY_DECK, _POINTS, _TIE_BREAK, _SHARED, _CUT_SHORT = range(len(DECIDED_BY))
_DECIDED_BY = words(DECIDED_BY)


@rule
def _write_score(out: Text, state: State, setup: Setup, seat: int) -> None:
    earned, total = points(state, setup, seat), final_points(state, setup, seat, state.ending)
    minions, buildings = minion_points(state, seat), building_value(state, setup, seat)
    raw(out, "", "{")
    number(out, "points", total)
    number(out, "minions", minions)
    number(out, "buildings", buildings)
    number(out, "money", state.money[seat])
    number(out, "debts", minions + buildings + state.money[seat] - earned)
    number(out, "bonus", total - earned)
    number(out, "tie_break", dearest_card(state, setup, seat))
    put(out, "}")


@rule
def _decided_by(state: State, setup: Setup) -> int:
    if state.ending != Ending.DECK and state.ending != Ending.RIOTS:
        return _GOAL if state.ending == Ending.PERSONALITY else _CUT_SHORT
    highest, leaders = -(10**6), 0
    for seat in range(state.num_players):
        if state.ending == Ending.DECK and setup.vimes_wins_outright and state.personality[seat] == VIMES:
            return _EMPTY_DECK
        total = final_points(state, setup, seat, state.ending) + 0
        leaders = 1 if total > highest else leaders + (total == highest)
        highest = max(highest, total)
    if BIT_COUNT[state.winners] > 1:
        return _SHARED
    return _TIE_BREAK if leaders > 1 else _POINTS


@rule
def write_ending(out: Text, name: str, state: State, setup: Setup) -> None:
    raw(out, name, "{")
    word(out, "by", _DECIDED_BY, _decided_by(state, setup))
    raw(out, "scores", "[")
    for seat in range(state.num_players):
        _write_score(out, state, setup, seat)
    put(out, "]}")

"""What to expect of the symbols that chance decides: events, and the scrolls that roll for a victim."""

from morpork.agents._scripted.heuristic.judging import chance_on_points, judge
from morpork.agents._scripted.heuristic.position import ME, Board, Mind, Slot, fork
from morpork.envs.internal.board_engine import FOG_CARDS, LUCKY, TROUBLE_FOR_RIOTS, built_up, has, take_minion
from morpork.envs.internal.board_game import BIT_COUNT, NUM_AREAS, NUM_EVENTS, NUM_OWNERS, Event, Kind
from morpork.envs.internal.compiled import rule

GOOD_ROLL = (NUM_AREAS + 1 - LUCKY) / NUM_AREAS
_RIOT_STAKES = 4.0  # between winning and losing on the spot


@rule
def _event_gain(board: Board, mind: Mind, now: float) -> float:
    weights, to_come = mind.weights[0], NUM_EVENTS - BIT_COUNT[board.past_events]
    if to_come == 0:
        return 0.0
    # Most events strike buildings, so they suit whoever has fewer than their share.
    fewer = BIT_COUNT[built_up(board)] / board.num_players - BIT_COUNT[board.estates[ME]]
    gain = weights.event[mind.goal] + weights.event_per_building * fewer
    if not has(board.past_events, Event.FOG):
        foggy = fork(mind, Slot.GAMBLE, board)
        foggy.deck -= FOG_CARDS
        gain += (judge(foggy, mind) - now) / to_come
    if not has(board.past_events, Event.RIOTS) and BIT_COUNT[board.trouble] >= TROUBLE_FOR_RIOTS:
        gain += _RIOT_STAKES * (chance_on_points(board, mind, 0, 0) - 1 / board.num_players) / to_come
    return gain


@rule
def _removal_gain(board: Board, mind: Mind, area: int, now: float) -> float:
    """Of the best removal in an area, which is of my own minion if there is no other."""
    gain, is_first = 0.0, True
    for owner in range(NUM_OWNERS):
        if board.minions[area, owner]:
            after = fork(mind, Slot.GAMBLE, board)
            take_minion(after, area, owner)
            change = judge(after, mind) - now
            if is_first or change > gain:
                gain, is_first = change, False
    return gain


@rule
def expected_gain(board: Board, mind: Mind, kind: int, rolls: int) -> float:
    now = judge(board, mind)
    if kind == Kind.EVENT:
        return _event_gain(board, mind, now)
    total = best = 0.0
    for area in range(NUM_AREAS):
        if kind == Kind.RAMPAGE or has(board.trouble, area):
            gain = _removal_gain(board, mind, area, now)
            total, best = total + gain, max(best, gain)
    if kind == Kind.RAMPAGE:
        return rolls * total / NUM_AREAS
    return GOOD_ROLL * best - 2 * mind.weights[0].minion[mind.goal] / NUM_AREAS

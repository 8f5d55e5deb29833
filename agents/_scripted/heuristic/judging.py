"""How good a position is: roughly the log-odds of winning from it, once the turn under way has ended.

The coming round is taken seat by seat, since whoever meets their condition wins unless someone who moves
earlier stops them. What is undecided after it is a race, shared out by how near each seat is to each goal.
"""

import math

import numpy as np

from morpork.agents._scripted.heuristic.position import ME, Board, Mind, Slot
from morpork.agents._scripted.heuristic.weights import Goal
from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_engine import (
    areas_controlled,
    areas_occupied,
    built_up,
    cards_short,
    has,
    inhabited,
    points,
    seat_after,
    working_powers,
    worth,
)
from morpork.envs.internal.board_game import (
    ALL_AREAS,
    BIT_COUNT,
    DEMON,
    DIMWELL,
    DOLLY_SISTERS,
    INCOME,
    ISLE_OF_GODS,
    NUM_AREAS,
    NUM_CARDS,
    SMALL_GODS,
    THE_SCOURS,
    THE_SHADES,
    UNREAL_ESTATE,
)
from morpork.envs.internal.compiled import inlined, rule

_ByCondition = tuple[float, float, float, float]
_NUM_CONDITIONS = Goal.DECK.value  # the goals before it are tested at the start of a turn
_DOLLARS_PER_STEP = 4
_CARDS_PER_TURN = 1.4
_LAST_CARDS = 12  # with more, the deck will not run out in the coming round
_ONE_MORE_CARD = 0.4  # the chance that a turn which uses n cards uses another
_TURNS_THAT_COUNT = 8  # how many more turns make a power worth its full weight
_DOUBT = 0.003  # keeps the odds finite, so that a game that is won or lost is still played sensibly
_LOG_TURNS_LEFT = np.log(
    0.5 + np.arange(NUM_CARDS + 1) / (_CARDS_PER_TURN * np.arange(1, MAX_SEATS + 1)[:, None])
)
_TOTAL_INCOME = ((np.arange(ALL_AREAS + 1)[:, None] >> np.arange(NUM_AREAS) & 1) @ INCOME).astype(np.int8)


@inlined
def _exp(power: float) -> float:
    """Near enough, and several times as quick as the library's."""
    value = max(0.0, 1.0 + power / 64)
    for _ in range(6):
        value *= value
    return value


@rule
def _odds(chance: float) -> float:
    return math.log((chance + _DOUBT) / (1.0 - chance + _DOUBT))


@inlined
def _steps_short(board: Board, mind: Mind, seat: int) -> _ByCondition:
    """At zero or below, the seat meets that condition."""
    setup = mind.setup[0]
    return (
        float(setup.areas_to_occupy - areas_occupied(board, seat)),
        float(setup.areas_to_control - areas_controlled(board, seat)),
        float(setup.trouble_to_win - BIT_COUNT[board.trouble]),
        (setup.worth_to_win - worth(board, setup, seat)) / _DOLLARS_PER_STEP,
    )


@inlined
def _head_starts(board: Board, mind: Mind, seat: int) -> _ByCondition:
    """In steps: what makes each condition nearer, or further, than the bare count says."""
    weights, control = mind.weights[0], board.control[seat]
    present = board.presence[seat] & ~board.presence[DEMON]
    tied = firm = 0
    for area in range(NUM_AREAS):
        tied |= (board.lead[area, seat] == 0) << area
        firm |= (board.lead[area, seat] > 1) << area
    return (
        weights.spare_minion * min(board.on_board[seat] - BIT_COUNT[present], 2)
        - weights.exposed_outpost * BIT_COUNT[present & board.trouble],
        weights.tied_area * BIT_COUNT[tied & (present | board.estates[seat])]
        + weights.firm_area * BIT_COUNT[control & firm]
        - weights.exposed_area * BIT_COUNT[control & ~firm & board.trouble],
        weights.trouble_site * (min(BIT_COUNT[inhabited(board)], 10) - mind.setup[0].trouble_to_win),
        weights.turns_of_income * _TOTAL_INCOME[working_powers(board, seat)] / _DOLLARS_PER_STEP,
    )


@rule
def _chance_to_be_met(mind: Mind, seat: int, goal: int, short: float, turns_before: int) -> float:
    """That a condition holds when the seat's turn comes."""
    weights = mind.weights[0]
    if short > 0:  # only trouble is made by other players too
        return weights.stray_trouble * min(turns_before, 2) if goal == Goal.TROUBLE and short == 1 else 0.0
    blocked = weights.own_blocked[goal] if seat == ME else weights.rival_blocked[goal]
    return _exp(-turns_before * blocked * _exp(short * weights.margin_safety))


@rule
def alarm(board: Board, mind: Mind) -> float:
    """How many rivals are likely to need blocking within a turn or two."""
    total = 0.0
    for seat in range(1, board.num_players):
        for goal, short in enumerate(_steps_short(board, mind, seat)):
            total += mind.belief[seat, goal] * max(0.0, min(1.0, (3 - short) / 2))
    return total


@inlined
def _rival_means(board: Board, mind: Mind, seat: int) -> float:
    """What a rival has to work with, whatever their goal."""
    weights = mind.weights[0]
    return (
        weights.rival_pace_by_players[board.num_players - 2]
        + weights.rival_minion * (board.on_board[seat] - 5)
        + weights.rival_dollar * (board.money[seat] - 10)
        + weights.rival_building * (BIT_COUNT[board.estates[seat]] - 1)
        + weights.rival_card * (board.hand_size[seat] - mind.setup[0].hand_size - 2 * board.penalties[seat])
    )


@inlined
def _own_means(board: Board, mind: Mind, deck: int) -> float:
    weights, goal = mind.weights[0], mind.goal
    powers = working_powers(board, ME)
    lasting = (
        weights.income[goal] * _TOTAL_INCOME[powers]
        + weights.placing_power[goal] * (has(powers, DOLLY_SISTERS) + has(powers, DIMWELL))
        + weights.stirring_power[goal] * has(powers, THE_SHADES)
        + weights.calming_power[goal] * has(powers, ISLE_OF_GODS)
        + weights.drawing_power[goal] * has(powers, UNREAL_ESTATE)
        + weights.selling_power[goal] * has(powers, THE_SCOURS)
        + weights.shield_power * has(powers, SMALL_GODS)
        + weights.building[goal] * BIT_COUNT[board.estates[ME]]
        + weights.minion[goal] * board.on_board[ME]
        + weights.site[goal] * min(BIT_COUNT[board.presence[ME] & ~board.trouble & ~built_up(board)], 2)
        + weights.ready_dollar[goal] * min(board.money[ME], mind.ready_money)
        - weights.penalty_card * board.penalties[ME]
    )
    turns_left = deck / (_CARDS_PER_TURN * board.num_players)
    return (
        lasting * min(1.0, 0.2 + turns_left / _TURNS_THAT_COUNT)
        + weights.dollar[goal] * board.money[ME]
        - weights.loan[goal] * board.loans[ME]
        + weights.spare_card[goal]
        * max(0, board.hand_size[ME] + board.penalties[ME] - mind.setup[0].hand_size)
    )


@inlined
def _score(board: Board, mind: Mind, seat: int, vimes_bonus: int) -> float:
    return points(board, mind.setup[0], seat) + vimes_bonus * mind.belief[seat, Goal.DECK.value]


@rule
def chance_on_points(board: Board, mind: Mind, deck: int, vimes_bonus: int) -> float:
    """Of having the most points, once `deck` more cards have been drawn."""
    mine = _score(board, mind, ME, vimes_bonus)
    spread = 0.5 + mind.weights[0].point_spread * math.sqrt(50.0 * deck)
    total, sharpness = 1.0, 1.0 / spread
    for seat in range(1, board.num_players):
        total += _exp((_score(board, mind, seat, vimes_bonus) - mine) * sharpness)
    return 1.0 / total


@rule
def judge(board: Board, mind: Mind) -> float:
    weights, players = mind.weights[0], board.num_players
    deck = max(0, board.deck - cards_short(board, mind.setup[0], board.turn))
    at_the_end = mind.belief[ME, Goal.DECK.value] * mind.setup[0].vimes_wins_outright
    if mind.no_vimes > 0:
        at_the_end += mind.no_vimes * chance_on_points(board, mind, deck, mind.setup[0].vimes_bonus)
    # Judged on the deck as it was, or drawing cards would seem to spoil all that one owns.
    my_means = _own_means(board, mind, mind.boards[Slot.NOW.value].deck)
    extras = board.credit + my_means - weights.burnt_card[mind.goal] * deck
    if deck == 0:
        return _odds(at_the_end) + extras

    all_paces = _exp(
        weights.deck_pace[players - 2] - weights.deck_urgency * _LOG_TURNS_LEFT[players - 1, deck]
    )
    my_pace = all_paces * at_the_end
    won, undecided = 0.0, 1.0
    for turns_before in range(players):
        seat = seat_after(board, board.turn, turns_before + 1)
        shorts, head_starts = _steps_short(board, mind, seat), _head_starts(board, mind, seat)
        if seat == ME:
            paces, slopes, means = weights.own_pace, weights.own_step, 0.0
        else:
            paces, slopes, means = weights.rival_pace, weights.rival_step, _rival_means(board, mind, seat)
        pace = wins_at_once = 0.0
        for goal in range(_NUM_CONDITIONS):
            steps = max(shorts[goal], -1.0) - head_starts[goal]
            pace += mind.belief[seat, goal] * _exp(paces[goal] - slopes[goal] * steps + means)
        for goal in range(_NUM_CONDITIONS):
            if shorts[goal] <= 1:
                met = _chance_to_be_met(mind, seat, goal, shorts[goal], turns_before)
                wins_at_once += mind.belief[seat, goal] * met
        all_paces += pace
        my_pace += pace * (seat == ME)
        won += undecided * wins_at_once * (seat == ME)
        undecided *= 1.0 - wins_at_once
        if deck <= _LAST_CARDS:
            to_spare = max(0.0, deck - 1 - _CARDS_PER_TURN * turns_before)
            runs_out = _exp(to_spare * math.log(_ONE_MORE_CARD))
            won += undecided * runs_out * at_the_end
            undecided *= 1.0 - runs_out
    return _odds(won + undecided * my_pace / all_paces) + extras

"""How good a position is: roughly the log-odds of winning from it, once the turn under way has ended.

The coming round is taken seat by seat, since whoever meets their condition wins unless someone who moves earlier
stops them. What is still undecided after it is a race, shared out by how near each seat is to each goal.
"""

import math

import numpy as np

from morpork.agents._ankh_morpork.heuristic.position import ME, Board, Mind
from morpork.agents._ankh_morpork.heuristic.weights import Goal
from morpork.envs._ankh_morpork.engine.board import built_up, inhabited, working_powers
from morpork.envs._ankh_morpork.engine.data import (
    ALL_AREAS,
    AREAS_TO_CONTROL,
    AREAS_TO_OCCUPY,
    BIT_COUNT,
    COST,
    DEMON,
    DIMWELL,
    DOLLY_SISTERS,
    HAND_SIZE,
    INCOME,
    ISLE_OF_GODS,
    NUM_AREAS,
    SMALL_GODS,
    THE_SCOURS,
    THE_SHADES,
    TROUBLE_TO_WIN,
    UNREAL_ESTATE,
    WORTH_TO_WIN,
)
from morpork.envs._ankh_morpork.engine.effects.cards import cards_short
from morpork.envs._ankh_morpork.engine.goals import areas_controlled, areas_occupied, points, worth
from morpork.envs._ankh_morpork.engine.state import has, seat_after
from morpork.envs._core.jit import rule

_NUM_CONDITIONS = Goal.DECK.value  # the goals before it are tested at the start of a turn
_DOLLARS_PER_STEP = 4
_READY_MONEY = int(COST.max())  # enough for any building
_CARDS_PER_TURN = 1.4
_LAST_CARDS = 12  # with more, the deck will not run out in the coming round
_ONE_MORE_CARD = 0.4  # the chance that a turn which uses n cards uses another
_TURNS_THAT_COUNT = 8  # how many more turns make a power worth its full weight
_DOUBT = 0.003  # keeps the odds finite, so that a game that is won or lost is still played sensibly
_TOTAL_INCOME = ((np.arange(ALL_AREAS + 1)[:, None] >> np.arange(NUM_AREAS) & 1) @ INCOME).astype(np.int8)


@rule
def odds(chance: float) -> float:
    return math.log((chance + _DOUBT) / (1.0 - chance + _DOUBT))


@rule
def _steps_short(board: Board, seat: int, goal: int) -> float:
    """At zero or below, the seat meets this goal's condition."""
    if goal == Goal.OCCUPY:
        return AREAS_TO_OCCUPY[board.num_players] - areas_occupied(board, seat)
    if goal == Goal.CONTROL:
        return AREAS_TO_CONTROL[board.num_players] - areas_controlled(board, seat)
    if goal == Goal.TROUBLE:
        return TROUBLE_TO_WIN - BIT_COUNT[board.trouble]
    return (WORTH_TO_WIN - worth(board, seat)) / _DOLLARS_PER_STEP


@rule
def _head_start(board: Board, mind: Mind, seat: int, goal: int) -> float:
    """In steps: what makes a goal nearer, or further, than the bare count says."""
    weights = mind.weights[0]
    present = board.presence[seat] & ~board.presence[DEMON]
    if goal == Goal.OCCUPY:
        spare = min(board.on_board[seat] - BIT_COUNT[present], 2)
        return weights.spare_minion * spare - weights.exposed_outpost * BIT_COUNT[present & board.trouble]
    if goal == Goal.CONTROL:
        tied = firm = 0
        for area in range(NUM_AREAS):
            tied |= (board.lead[area, seat] == 0) << area
            firm |= (board.lead[area, seat] > 1) << area
        control = board.control[seat]
        return (
            weights.tied_area * BIT_COUNT[tied & (present | board.estates[seat])]
            + weights.firm_area * BIT_COUNT[control & firm]
            - weights.exposed_area * BIT_COUNT[control & ~firm & board.trouble]
        )
    if goal == Goal.TROUBLE:
        return weights.trouble_site * (min(BIT_COUNT[inhabited(board)], 10) - TROUBLE_TO_WIN)
    return weights.turns_of_income * _TOTAL_INCOME[working_powers(board, seat)] / _DOLLARS_PER_STEP


@rule
def _chance_to_be_met(mind: Mind, seat: int, goal: int, short: float, turns_before: int) -> float:
    """That a condition holds when the seat's turn comes."""
    weights = mind.weights[0]
    if short > 0:  # only trouble is made by other players too
        return weights.stray_trouble * min(turns_before, 2) if goal == Goal.TROUBLE and short == 1 else 0.0
    blocked = weights.own_blocked[goal] if seat == ME else weights.rival_blocked[goal]
    blocked *= math.exp(short * math.log(1.0 / weights.margin_safety))
    return math.exp(turns_before * math.log(1.0 - blocked))


@rule
def _rival_means(board: Board, mind: Mind, seat: int) -> float:
    """What a rival has to work with, whatever their goal."""
    weights = mind.weights[0]
    return (
        weights.rival_minion * (board.on_board[seat] - 5)
        + weights.rival_dollar * (board.money[seat] - 10)
        + weights.rival_building * (BIT_COUNT[board.estates[seat]] - 1)
        + weights.rival_card * (board.hand_size[seat] - HAND_SIZE - 2 * board.penalties[seat])
    )


@rule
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
        + weights.ready_dollar[goal] * min(board.money[ME], _READY_MONEY)
        - weights.penalty_card * board.penalties[ME]
    )
    turns_left = deck / (_CARDS_PER_TURN * board.num_players)
    return (
        lasting * min(1.0, 0.2 + turns_left / _TURNS_THAT_COUNT)
        + weights.dollar[goal] * board.money[ME]
        - weights.loan[goal] * board.loans[ME]
        + weights.spare_card[goal] * max(0, board.hand_size[ME] + board.penalties[ME] - HAND_SIZE)
    )


@rule
def chance_on_points(board: Board, mind: Mind, deck: int) -> float:
    """Of having the most points, once `deck` more cards have been drawn."""
    mine, spread = points(board, ME), 0.5 + mind.weights[0].point_spread * math.sqrt(50.0 * deck)
    total = 1.0
    for seat in range(1, board.num_players):
        total += math.exp(min((points(board, seat) - mine) / spread, 20.0))
    return 1.0 / total


@rule
def judge(board: Board, mind: Mind) -> float:
    weights, players = mind.weights[0], board.num_players
    deck = max(0, board.deck - cards_short(board, board.turn))
    at_the_end = mind.belief[ME, Goal.DECK.value]
    if mind.no_vimes > 0:
        at_the_end += mind.no_vimes * chance_on_points(board, mind, deck)
    # Judged on the deck as it was, or drawing cards would seem to spoil all that one owns.
    extras = (
        board.credit + _own_means(board, mind, mind.boards[0].deck) - weights.burnt_card[mind.goal] * deck
    )
    if deck == 0:
        return odds(at_the_end) + extras

    turns_left = deck / (_CARDS_PER_TURN * players)
    all_paces = math.exp(weights.deck_pace[players - 2] - weights.deck_urgency * math.log(0.5 + turns_left))
    my_pace = all_paces * at_the_end
    won, undecided = 0.0, 1.0
    for turns_before in range(players):
        seat = seat_after(board, board.turn, turns_before + 1)
        means = (
            0.0
            if seat == ME
            else _rival_means(board, mind, seat) + weights.rival_pace_by_players[players - 2]
        )
        wins_at_once = 0.0
        for goal in range(_NUM_CONDITIONS):
            belief = mind.belief[seat, goal]
            if belief == 0:
                continue
            short = _steps_short(board, seat, goal)
            if short <= 1:
                wins_at_once += belief * _chance_to_be_met(mind, seat, goal, short, turns_before)
            steps = max(short, -1.0) - _head_start(board, mind, seat, goal)
            if seat == ME:
                pace = math.exp(weights.own_pace[goal] - weights.own_step[goal] * steps)
                my_pace += pace
            else:
                pace = belief * math.exp(weights.rival_pace[goal] - weights.rival_step[goal] * steps + means)
            all_paces += pace
        won += undecided * wins_at_once * (seat == ME)
        undecided *= 1.0 - wins_at_once
        if deck <= _LAST_CARDS:
            to_spare = max(0.0, deck - 1 - _CARDS_PER_TURN * turns_before)
            runs_out = math.exp(to_spare * math.log(_ONE_MORE_CARD))
            won += undecided * runs_out * at_the_end
            undecided *= 1.0 - runs_out
    return odds(won + undecided * my_pace / all_paces) + extras

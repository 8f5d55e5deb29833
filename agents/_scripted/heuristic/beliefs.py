"""Guessing each rival's goal, from what is ruled out and from what their turns have changed."""

import math

from morpork.agents._scripted.heuristic.position import ME, Mind, Observation
from morpork.agents._scripted.heuristic.weights import NUM_GOALS, Goal
from morpork.envs.internal.board_engine import NUM_MEASURES
from morpork.envs.internal.board_game import PER_PIECE, PER_TURN
from morpork.envs.internal.compiled import rule

_MOST_EVIDENCE = 2.5  # in log-odds either way, so that a bluff never hides a goal altogether


@rule
def _candidates(seen: Observation, seat: int, goal: int) -> float:
    """How many personalities with this goal the seat could have."""
    flag = seen.players[seat].may_be[goal]
    return flag / PER_PIECE if goal == Goal.CONTROL else flag


@rule
def _likelihood(seen: Observation, mind: Mind, seat: int, goal: int) -> float:
    player, clues = seen.players[seat], mind.weights[0].clues
    turns = max(player.turns_taken / PER_TURN, 0.0)
    evidence = clues[goal, NUM_MEASURES] * turns
    for measure in range(NUM_MEASURES):
        evidence += clues[goal, measure] * player.all_turns[measure]
    evidence /= math.sqrt(1.0 + turns)
    return math.exp(max(-_MOST_EVIDENCE, min(_MOST_EVIDENCE, evidence)))


@rule
def _normalise(mind: Mind, seat: int) -> None:
    total = 1e-9
    for goal in range(NUM_GOALS):
        total += mind.belief[seat, goal]
    for goal in range(NUM_GOALS):
        mind.belief[seat, goal] /= total


@rule
def guess_goals(seen: Observation, mind: Mind, num_players: int) -> None:
    for goal in range(NUM_GOALS):
        mind.belief[ME, goal] = goal == mind.goal
    for seat in range(1, num_players):
        for goal in range(NUM_GOALS):
            mind.belief[seat, goal] = _candidates(seen, seat, goal) * _likelihood(seen, mind, seat, goal)
        _normalise(mind, seat)
    # No two seats share a personality, so what one rival seems to be, another is less likely to be.
    for seat in range(1, num_players):
        for goal in range(NUM_GOALS):
            for other in range(1, num_players):
                if other != seat:
                    mind.belief[seat, goal] *= 1.0 - mind.belief[other, goal] / (
                        _candidates(seen, other, goal) + 0.01
                    )
        _normalise(mind, seat)
    mind.no_vimes = 1.0
    for seat in range(num_players if mind.setup[0].vimes_wins_outright else 0):
        mind.no_vimes = max(0.0, mind.no_vimes - mind.belief[seat, Goal.DECK.value])

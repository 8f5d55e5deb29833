"""A ruleset at one player count, as the compiled rules read it. `ruleset.py` fills it in."""

import numpy as np

from morpork.envs._ankh_morpork.engine.data import MAX_SYMBOLS, NUM_AREAS, NUM_CARDS, Interrupt
from morpork.envs._core.contract import Setup
from morpork.envs._core.jit import record, rule

HALF_THE_AREAS = NUM_AREAS // 2
SYMBOL_BITS = 7

_BY_SYMBOL = (np.int8, (NUM_CARDS, MAX_SYMBOLS))

SETUP = record(
    starting_money=np.int16,
    hand_size=np.int16,
    personalities=np.int16,  # those in the game
    open_personalities=np.bool_,
    events=np.int16,
    first_rulings=np.bool_,  # Wallace Sonky lasts a whole scroll, and a payee may play it
    stepwise=np.bool_,  # in no ruleset: the log and history set it in a copy, to stop at forced steps too
    # Goals.
    areas_to_occupy=np.int16,
    areas_to_control=np.int16,
    trouble_to_win=np.int16,
    worth_to_win=np.int16,
    vimes_wins_outright=np.bool_,  # when the deck runs out; or else he adds the bonus to his points
    vimes_bonus=np.int16,
    # Areas.
    cost=(np.int16, NUM_AREAS),
    total_cost=(
        np.int16,
        (2, 1 << HALF_THE_AREAS),
    ),  # of each set of the first six areas, and of the last six
    # Cards. Where there is no symbol, step, effect or interrupt, these hold NONE.
    cards_in_box=np.int16,
    brown_cards=np.int16,  # in the game
    symbol_count=(np.int8, NUM_CARDS),
    symbols=_BY_SYMBOL,
    symbol_step=_BY_SYMBOL,  # the step that the symbol starts
    symbol_number=_BY_SYMBOL,  # and that step's number
    effect=(np.int8, NUM_CARDS),  # the step of the card's scroll
    interrupt=(np.int8, NUM_CARDS),
    # Sets of cards, in two words as a hand is.
    playable=(np.int64, 2),
    interrupts=(np.int64, (len(Interrupt), 2)),
    # How many of each symbol a card has, side by side in one integer, so that a hand's add up in one go.
    packed_symbols=(np.int64, NUM_CARDS),
)


@rule
def total_cost(setup: Setup, areas: int) -> int:
    half = (1 << HALF_THE_AREAS) - 1
    return setup.total_cost[0, areas & half] + setup.total_cost[1, areas >> HALF_THE_AREAS & half]

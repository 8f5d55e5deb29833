"""The board game's state and single rules.

`heuristic` runs them on a board of its own. A new player asks `GameBatch`, or `compiled`, what a move does.
"""

from morpork.envs._ankh_morpork.engine.board import (
    add_building,
    add_minion,
    built_up,
    crowd,
    inhabited,
    judge_control,
    reach,
    take_building,
    take_minion,
    working_powers,
)
from morpork.envs._ankh_morpork.engine.effects.buildings import price
from morpork.envs._ankh_morpork.engine.effects.cards import cards_short
from morpork.envs._ankh_morpork.engine.effects.gambles import BANK_WINNINGS, LUCKY, THEFT_WINNINGS
from morpork.envs._ankh_morpork.engine.effects.money import EXTORTED_AMOUNT, LOAN_AMOUNT
from morpork.envs._ankh_morpork.engine.effects.moves import choose_destination
from morpork.envs._ankh_morpork.engine.effects.placing import place
from morpork.envs._ankh_morpork.engine.events import FOG_CARDS, TROUBLE_FOR_RIOTS
from morpork.envs._ankh_morpork.engine.flow import (
    apply_within_turn,
    complete,
    complete_state,
    is_turn_played,
    list_options,
    take,
)
from morpork.envs._ankh_morpork.engine.goals import (
    areas_controlled,
    areas_occupied,
    conditions_met,
    end_if_deck_is_empty,
    measure,
    points,
    progress,
    worth,
)
from morpork.envs._ankh_morpork.engine.hands import first_card, move_card
from morpork.envs._ankh_morpork.engine.offers import offer
from morpork.envs._ankh_morpork.engine.powers import CALMING_PRICE, PLACING_PRICE, SCOURS_INCOME
from morpork.envs._ankh_morpork.engine.replies import SHIELD_PRICE
from morpork.envs._ankh_morpork.engine.setup import SETUP
from morpork.envs._ankh_morpork.engine.state import (
    DECK,
    DISCARDS,
    HAND,
    IN_PLAY,
    LEFT_OUT,
    LOAN,
    NONE,
    NUM_MEASURES,
    STATE,
    STEP,
    Measure,
    Step,
    copy_step,
    count_down,
    has,
    pay_bank,
    pay_player,
    push,
    seat_after,
)
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS, Stream
from morpork.envs._ankh_morpork.engine.unseen import suspected
from morpork.envs._ankh_morpork.opening import blank_state, set_out

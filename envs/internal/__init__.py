"""What our other packages may use of the environments, beyond the public names. It is not public.

This module serves both games and imports neither. The modules beside it each load what they name.
"""

from morpork.envs._core.agent_protocol import (
    Agent,
    follows_games,
    is_agent,
    keep_pasts,
    playing_by,
    remembers,
    seen_by,
    takes_batches,
    tell_rules,
)
from morpork.envs._core.answers import answered_id, describe, log_line
from morpork.envs._core.arrays import joined
from morpork.envs._core.asking import (
    BadAnswers,
    ask,
    ask_each,
    ask_games,
    ask_in_record,
    ask_many,
    ask_one,
    needs_the_past,
    observe_batch,
    resampled,
)
from morpork.envs._core.batch import (
    MAX_ENVS,
    MAX_RULESETS,
    history_of,
    kept_history,
    openings_of,
    reset_to,
    rulesets_of,
    skip_deals,
    states_of,
)
from morpork.envs._core.contract import CHANCE, MAX_SEATS, OVER, Setup, State
from morpork.envs._core.game import deciding_game, described, rules_of, seen_game
from morpork.envs._core.game_batch import as_they_stand, by_table, luck_used, observing_seats
from morpork.envs._core.history import History, checked_turns, history_turns, history_width, longest_history
from morpork.envs._core.narrator import player, with_players
from morpork.envs._core.record_format import FIRST_RULINGS, as_name
from morpork.envs._core.record_format import MAX_BYTES as MAX_RECORD_BYTES
from morpork.envs._core.record_format import VERSION as RECORD_VERSION
from morpork.envs._core.records import entries_of, play_deal, turns_of
from morpork.envs._core.rules import (
    GAMES,
    Rules,
    View,
    game_and_version,
    make_rules,
    rules_class,
    usual_name,
    versions_of,
    win_share,
)
from morpork.envs._core.seat_assignment import Opponent
from morpork.envs._core.seat_ids import SeatIds
from morpork.envs._core.viewing import game_of, members, read_view, require

"""The heuristic player's weights. Each is in log-odds of winning, unless it says otherwise.

A row of five goes by `Goal`, a row of four by the goals that have a condition, and a row of three by the
number of players, from two.
"""

from enum import IntEnum

import numpy as np

from morpork.envs.internal.compiled import record


class Goal(IntEnum):
    """In the order of the observation's `may_be`."""

    OCCUPY = 0  # Lord Vetinari
    CONTROL = 1  # the three other Lords
    TROUBLE = 2  # the Dragon King of Arms
    WEALTH = 3  # Chrysoprase
    DECK = 4  # Commander Vimes


NUM_GOALS = len(Goal)

_VALUES: dict[str, float | tuple] = {
    # The race: the log of a seat's pace at its goal, and what each step short of the goal takes off.
    "own_pace": (0.63, -0.96, 0.2, 0.031),
    "own_step": (0.69, 1.0, 0.52, 0.45),
    "rival_pace": (0.6, -1.1, -0.63, 0.35),
    "rival_step": (0.62, 0.69, 0.41, 0.32),
    "rival_pace_by_players": (-0.024, 0.079, 0.022),
    "deck_pace": (0.02, 0.28, 0.34),
    "deck_urgency": 0.65,  # the power of the turns left by which the deck's pace falls
    # In steps towards a goal.
    "spare_minion": 0.17,
    "exposed_outpost": 0.24,
    "tied_area": 0.27,
    "firm_area": 0.24,
    "exposed_area": 0.16,
    "trouble_site": 0.31,
    "turns_of_income": 1.1,
    # The coming round: the rate at which each earlier turn spoils a condition that is met.
    "own_blocked": (0.38, 1.2, 0.23, 0.26),
    "rival_blocked": (0.28, 0.21, 0.28, 0.2),
    "margin_safety": 1.9,  # off the log of that rate, for each step to spare
    "stray_trouble": 0.1,  # the chance that a turn adds the last trouble marker
    "point_spread": 0.42,  # how far points can still move, by the root of the cards left
    # My own means, by my goal.
    "dollar": (0.013, 0.028, 0.007, 0.011, 0.013),
    "ready_dollar": (0.019, 0.039, 0.024, 0.001, 0.014),  # on top, for those that a building could need
    "loan": (0.14, 0.17, 0.077, 0.12, 0.005),
    "minion": (0.06, 0.13, 0.079, 0.095, 0.077),
    "building": (0.36, 0.41, 0.39, 0.17, 0.23),
    "site": (0.024, 0.062, 0.037, 0.092, 0.002),  # an area that I could build in
    "income": (0.12, 0.16, 0.15, 0.19, 0.096),  # a dollar a turn
    "placing_power": (0.64, 0.66, 0.43, 0.0, 0.33),
    "stirring_power": (0.049, 0.064, 0.83, 0.057, 0.14),
    "calming_power": (0.063, 0.17, 0.071, 0.046, 0.24),
    "drawing_power": (0.43, 0.34, 0.26, 0.18, 0.61),
    "selling_power": (0.6, 1.3, 0.87, 0.7, 0.77),
    "shield_power": 0.11,
    "burnt_card": (0.044, 0.078, 0.081, 0.04, 0.11),
    "spare_card": (0.005, 0.013, 0.016, 0.007, -0.11),  # beyond a full hand
    "penalty_card": 0.19,
    # A rival's means, added to the log of their pace.
    "rival_minion": 0.03,
    "rival_dollar": 0.008,
    "rival_building": 0.16,
    "rival_card": 0.033,
    # What cannot be played out on a board.
    "fresh_card": 0.027,
    "given_card": 0.039,
    "chain": 0.13,  # for a card that lets me play on, beyond the one card that is looked at
    "event": (0.029, 0.011, 0.078, 0.032, 0.19),
    "event_per_building": 0.037,
    "hired_removal": 0.03,
    "peek": 0.041,
    # Zorgo: the share of the way to my goal below which I would rather have another.
    "new_personality": (
        (-0.1, -0.1, -0.1, -0.1, -1.0),  # two players
        (-0.1, -0.1, -0.1, 0.3, -1.0),  # three
        (0.35, -0.1, -0.1, 0.45, -1.0),  # four
    ),
    # A card in hand, for each of its traits. See `card_values.Trait`.
    "keep": (
        (0.17, 0.17, 0.16, 0.054, 0.11),  # place
        (0.023, 0.067, 0.028, 0.061, 0.035),  # build
        (0.051, 0.032, -0.021, 0.051, 0.16),  # remove
        (-0.017, 0.038, -0.015, 0.017, -0.026),  # calm
        (0.005, 0.004, 0.018, 0.015, 0.006),  # dollar
        (0.085, 0.057, 0.006, 0.093, 0.096),  # again
        (-0.005, -0.009, -0.007, 0.0, 0.005),  # draw
        (0.045, 0.083, 0.11, 0.049, 0.046),  # move
        (-0.089, -0.14, 0.09, -0.032, -0.07),  # stir
        (-0.019, 0.033, 0.063, -0.037, -0.043),  # event
        (0.19, 0.21, 0.14, 0.12, 0.13),  # save
    ),
    "keep_when_alarmed": (-0.028, -0.004, 0.047, 0.053, 0.003, 0.045, -0.014, 0.03, 0.009, -0.004, 0.022),
    # The evidence for each goal: from a rival's `all_turns`, and last from the number of their turns.
    "clues": (
        (7.9, -1.3, -1.2, -1.9, 0.58, -0.53, 0.075, -0.45, -0.34),
        (2.5, 5.3, -0.82, -2.2, 1.7, -2.1, 0.11, 0.51, -0.27),
        (-1.1, -2.2, -0.14, 5.7, 0.22, -0.87, -0.57, 1.7, 0.27),
        (-4.5, -1.1, 3.3, -1.1, 0.99, 1.1, -0.4, -0.78, 0.26),
        (-4.8, -0.7, -1.1, -0.45, -3.5, 2.4, 0.79, -0.99, 0.077),
    ),
}

WEIGHTS = np.array(
    [tuple(_VALUES.values())],
    record(**{name: (np.float64, np.shape(value)) for name, value in _VALUES.items()}),
)

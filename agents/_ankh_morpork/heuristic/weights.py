"""Every number that the heuristic player judges by. Values are in log-odds of winning, unless they say otherwise."""

from enum import IntEnum

import numpy as np

from morpork.envs._core.jit import record


class Goal(IntEnum):
    """In the order of the observation's `may_be`."""

    OCCUPY = 0  # Lord Vetinari
    CONTROL = 1  # the three other Lords
    TROUBLE = 2  # the Dragon King of Arms
    WEALTH = 3  # Chrysoprase
    DECK = 4  # Commander Vimes


NUM_GOALS = len(Goal)

_VALUES = {
    "own_pace": (0.0, 0.0, 0.0, 0.0),
    "own_step": (0.55, 0.7, 0.55, 0.3),
    "rival_pace": (0.0, 0.0, 0.0, 0.0),
    "rival_step": (0.7, 0.9, 0.7, 0.35),
    "rival_pace_by_players": (0.0, 0.0, 0.0),
    "deck_pace": (0.0, 0.0, 0.0),
    "deck_urgency": 1.3,
    "spare_minion": 0.25,
    "exposed_outpost": 0.15,
    "tied_area": 0.3,
    "firm_area": 0.15,
    "exposed_area": 0.25,
    "trouble_site": 0.15,
    "turns_of_income": 2.5,
    "own_blocked": (0.4, 0.4, 0.4, 0.2),
    "rival_blocked": (0.2, 0.2, 0.2, 0.1),
    "margin_safety": 1.0,
    "stray_trouble": 0.12,
    "point_spread": 0.25,
    "dollar": (0.008, 0.01, 0.008, 0.008, 0.008),
    "ready_dollar": (0.012, 0.02, 0.012, 0.005, 0.012),
    "loan": (0.08, 0.08, 0.08, 0.08, 0.05),
    "minion": (0.05, 0.08, 0.06, 0.05, 0.05),
    "building": (0.1, 0.25, 0.1, 0.05, 0.1),
    "site": (0.04, 0.08, 0.04, 0.08, 0.04),
    "income": (0.1, 0.12, 0.08, 0.12, 0.08),
    "placing_power": (0.8, 0.6, 0.7, 0.15, 0.3),
    "stirring_power": (0.1, 0.1, 0.8, 0.05, 0.1),
    "calming_power": (0.15, 0.2, 0.1, 0.1, 0.25),
    "drawing_power": (0.2, 0.2, 0.2, 0.15, 0.5),
    "selling_power": (0.25, 0.3, 0.25, 0.35, 0.5),
    "shield_power": 0.08,
    "burnt_card": (0.0, 0.0, 0.0, 0.0, 0.04),
    "spare_card": (0.06, 0.06, 0.06, 0.05, -0.01),
    "penalty_card": 0.18,
    "rival_minion": 0.04,
    "rival_dollar": 0.008,
    "rival_building": 0.12,
    "rival_card": 0.03,
    "fresh_card": 0.02,
    "given_card": 0.03,
    "event": (-0.03, -0.03, 0.1, -0.03, 0.05),
    "event_per_building": 0.04,
    "hired_removal": 0.05,
    "peek": 0.05,
    "new_personality": ((0.0, 0.0, 0.0, 0.0, 0.0),) * 3,
    "keep": (
        (0.1, 0.08, 0.08, 0.03, 0.03),  # place
        (0.02, 0.05, 0.02, 0.05, 0.02),  # build
        (0.05, 0.08, 0.03, 0.05, 0.1),  # remove
        (0.02, 0.03, 0.0, 0.02, 0.04),  # calm
        (0.005, 0.005, 0.005, 0.015, 0.005),  # dollar
        (0.05, 0.05, 0.05, 0.05, 0.05),  # again
        (0.01, 0.01, 0.01, 0.01, 0.02),  # draw
        (0.05, 0.07, 0.05, 0.04, 0.07),  # move
        (0.0, 0.0, 0.08, 0.0, 0.0),  # stir
        (-0.01, -0.01, 0.01, -0.01, 0.0),  # event
        (0.1, 0.1, 0.04, 0.04, 0.02),  # save
    ),
    "keep_when_alarmed": (0.0, 0.0, 0.04, 0.02, 0.0, 0.0, 0.0, 0.03, 0.0, 0.0, 0.0),
    "clues": np.zeros((5, 9)),
    "chain": 0.03,
}

WEIGHTS = np.array(
    [tuple(_VALUES.values())],
    record(**{name: (np.float64, np.shape(value)) for name, value in _VALUES.items()}),
)

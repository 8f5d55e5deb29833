"""Random house rules that can be played."""

import random
from contextlib import suppress

from morpork.common import InputError
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, PERSONALITIES
from morpork.envs._core.rules import make_rules
from support.ankh_morpork_position import PRINTED

_PLAIN_SYMBOLS = ["minion", "build", "assassinate", "calm", "event", "$1", "$7", "$30"]
_EFFECTS = sorted({card["effect"] for card in PRINTED.values() if "scroll" in card["symbols"]})
_INTERRUPTS = sorted({card["effect"] for card in PRINTED.values() if card["symbols"] == "interrupt"})


def _some(rng, names, fewest=0, most=None):
    return rng.sample(list(names), rng.randint(fewest, most or len(names)))


def _card(rng):
    if rng.random() < 0.15:
        return {"symbols": "interrupt", "effect": rng.choice(_INTERRUPTS)}
    symbols, effect = rng.choices(_PLAIN_SYMBOLS, k=rng.randint(0, 2)), ""
    if rng.random() < 0.7:
        effect, _, number = rng.choice(_EFFECTS).partition(" ")
        effect += f" {1 if effect == 'discard' else rng.choice([1, 2, 5, 30])}" if number else ""
        symbols.insert(len(symbols) if effect == "play_two" else rng.randint(0, len(symbols)), "scroll")
    symbols += ["again"] * (effect != "play_two" and rng.random() < 0.3)
    return {"symbols": " ".join(symbols), "effect": effect}


def _changes(rng):
    every_key = {
        "rulings": 1,
        "starting_money": rng.choice([0, 3, 25, 200]),
        "hand_size": rng.choice([1, 2, 7, 15]),
        "open_personalities": True,
        "personalities": _some(rng, PERSONALITIES, 2),
        "events": _some(rng, EVENTS),
        "leave_out": _some(rng, CARDS, most=70),
        "goals": {
            "areas_to_occupy": rng.randint(4, 12),
            "areas_to_control": rng.randint(1, 12),
            "trouble": rng.randint(4, 12),
            "worth": rng.choice([20, 70, 400]),
            "vimes_bonus": {rng.choice("234"): rng.randint(0, 40)},
        },
        "areas": {area: {"cost": rng.choice([0, 1, 9, 100])} for area in _some(rng, AREAS)},
        "cards": {card: _card(rng) for card in _some(rng, CARDS, most=40)},
    }
    return {key: value for key, value in every_key.items() if rng.random() < 0.5}


def random_ruleset(seed, players):
    rng = random.Random(f"{seed} {players}")
    while True:
        with suppress(InputError):
            make_rules("ankh_morpork", num_players=players, rules=(changes := _changes(rng)))
            return changes

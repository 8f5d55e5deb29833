"""Views from real play, and ways to damage them."""

import json
import random
from functools import cache

from morpork.envs import new_game
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, PERSONALITIES, STEPS
from support.ankh_morpork_playthrough import random_steps

JUNK = [None, True, -1, 2**15, 2**70, 1.5, float("nan"), "", "3", [], [[]], {}, {"kind": "play"}]
_STEP_FIELDS = {
    "target": 3,
    "owner": 5,
    "area": 11,
    "other_owner": 5,
    "other_area": 11,
    "areas": 4095,
    "card": 100,
    "other_card": 100,
    "number": 18,
    "quietly": 1,
    "named": 15,
}


@cache
def real_views():
    """As JSON: one view for each sequence of pending steps that comes up in a few games."""
    found = {}
    for seed in range(6):
        game = new_game("ankh_morpork", num_players=2 + seed % 3)
        for _ in random_steps(game, random.Random(seed)):
            if not game.is_chance:
                view = game.view(game.to_move)
                found[tuple(step["kind"] for step in view["pending"]["steps"])] = view
    return [json.dumps(view) for view in found.values()]


def _places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from _places(data[key])


def _plausible(value, rng):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return rng.choice([0, 1, 2, 3, 5, 12, value - 1, value + 1])
    if isinstance(value, list):
        return value[1:] if rng.random() < 0.5 else value + value[-1:]
    kinds = (CARDS, AREAS, EVENTS, PERSONALITIES, STEPS)
    return rng.choice(next((names for names in kinds if value in names), rng.choice(kinds)))


def damaged_view(rng):
    """A few values anywhere are changed, replaced with junk or dropped."""
    view = json.loads(rng.choice(real_views()))
    for _ in range(rng.randint(1, 3)):
        part = view.get(rng.choice(["this_turn", "pending", "players", "areas", "all"]))
        holder, key = rng.choice(list(_places(part if part and isinstance(part, dict | list) else view)))
        harm = rng.randint(0, 5)
        if harm == 5:
            del holder[key]
        else:
            holder[key] = (
                json.loads(json.dumps(rng.choice(JUNK))) if harm == 4 else _plausible(holder[key], rng)
            )
    return view


def forged_view(rng):
    """Each value is within its range, so that many such views get as far as the engine."""
    view = json.loads(rng.choice(real_views()))
    pending, turn, players = view["pending"], view["this_turn"], len(view["players"])
    steps = pending["steps"]
    if rng.random() < 0.8:
        steps[-1].pop("opens_symbol", None)
    for _ in range(rng.randint(0, 3)):
        step = {field: rng.randint(0, most) for field, most in _STEP_FIELDS.items() if rng.random() < 0.4}
        step |= {"kind": rng.choice(STEPS), "seat": view["seat"]}
        steps.insert(rng.randint(min(3, len(steps)), len(steps)), step)
    if len(steps) > 4 and rng.random() < 0.2:
        del steps[rng.randrange(3, len(steps))]
    if rng.random() < 0.5:
        for _ in range(rng.randint(1, 4)):
            owner = rng.choice([*range(players), 4, 5])
            pending["marked"].append({"area": rng.choice(AREAS), "owner": owner, "count": rng.randint(0, 12)})
        pending["marked_buildings"] = rng.sample(AREAS, rng.randint(0, 3))
        pending["flooded"] = rng.sample(AREAS, rng.randint(0, 12))
        pending["shield"] = rng.choice([None, *range(players)])
        pending["immune"] = rng.sample(range(players), rng.randint(0, 1))
    if rng.random() < 0.3:
        turn |= {"plays_owed": rng.randint(0, 12), "plays_allowed": rng.randint(0, 101)}
        turn["number"] = rng.choice([0, 999, 1000])
    if turn["event"] and rng.random() < 0.5:
        turn["event"] = rng.choice(EVENTS)
        view["events"] = sorted({*view["events"], turn["event"]})
    return view

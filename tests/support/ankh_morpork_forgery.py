"""Board-game views whose turn under way is made up."""

from morpork.envs._ankh_morpork.vocabulary import AREAS, EVENTS, STEPS
from support.damage import real_views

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


def forged_view(rng):
    """Each value is within its range, so that many such views get as far as the engine."""
    view = real_views("ankh_morpork").pick(rng)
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

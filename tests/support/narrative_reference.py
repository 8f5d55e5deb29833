"""A written adventure's best score and risk of death, worked out from the manual with none of the engine.

It knows a party that rolls Wits alone, millions to one, one vice, fixed goals, Death and the economy.
"""

from functools import cache

ECONOMY = {
    "million_to_one_cost": 1,
    "million_to_one_fails_on": 1,
    "death_cost": 1,
    "refresh": 0,
    "cap": 99,
    "carry_over": True,
    "shared_pool": False,
}
SCENES = [
    {"name": "gate", "difficulty": -1, "temptation": "greed", "on_success": "vault", "goal": "fame"},
    {"name": "cells", "difficulty": 0, "worth": 0.5, "stakes": "death", "on_failure": "cells"},
    {"name": "vault", "difficulty": 1, "worth": 2, "goal": "loot", "million_to_one": False},
    {"name": "roof", "difficulty": 2, "stakes": "death", "on_failure": "end"},
    {"name": "river", "difficulty": 1, "stakes": "death", "finale": True, "on_failure": "vault"},
]
SHEETS = [
    {"name": "The thief", "attributes": {"wits": 5}, "vices": ["greed"], "goal": "loot", "narrativium": 2},
    {"name": "The clerk", "attributes": {"wits": 4}, "vices": ["tea"], "goal": "fame"},
]


def heist(seats=1, **economy):
    return {
        "order": "written",
        "sessions": 2,
        "scenes_per_session": 3,
        "track_length": 0,
        "score": {"finale": 3, "survival": 2, "goal": 1.5, "leftover": 0.25},
        "narrativium": economy,
        "auditor": {"spells": [], "improbable": ["city"]},
        "death": {"ghosts": False, "deal": {"attributes": ["wits"]}},
        "sheets": SHEETS[:seats],
        "scenes": [{"attributes": ["wits"], **scene} for scene in SCENES],
    }


def mixed(*branches):
    """Of (chance, (score, risk of death)) pairs."""
    return tuple(sum(chance * result[part] for chance, result in branches if chance) for part in (0, 1))


class Reference:
    """A party is each seat's points, or None for the dead, and then the pool, if there is one."""

    def __init__(self, seats=1, **economy):
        self.seats, self.rules = seats, ECONOMY | economy
        self.options, self.between = cache(self.options), cache(self.between)

    def value(self):
        party = (0,) * (self.seats + 1)
        for seat, points in enumerate([2, 1][: self.seats]):
            party = self.paid(party, seat, points)
        return self.best(0, 0, 0, 0, party, frozenset())[0]

    def held(self, party, seat):
        return party[-1 if self.rules["shared_pool"] else seat]

    def paid(self, party, seat, points):
        place = self.seats if self.rules["shared_pool"] else seat
        return (*party[:place], min(party[place] + points, self.rules["cap"]), *party[place + 1 :])

    def best(self, *position):
        return max(self.options(*position).values(), key=lambda result: round(result[0], 11))

    def options(self, kind, played, spotlight, seat, party, met):
        scene, wits, rules = SCENES[kind], SHEETS[seat]["attributes"]["wits"], self.rules
        worth = scene.get("worth", 1) * (3 if scene.get("finale") else 1)

        def after(party, branch, met=met):
            names = [*(each["name"] for each in SCENES), "end"]
            following = names.index(scene[branch]) if branch in scene else kind + 1
            return self.between(following, played + 1, spotlight + 1, party, met)

        def win(party, score):
            later = after(
                party, "on_success", met | {seat} if scene.get("goal") == SHEETS[seat]["goal"] else met
            )
            return score * worth + later[0], later[1]

        def lose(party):
            if scene.get("stakes") != "death":
                return after(party, "on_failure")
            dead = after((*party[:seat], None, *party[seat + 1 :]), "on_failure")[0], 1
            if self.held(party, seat) >= rules["death_cost"]:
                saved = after(self.paid(party, seat, -rules["death_cost"]), "on_failure")
                return saved if saved[0] >= dead[0] - 1e-11 else dead
            no_deal = (1 - (wits - 4) / 10) ** 2
            return mixed((no_deal, dead), (1 - no_deal, after(party, "on_failure")))

        die = (wits - scene["difficulty"] - 1) / 10
        rolled = (die**2, win(party, 2)), (2 * die * (1 - die), win(party, 1)), ((1 - die) ** 2, lose(party))
        options = {"roll with wits": mixed(*rolled)}
        if scene.get("million_to_one", True) and self.held(party, seat) >= rules["million_to_one_cost"]:
            poorer, fails = (
                self.paid(party, seat, -rules["million_to_one_cost"]),
                rules["million_to_one_fails_on"] / 10,
            )
            options["try a million to one"] = mixed((1 - fails, win(poorer, 2)), (fails, lose(poorer)))
        if scene.get("temptation") in SHEETS[seat]["vices"]:
            options["give in to the vice"] = after(self.paid(party, seat, 1), "on_failure")
        other = (seat + 1) % self.seats
        if other != spotlight and party[other] is not None:
            options["pass the scene on"] = self.best(kind, played, spotlight, other, party, met)
        return options

    def between(self, kind, played, spotlight, party, met):
        living = [seat for seat in range(self.seats) if party[seat] is not None]
        is_over, score = kind == len(SCENES) or played == 6 or not living, 0
        if is_over or played == 3:
            if not is_over and not self.rules["carry_over"]:
                party = tuple(points and 0 for points in party)
            for seat in living:
                party = self.paid(party, seat, (seat in met) + self.rules["refresh"] * (not is_over))
                score += 1.5 * (seat in met) / self.seats
            met = frozenset()
        if is_over:
            unspent = sum(filter(None, party)) if living else 0
            return score + (2 * len(living) + 0.25 * unspent) / self.seats, 0
        spotlight = spotlight % self.seats if spotlight % self.seats in living else living[0]
        later = self.best(kind, played, spotlight, spotlight, party, met)
        return score + later[0], later[1]

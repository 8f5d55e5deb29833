"""Written adventures on the book's base. The tuned player's method was settled without `ADVENTURES`."""


def sheet(name, vice, **more):
    attributes = {
        key: more.pop(key) for key in ("wits", "force", "speed", "trickery", "determination") if key in more
    }
    return {"name": name, "attributes": attributes, "vices": [vice], **more}


def scene(name, attributes, **more):
    return {"name": name, "attributes": attributes.split(), **more}


def written(sheets, scenes, **more):
    return {
        "base": "book",
        "order": "written",
        "score": {"finale": 3},
        "sheets": sheets,
        "scenes": scenes,
        **more,
    }


# Ann's roll succeeds 64% of the time and earns 0.8, and Bob's never does. The cellar is worth failing for.
DETOUR = written(
    [sheet("Ann", "greed", wits=3, speed=2), sheet("Bob", "greed", force=5)],
    [
        scene("door", "wits speed", on_success="roof"),
        scene("cellar", "wits speed", worth=5, on_failure="end"),
        scene("roof", "wits speed", finale=True),
    ],
    consequences={"setback": {"ease": 0}},
)

ADVENTURES = {
    # No million to one until the end, so the points are for spells or for keeping.
    "tower": written(
        [sheet("Esk", "pride", wits=2, spells={"weather": 4, "doors": 3}, narrativium=3)],
        [
            scene("moor", "speed", domain="weather", difficulty=1, worth=0.5, million_to_one=False),
            scene("porch", "trickery", temptation="pride", worth=0.5, million_to_one=False),
            scene("stairs", "wits speed", domain="doors", difficulty=1, million_to_one=False),
            scene("study", "wits", domain="doors", difficulty=2, worth=2, million_to_one=False),
            scene("storm", "determination", domain="weather", difficulty=3, stakes="death", finale=True),
        ],
    ),
    "mine": written(
        [
            sheet("Glod", "gold", force=3, determination=2, skills={"digging": 5}, narrativium=1),
            sheet("Cheery", "gossip", wits=3, trickery=1),
        ],
        [
            scene("shaft", "force speed", domain="digging", on_success="seam"),
            scene("flood", "determination force", stakes="injury", worth=0.5, on_failure="end"),
            scene("seam", "wits force", domain="alchemy", difficulty=1, temptation="gold"),
            scene("gas", "wits", domain="alchemy", difficulty=2, stakes="death", million_to_one=False),
            scene("king", "trickery wits", domain="talking", difficulty=2, finale=True),
        ],
    ),
    "opera": written(
        [
            sheet("Agnes", "cake", determination=2, wits=2, skills={"singing": 6}),
            sheet("Nanny", "drink", trickery=3, spells={"charms": 3, "singing": 2}, skills={"cooking": 4}),
        ],
        [
            scene("audition", "determination", domain="singing", on_failure="kitchen", on_success="box"),
            scene(
                "kitchen", "trickery", domain="cooking", worth=0.75, temptation="drink", on_success="audition"
            ),
            scene("box", "trickery wits", domain="charms", difficulty=1),
            scene(
                "aria", "determination wits", domain="singing", difficulty=2, finale=True, on_failure="box"
            ),
        ],
        scenes_per_session=6,
    ),
    "coach": written(
        [sheet("Moist", "showing off", trickery=3, speed=1, skills={"forging": 4})],
        [
            scene("bank", "trickery", domain="forging", difficulty=1, temptation="showing off"),
            scene("road", "speed force", domain="riding", stakes="injury"),
            scene("inn", "wits trickery", domain="talking", difficulty=1, on_success="pass"),
            scene("bandits", "speed", domain="riding", stakes="death", worth=0.5),
            scene("pass", "speed determination", domain="riding", difficulty=1),
            scene("court", "trickery", domain="talking", difficulty=2, stakes="death", finale=True),
        ],
        sessions=2,
        scenes_per_session=3,
        narrativium={"refresh": 1},
    ),
    "watch": written(
        [
            sheet("Colon", "dozing", determination=2, force=2, skills={"shooting": 5, "patrol": 5}),
            sheet("Nobby", "pilfering", trickery=3, speed=2, skills={"patrol": 3, "sneaking": 4}),
            sheet("Carrot", "honesty", force=5, skills={"patrol": 6, "brawling": 4}),
        ],
        [
            scene("beat", "wits determination", domain="patrol", temptation="dozing", worth=0.5),
            scene("shades", "trickery speed", domain="sneaking", difficulty=1, on_success="roof"),
            scene("brawl", "force", domain="brawling", difficulty=2, stakes="injury", worth=0.5),
            scene("roof", "speed force", difficulty=1, temptation="pilfering"),
            scene("dragon", "determination", domain="shooting", difficulty=3, stakes="death", finale=True),
        ],
        narrativium={"shared_pool": True},
    ),
}

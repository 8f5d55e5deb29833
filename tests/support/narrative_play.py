"""Small scenarios, and playing them by the names of actions and outcomes."""

from morpork.envs import new_game

WALL = {"title": "a wall", "attributes": ["wits", "force"], "domain": "climbing"}
SHEET = {"attributes": {"wits": 3, "force": 2}, "vices": ["greed"]}
PLACES = ["foot", "hand", "leg", "abdomen", "back", "ribs", "neck", "face", "nose", "arm"]


def scenario(scene=None, sheet=None, **changes):
    """One kind of scene, six times over, for adventurers who roll 5 points. No skill or spell is approved."""
    return {
        "scenes_per_session": 6,
        "domains": ["climbing", "lore"],
        "vices": ["greed", "drink"],
        "sheets": [SHEET | (sheet or {})] * 4,
        "scenes": [WALL | (scene or {})],
        "auditor": {"spells": []},
    } | changes


def start(*arguments, **changes):
    return new_game("narrative", scenario=scenario(*arguments, **changes))


def offered(game):
    """The legal actions or the chance outcomes, by name."""
    ids = game.legal_actions() or [outcome for outcome, _ in game.chance_outcomes()]
    return {game.action_name(each): each for each in ids}


def chances(game):
    return {game.action_name(outcome): chance for outcome, chance in game.chance_outcomes()}


def play(game, *names):
    for name in names:
        assert name in offered(game), f"{name!r} is not among {list(offered(game))}"
        game.apply(offered(game)[name])
    return game


def hero(game, seat=0):
    return game.view(0)["party"][seat]


def roll_in_the_air(game):
    roll = game.view(0)["roll"]
    return roll["points"], roll["difficulty"]


def random_decisions(game, rng):
    """Plays at random to the end, and yields the game whenever a seat must decide."""
    while not game.is_terminal:
        if game.is_chance:
            outcomes, probabilities = zip(*game.chance_outcomes(), strict=True)
            game.apply(rng.choice(outcomes, p=probabilities))
        else:
            yield game
            game.apply(rng.choice(game.legal_actions()))

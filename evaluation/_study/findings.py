"""The study's questions, each answered by one tidy table."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from morpork.agents._narrative.scripted import Threshold
from morpork.agents._narrative.solver import Solution, TooLargeError, keys_of
from morpork.envs._narrative.engine import actions as act
from morpork.envs._narrative.engine import layout
from morpork.evaluation._reporting.tables import Finding, Row
from morpork.evaluation._study.plays import COSTS, USES, Figure, Play, mean_of, sampled
from morpork.evaluation._study.subject import OPTIMAL, Subject
from morpork.evaluation._study.tuning import self_interested, settings_of

MOST_HELD = 5  # larger purses are counted with this one
SELFISHNESS = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)
_MOST_GIFTS = 20  # scenes at which the worth of a point is estimated
_RETUNED = ("keep", "bar", "vice_bar")
_WAYS = {
    "roll": ("roll", "give_up"),
    "million to one": ("million_to_one",),
    "spell": ("cast",),
    "vice": ("give_in",),
}


def _among(actions: np.ndarray, *blocks: str) -> np.ndarray:
    return np.isin(actions, np.r_[tuple(act.BLOCKS[block] for block in blocks)])


def _attempts(play: Play) -> np.ndarray:
    """Which decisions settle how a scene is taken. A forced roll is no decision."""
    return _among(play.decisions.action, *(block for blocks in _WAYS.values() for block in blocks))


def _gap(ahead: Play, behind: Play) -> Figure:
    """Games on the same deals are compared in pairs."""
    if ahead.returns is not None and behind.returns is not None:
        return mean_of((ahead.returns - behind.returns).mean(axis=1))
    uncertain = max(ahead.score, behind.score, key=lambda score: score.games)
    return uncertain._replace(value=ahead.score.value - behind.score.value)


def strategies(subject: Subject) -> Finding:
    rows = []
    for name, play in subject.plays.items():
        agent, regret = subject.strategies.get(name), _gap(subject.plays[subject.best], play)
        settings = settings_of(agent) if isinstance(agent, Threshold) else {}
        rows.append(
            {
                "strategy": name,
                **play.score.columns("score"),
                "regret": regret.value,
                "regret_ci95_margin": regret.margin if regret.games else None,
                "settings": ", ".join(f"{key}={value:g}" for key, value in settings.items()),
            }
        )
    yardstick = "the optimum" if subject.solution else f"{subject.best}, the best found, on the same deals"
    explanation = (
        f"The mean score of a seat, and its regret against {yardstick}. The scripted strategies were tuned "
        "to this scenario on other deals."
    )
    return Finding("strategies", "How much is good spending worth?", explanation, rows)


def spend_or_save(subject: Subject) -> Finding:
    play = subject.plays[subject.best]
    decisions, attempts = play.decisions, _attempts(play)
    held, spends = np.minimum(decisions.held, MOST_HELD), COSTS[decisions.action] > 0
    total, rows = subject.adventure.scenario.total_scenes, []
    for played in range(total):
        for points in range(1, MOST_HELD + 1):
            cell = attempts & (held == points) & (decisions.scenes_played == played)
            if share := play.share(1.0 * (cell & spends), 1.0 * cell):
                rows.append(
                    {
                        "scenes_left": total - played,
                        "points_held": points,
                        **share.columns("share_spending"),
                        "times_a_game": play.per_game(1.0 * cell).value,
                    }
                )
    explanation = (
        f"How often {subject.best} spends on a scene in which its taker has a choice, by the points that the "
        f"taker holds ({MOST_HELD} stands for {MOST_HELD} or more) and the scenes left, this one included."
    )
    return Finding("spend_or_save", "Spend or save?", explanation, rows)


def scenes(subject: Subject) -> Finding:
    play = subject.plays[subject.best]
    decisions, rows = play.decisions, []
    with_points = _attempts(play) & (decisions.held > 0)
    ways = {way: _among(decisions.action, *blocks) for way, blocks in _WAYS.items()}
    for kind, scene in enumerate(subject.adventure.scenario.scenes):
        taken = with_points & (decisions.scene == kind)
        for way, chosen in ways.items():
            if share := play.share(1.0 * (taken & chosen), 1.0 * taken):
                rows.append({"scene": kind, "title": scene.title, "way": way, **share.columns("share")})
    explanation = (
        f"How {subject.best} takes each kind of scene, when its taker holds a point and has a choice."
    )
    return Finding("scenes", "On what?", explanation, rows)


def _exact_point_worth(solution: Solution) -> Iterator[tuple[int, Figure]]:
    positions = np.flatnonzero(solution.best_flow.reached)
    plots = solution.records(positions, "plot")
    positions = positions[(plots["phase"] == layout.FACE_SCENE) & ~plots["has_created"]]
    if not len(positions):
        return
    chances = solution.best_flow.reached[positions]
    states = solution.states(positions)
    purse = states["party"]["narrativium"]
    purse[:, 0] = np.minimum(purse[:, 0] + 1, layout.MAX_NARRATIVIUM)
    roots, order = np.unique(keys_of(states), axis=0, return_inverse=True)
    richer = Solution(solution.rules.adventure, roots, solution.max_states)
    gains = richer.values[order.ravel()] - solution.values[positions]
    played = states["plot"]["scenes_played"]
    for number in np.unique(played):
        yield int(number), Figure(float(gains[played == number] @ chances[played == number]))


def point_worth(subject: Subject) -> Finding:
    adventure, name, worths = subject.adventure, subject.best, None
    total = adventure.scenario.total_scenes
    if subject.solution:
        try:
            worths = list(_exact_point_worth(subject.solution))
        except TooLargeError:
            worths = None
    if not worths:
        name = next(each for each in subject.plays if each != OPTIMAL)
        deals = adventure, [subject.strategies[name]], subject.games, subject.seed
        plain = sampled(*deals)
        numbers = range(0, total, -(-total // _MOST_GIFTS))
        worths = [(number, _gap(sampled(*deals, gift_at=number), plain)) for number in numbers]
    rows = [{"scene": number + 1, "strategy": name, **worth.columns("worth")} for number, worth in worths]
    explanation = (
        f"What a seat's expected score under {name} gains if the spotlight is handed one more point as "
        "a scene begins. A game that ends sooner gains nothing."
    )
    return Finding("point_worth", "What is one more point worth?", explanation, rows)


def uses(subject: Subject) -> Finding:
    rows = []
    for name, play in subject.plays.items():
        actions = play.decisions.action
        for use, costs in USES.items():
            share = play.share(costs[actions], COSTS[actions])
            points = play.per_game(costs[actions]).columns("points")
            rows.append({"strategy": name, "use": use, **points, "share": share and share.value})
    return Finding("uses", "Where did the points go?", "Points that the party spends in a game.", rows)


def creation(subject: Subject) -> Finding:
    scenario, rows = subject.adventure.scenario, []
    names = [] if subject.solution else list(dict.fromkeys([subject.best, "threshold"]))
    for kept in [] if scenario.sheets else sorted(scenario.creation.kept):
        variant = subject.varied({"creation.kept": [kept]}).only(names).retuned(_RETUNED[1:])
        for name, play in variant.plays.items():
            rows.append({"points_kept": kept, "strategy": name, **play.score.columns("score")})
    explanation = (
        "The score if every adventurer must keep so many of the 5 points as narrativium. A scripted strategy "
        "is tuned again for each; a trained one is not, so it is at a loss away from its own choice."
    )
    return Finding("creation", "Attributes or narrativium?", explanation, rows)


def _who_pays(play: Play, seats: int) -> dict[str, Figure]:
    decisions = play.decisions
    costs, on_scene = COSTS[decisions.action] / seats, _attempts(play)
    return {
        "party's score": play.score,
        "points on own goal": play.per_game(costs * (on_scene & decisions.for_goal)),
        "points on a scene in own spotlight": play.per_game(
            costs * (on_scene & ~decisions.for_goal & ~decisions.was_passed)
        ),
        "points on a scene passed on by others": play.per_game(
            costs * (on_scene & ~decisions.for_goal & decisions.was_passed)
        ),
        "points on own life": play.per_game(costs * ~on_scene),
    }


def party(subject: Subject) -> Finding:
    seats, agent = subject.adventure.scenario.num_players, subject.strategies["threshold"]
    assert isinstance(agent, Threshold)
    shared, rows = subject.varied({"score.selfishness": 0.0}).adventure, []
    for selfishness in SELFISHNESS if seats > 1 else ():
        adventure = subject.varied({"score.selfishness": selfishness}).adventure
        player = self_interested(agent, adventure, *subject.tuning_deals)
        play = sampled(adventure, [player], subject.games, subject.seed, scored_as=shared)
        for measure, figure in _who_pays(play, seats).items():
            rows.append(
                {"selfishness": selfishness, "bar": player.bar, "measure": measure, **figure.columns("value")}
            )
    explanation = (
        "A party of threshold players, each of which values a scene by its own return and has the bar that "
        "pays it best against the others. Points are for one adventurer in one game. The party's score is "
        "what the same games would pay with no selfishness."
    )
    return Finding("party", "Who pays as goals turn selfish?", explanation, rows)


def sweep(subject: Subject, key: str, values: Sequence[Any]) -> Finding:
    rows: list[Row] = []
    for value in values:
        for name, play in subject.varied({key: value}).retuned(_RETUNED).plays.items():
            rows.append({"key": key, "value": value, "strategy": name, **play.score.columns("score")})
    explanation = "The scripted strategies' bars and points kept are tuned again for each value."
    return Finding("sweep", f"What if {key} changes?", explanation, rows)

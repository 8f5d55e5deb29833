"""The study's questions, each answered by one tidy table."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from morpork.agents.internal.narrative import (
    TUNED,
    Solution,
    Threshold,
    UnsolvableError,
    begins_scene,
    settings_of,
)
from morpork.envs.internal.narrative import Adventure, load_adventure
from morpork.evaluation._narrative.study.figures import Figure, mean_of
from morpork.evaluation._narrative.study.objectives import MEASURES
from morpork.evaluation._narrative.study.plays import USES, Play, among, give_point, sampled
from morpork.evaluation._narrative.study.self_interest import self_interested
from morpork.evaluation._narrative.study.subject import Subject
from morpork.evaluation._reporting.tables import Finding, Row

MOST_HELD = 5  # larger purses are counted with this one
SELFISHNESS = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)
_MOST_GIFTS, _FEW_GIFTS = 20, 6  # scenes at which the worth of a point is estimated
_RETUNED = ("keep", "bar", "vice_bar")
_WAYS = {
    "roll": ("roll", "give_up"),
    "million to one": ("million_to_one",),
    "spell": ("cast",),
    "vice": ("give_in",),
}


def _attempts(play: Play) -> np.ndarray:
    """Which decisions settle how a scene is taken. A forced roll is no decision."""
    return among(play.decisions.action, *(block for blocks in _WAYS.values() for block in blocks))


def _gap(ahead: Play, behind: Play) -> Figure:
    """Games on the same deals are compared in pairs."""
    if ahead.returns is not None and behind.returns is not None:
        paired = mean_of((ahead.returns - behind.returns).mean(axis=1))
        return paired.plus(ahead.lead) if ahead.lead and ahead is not behind else paired
    uncertain = max(ahead.score, behind.score, key=lambda score: score.games)
    gap = ahead.score.value - behind.score.value
    return Figure(
        gap, uncertain.interval and [gap - uncertain.margin, gap + uncertain.margin], uncertain.games
    )


def strategies(subject: Subject) -> Finding:
    rows = []
    for name, play in subject.plays.items():
        agent, regret = subject.strategies.get(name), _gap(subject.plays[subject.reference], play)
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
    yardstick = "the optimum" if subject.solution else subject.reference
    in_force = f", which here is the {MEASURES[subject.objective]}" * (subject.objective != "score")
    explanation = (
        f"The mean score of a seat{in_force}, and its regret against {yardstick}. The scripted strategies "
        "were tuned to this scenario on other deals."
    )
    return Finding("strategies", "How much is good spending worth?", explanation, rows)


def spend_or_save(subject: Subject) -> Finding:
    play = subject.plays[subject.best]
    decisions, attempts = play.decisions, _attempts(play)
    held, spends = np.minimum(decisions.held, MOST_HELD), decisions.cost > 0
    total, rows = subject.adventure.scenario.total_scenes, []
    for played in range(total):
        for points in range(1, MOST_HELD + 1):
            cell = attempts & (held == points) & (decisions.scenes_played == played)
            if share := decisions.weights.share(spends, cell):
                rows.append(
                    {
                        "scenes_left": total - played,
                        "points_held": points,
                        **share.columns("share_spending"),
                        "times_a_game": decisions.weights.per_game(cell).value,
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
    ways = {way: among(decisions.action, *blocks) for way, blocks in _WAYS.items()}
    for kind, scene in enumerate(subject.adventure.scenario.scenes):
        taken = with_points & (decisions.scene == kind)
        for way, chosen in ways.items():
            if share := decisions.weights.share(chosen, taken):
                rows.append({"scene": kind, "title": scene.label, "way": way, **share.columns("share")})
    explanation = (
        f"How {subject.best} takes each kind of scene, when its taker holds a point and has a choice."
    )
    return Finding("scenes", "On what?", explanation, rows)


def _exact_point_worth(solution: Solution) -> Iterator[tuple[int, Figure]]:
    course, seats = solution.best_course, solution.rules.num_players
    begins = begins_scene(course.positions)
    positions, chances = course.positions[begins], course.reached[begins]
    gains = -solution.values(positions)
    for seat in range(seats):
        richer = positions.copy()
        give_point(solution.rules, richer, seat)
        gains += solution.values(richer) / seats
    played = positions["plot"]["scenes_played"]
    for number in np.unique(played):
        yield int(number), Figure(float(gains[played == number] @ chances[played == number]))


def point_worth(subject: Subject) -> Finding:
    adventure, name, worths = subject.adventure, subject.best, None
    if subject.solution:
        try:
            worths = list(_exact_point_worth(subject.solution))
        except UnsolvableError:
            worths = None
    if not worths:
        deals = adventure, [subject.agents[name]], subject.games, subject.seed
        plain = sampled(*deals)
        last = min(plain.decisions.scenes_played.max(initial=0), adventure.scenario.total_scenes - 1)
        is_slow = name == TUNED and not adventure.branches
        numbers = np.unique(
            np.linspace(0, last, _FEW_GIFTS if is_slow else _MOST_GIFTS).round().astype(int)
        ).tolist()
        worths = [(number, _gap(sampled(*deals, gift_at=number), plain)) for number in numbers]
    rows = [{"scene": number + 1, "strategy": name, **worth.columns("worth")} for number, worth in worths]
    explanation = (
        f"What a seat's expected score under {name} gains if one adventurer is handed one more point as "
        "a scene begins, as a mean over the adventurers. A game that ends sooner gains nothing."
    )
    return Finding("point_worth", "What is one more point worth?", explanation, rows)


def uses(subject: Subject) -> Finding:
    rows = []
    for name, play in subject.plays.items():
        total = play.decisions.weights.per_game(play.decisions.cost).value
        for use in USES:
            points = play.decisions.spent_on(use)
            share = points.value / total if total else None
            rows.append({"strategy": name, "use": use, **points.columns("points"), "share": share})
    return Finding("uses", "Where did the points go?", "Points that the party spends in a game.", rows)


def creation(subject: Subject) -> Finding:
    scenario = subject.adventure.scenario
    rows: list[Row] = []
    names = (
        []
        if subject.solution
        else [each for each in subject.strategies if each in (subject.best, "threshold")]
    )
    choices = [] if scenario.sheets else sorted(scenario.creation.kept)
    variants = [{"creation.kept": [kept]} for kept in choices]
    for kept, scores in zip(choices, subject.only(names).variant_scores(variants, _RETUNED[1:]), strict=True):
        rows += (
            {"points_kept": kept, "strategy": name, **score.columns("score")}
            for name, score in scores.items()
        )
    explanation = (
        "The score if every adventurer must keep so many of the 5 points as narrativium. A scripted strategy "
        "is tuned again for each; a trained one is not, so it is at a loss away from its own choice."
    )
    return Finding("creation", "Attributes or narrativium?", explanation, rows)


def _who_pays(play: Play, seats: int) -> dict[str, Figure]:
    decisions = play.decisions
    costs, on_scene, per_game = decisions.cost / seats, _attempts(play), decisions.weights.per_game
    return {
        "party's score": play.score,
        "points on own goal": per_game(costs * (on_scene & decisions.for_goal)),
        "points on a scene in own spotlight": per_game(
            costs * (on_scene & ~decisions.for_goal & ~decisions.was_passed)
        ),
        "points on a scene passed on by others": per_game(
            costs * (on_scene & ~decisions.for_goal & decisions.was_passed)
        ),
        "points on own life": per_game(costs * ~on_scene),
    }


def _selfish_party(
    agent: Any, shared: Adventure, tuning_deals: tuple[int, int], deals: tuple[int, int], selfishness: float
) -> list[Row]:
    adventure = load_adventure(shared.data(), {"score.selfishness": selfishness})
    player = self_interested(agent, adventure, *tuning_deals)
    play = sampled(adventure, [player], *deals, scored_as=shared)
    return [
        {"selfishness": selfishness, "bar": player.bar, "measure": measure, **figure.columns("value")}
        for measure, figure in _who_pays(play, adventure.scenario.num_players).items()
    ]


def party(subject: Subject) -> Finding:
    scenario, shared = subject.adventure.scenario, subject.varied({"score.selfishness": 0.0}).adventure
    levels = SELFISHNESS if scenario.num_players > 1 and scenario.score.has_personal_part else ()
    deals = subject.tuning_deals, (subject.games, subject.seed)
    parties = subject.workers.map(
        partial(_selfish_party, subject.strategies["threshold"], shared, *deals), levels
    )
    rows = [row for each in parties for row in each]
    explanation = (
        "A party of threshold players, each of which values a scene by its own return and has the bar that "
        "pays it best against the others. Points are for one adventurer in one game. The party's score is "
        "what the same games would pay with no selfishness."
    )
    return Finding("party", "Who pays as goals turn selfish?", explanation, rows)


def sweep(subject: Subject, sweeps: Sequence[tuple[str, Sequence[Any]]]) -> Finding:
    changes = [(key, value) for key, values in sweeps for value in values]
    found = subject.variant_scores([{key: value} for key, value in changes], _RETUNED)
    rows = [
        {"key": key, "value": value, "strategy": name, **score.columns("score")}
        for (key, value), scores in zip(changes, found, strict=True)
        for name, score in scores.items()
    ]
    explanation = "One key changes at a time. The scripted strategies' bars and points kept are tuned again."
    return Finding("sweep", f"What if {' or '.join(key for key, _ in sweeps)} changes?", explanation, rows)

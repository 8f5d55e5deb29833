"""What a game master asks of an adventure, each answered by one tidy table. An empty one does not apply."""

from collections.abc import Callable

import numpy as np

from morpork.envs.internal.narrative import END_NAME, Adventure, layout
from morpork.evaluation._narrative.study.chronicle import Chronicle
from morpork.evaluation._narrative.study.subject import Subject
from morpork.evaluation._reporting.tables import Finding, Row, seat_name

REACHED, WON = "reached", "won"
_OUTCOMES = {"success": True, "failure": False}


def _character(adventure: Adventure, seat: int) -> str:
    sheets = adventure.scenario.sheets
    return (seat < len(sheets) and sheets[seat].name) or seat_name(seat)


def _finales(adventure: Adventure, told: Chronicle) -> dict[str, np.ndarray]:
    scenario = adventure.scenario
    if scenario.is_written:
        return {each.label: told.scene == kind for kind, each in enumerate(scenario.scenes) if each.finale}
    return {
        f"session {session}": told.number == session * scenario.scenes_per_session - 1
        for session in range(1, scenario.sessions + 1)
    }


def _finale(subject: Subject, told: Chronicle) -> list[Row]:
    return [
        {"finale": name, "measure": measure, **told.ever(rows).columns("chance")}
        for name, played in _finales(subject.adventure, told).items()
        for measure, rows in ((REACHED, played), (WON, played & told.won))
    ]


def _endings(subject: Subject, told: Chronicle) -> list[Row]:
    adventure, lived = subject.adventure, np.maximum(told.last - told.party_died, 0)
    endings = {"the party dies": told.party_died}
    if not adventure.branches:
        endings["the last scene is played"] = lived
    for kind, targets in enumerate(adventure.branches):
        for (outcome, is_won), target in zip(_OUTCOMES.items(), targets, strict=True):
            label = adventure.scenario.scenes[kind].label
            name = f"{outcome} at {label}" if target == layout.END else "the sessions run out"
            endings[name] = endings.get(name, 0) + lived * ((told.scene == kind) & (told.won == is_won))
    figures = {name: told.weights.chance(rows) for name, rows in endings.items()}
    likeliest = sorted(figures.items(), key=lambda item: -item[1].value)
    rows = [
        {"ending": name, **figure.columns("chance")} for name, figure in likeliest if figure.value > 1e-12
    ]
    return rows if adventure.branches or len(rows) > 1 else []


def _branches(subject: Subject, told: Chronicle) -> list[Row]:
    scenes, rows = subject.adventure.scenario.scenes, []
    for kind, targets in enumerate(subject.adventure.branches):
        played = told.scene == kind
        reached = told.ever(played)
        for (outcome, is_won), target in zip(_OUTCOMES.items(), targets, strict=True):
            # A scene that is never reached keeps its place in the graph, with no chance of either branch.
            share = told.weights.share(told.won == is_won, played) or reached
            rows.append(
                {
                    "scene": kind,
                    "name": scenes[kind].label,
                    "chance_reached": reached.value,
                    "outcome": outcome,
                    "leads_to": END_NAME if target == layout.END else scenes[target].label,
                    "leads_to_scene": None if target == layout.END else target,
                    **share.columns("chance"),
                }
            )
    return rows


def _deaths(subject: Subject, told: Chronicle) -> list[Row]:
    return [
        {
            "scene": kind,
            "name": scene.label,
            **told.weights.per_game(told.died * (told.scene == kind)).columns("deaths"),
        }
        for kind, scene in enumerate(subject.adventure.scenario.scenes)
        if scene.stakes == "death"
    ]


def _spotlight(subject: Subject, told: Chronicle) -> list[Row]:
    adventure, decisions, rows = subject.adventure, subject.plays[subject.best].decisions, []
    seats = adventure.scenario.num_players
    for seat in range(seats if seats > 1 else 0):
        shares = {
            "scenes taken": told.weights.share(told.taker == seat, np.ones(len(told.taker))),
            "points spent": decisions.weights.share(decisions.seat == seat, decisions.cost),
        }
        rows += [
            {"character": _character(adventure, seat), "measure": measure, **share.columns("share")}
            for measure, share in shares.items()
            if share
        ]
    return rows


def _unspent(subject: Subject, told: Chronicle) -> list[Row]:
    adventure = subject.adventure
    if adventure.scenario.narrativium.shared_pool:
        return [{"character": "the pool", **told.unspent[0].columns("points")}]
    return [
        {"character": _character(adventure, seat), **held.columns("points")}
        for seat, held in enumerate(told.unspent)
    ]


def _question(
    name: str, title: str, explanation: str, rows: Callable[[Subject, Chronicle], list[Row]]
) -> Callable[[Subject], Finding]:
    def answer(subject: Subject) -> Finding:
        told = subject.chronicle
        return Finding(
            name,
            title,
            f"{explanation} The party plays as {subject.best}.",
            rows(subject, told) if told else [],
        )

    return answer


QUESTIONS = [
    _question(
        "finale",
        "Do they get to the finale?",
        "The chance that a game reaches it, and that it wins it.",
        _finale,
    ),
    _question("endings", "How does it end?", "The chance of each ending that can come about.", _endings),
    _question(
        "branches",
        "Which way do they go?",
        "The chance that a game reaches each scene, and that a visit to it takes each branch.",
        _branches,
    ),
    _question(
        "deaths", "Where do they die?", "Deaths in a game, by scene. Becoming a ghost is one.", _deaths
    ),
    _question(
        "spotlight",
        "Who gets the spotlight?",
        "Each character's share of the scenes that are taken, and of the points that are spent.",
        _spotlight,
    ),
    _question("unspent", "What is left unspent?", "The points held when the game ends.", _unspent),
]

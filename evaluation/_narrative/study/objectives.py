"""The three things that a party can play for, and what it gives up for its own."""

from morpork.evaluation._narrative.mirrors import for_each_objective
from morpork.evaluation._narrative.study.figures import Figure
from morpork.evaluation._narrative.study.subject import Subject
from morpork.evaluation._reporting.tables import Finding

AIMS = {"score": "score", "finale": "the finale", "survival": "survival"}
MEASURES = {"score": "score", "finale": "chance of winning the finale", "survival": "share that survives"}
_NOTICEABLE = 0.005  # times a game, or as a chance


def objectives(subject: Subject) -> Finding:
    rows = []
    for aim in for_each_objective(subject.adventure):
        name, play = subject.best_for(aim)
        rows += [
            {"played_for": aim, "strategy": name, "measure": measure, **figure.columns("value")}
            for measure, figure in play.earned.items()
        ]
    explanation = (
        "The score, the chance of winning the finale and the share of the party that is alive at the end, "
        "when the best player within reach plays for each. The other sections are of play for "
        f"{AIMS[subject.objective]}; the scenario's score.objective changes that."
    )
    return Finding("objectives", "Score, the finale or survival?", explanation, rows)


def _thrown(subject: Subject) -> dict[int, Figure]:
    """How often in a game each scene is failed on purpose, if that is at all common."""
    decisions, scenes = subject.plays[subject.best].decisions, subject.adventure.scenario.scenes
    kinds = range(len(scenes) if subject.adventure.last_finales else 0)
    times = {kind: decisions.weights.per_game(decisions.throws & (decisions.scene == kind)) for kind in kinds}
    return {kind: figure for kind, figure in times.items() if figure.value >= _NOTICEABLE}


def price_of_failing(subject: Subject) -> str | None:
    """Where the best player fails on purpose, and what that comes to. None if it does not."""
    if not (thrown := _thrown(subject)):
        return None
    scenes = "; ".join(subject.adventure.scenario.scenes[kind].label for kind in thrown)
    said = f"Playing for {AIMS[subject.objective]}, {subject.best} fails on purpose at: {scenes}."
    if subject.objective == "finale":
        return f"{said} That is its likeliest way to win the finale."
    own, best = (subject.best_for(aim)[1].earned["finale"] for aim in (subject.objective, "finale"))
    chances = f"it is won in {own.value:.1%} of games, against {best.value:.1%} in play for the finale"
    if best.value - own.value > max(own.margin, best.margin, _NOTICEABLE):
        return f"{said} Such play costs the finale: {chances}."
    gain = "only farms score" if subject.objective == "score" else "serves survival or score"
    return f"{said} That {gain}, and is no help with the finale: {chances}."


def on_purpose(subject: Subject) -> Finding:
    scenes = subject.adventure.scenario.scenes
    rows = [
        {"scene": kind, "name": scenes[kind].label, **figure.columns("times")}
        for kind, figure in _thrown(subject).items()
    ]
    explanation = (
        "How often in a game a scene is taken at less than the best chance, in a way that cannot win it or "
        f"had better lose it. Giving in to a vice is one. {price_of_failing(subject)}"
    )
    return Finding("on_purpose", "Where do they fail on purpose?", explanation, rows)

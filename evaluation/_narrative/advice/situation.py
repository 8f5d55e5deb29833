"""The decision to advise on: from a scenario and a few facts, from a view, or from a record."""

import os
from typing import Any, NamedTuple, cast

import numpy as np

from morpork import agents
from morpork.common import InputError, Names, quoted, unknown, whole_number
from morpork.envs import Game, Record
from morpork.envs.internal import ask_one, deciding_game, game_of, rules_of, states_of
from morpork.envs.internal.narrative import (
    NONE,
    Adventure,
    NarrativeRules,
    distances,
    flow,
    layout,
    with_objective,
    work_out_options,
)
from morpork.evaluation._narrative.advice.assumptions import assumptions
from morpork.evaluation._narrative.advice.facts import Facts, write_facts
from morpork.evaluation._narrative.advice.way import certain_at


class Situation(NamedTuple):
    adventure: Adventure
    games: list[Game]  # equally likely, and alike but for the goal of the seat to move
    assumed: list[str]

    @property
    def objective(self) -> str:
        return self.adventure.scenario.score.objective

    def played_for(self, objective: str) -> "Situation":
        """What was earned so far counts only for the objective that it was earned under."""
        adventure = with_objective(self.adventure, objective)
        if adventure is self.adventure:
            return self
        rules = NarrativeRules(adventure, self.games[0].num_players)
        games = [Game(rules, states_of(game).copy()) for game in self.games]
        for game in games:
            states_of(game)["returns"] = 0
        return Situation(adventure, games, self.assumed)

    @property
    def has_finale_ahead(self) -> bool:
        """In a written adventure."""
        kind = states_of(self.games[0])[0].plot.scenes[0]
        if not self.adventure.scenario.is_written or kind == layout.END:
            return False
        return not distances(self.adventure.branches, kind).keys().isdisjoint(self.adventure.last_finales)


def of_view(view: Any) -> Situation:
    if game_of(view) != "narrative":
        raise InputError(f"this advice is for the narrative game, not for {game_of(view)}")
    game = deciding_game(view)
    return Situation(cast(NarrativeRules, rules_of(game)).adventure, [game], [])


def of_record(record: Record | str | os.PathLike[str]) -> Situation:
    """Its last position, as the seat to move knows it."""
    game = (record if isinstance(record, Record) else Record.load(record)).game
    if game.to_move < 0:
        state = "is over" if game.is_terminal else "stops at a roll of the dice"
        raise InputError(f"the record's game {state}, so nobody has anything to decide")
    return of_view(game.view(game.to_move))


def _scene_called(adventure: Adventure, scene: Any) -> int:
    """By its name, its title, its place in the file, or words that only its title has."""
    scenes = adventure.scenario.scenes
    if not isinstance(scene, str):
        return whole_number("scene", scene, 0, len(scenes) - 1)
    labels = Names("scene", (each.label for each in scenes))
    for names in (labels, Names("scene", (each.description for each in scenes))):
        if names.knows(scene):
            return names.number(scene)
    words = " ".join(scene.split()).casefold()
    if words.isdecimal() and len(words) < 4:
        return _scene_called(adventure, int(words))
    found = [place for place, each in enumerate(scenes) if words in each.description.casefold()]
    if len(found) > 1:
        raise InputError(f"the scene {quoted(scene)} could be: {'; '.join(labels[each] for each in found)}")
    if not found:
        raise unknown("scene", scene, labels)
    return found[0]


def _earliest(adventure: Adventure, kind: int) -> int:
    """The fewest scenes that can have come before this one."""
    scenario = adventure.scenario
    if not scenario.is_written:
        return scenario.scenes_per_session - 1 if scenario.scenes[kind].finale else 0
    before = distances(adventure.branches)[kind]
    if before >= scenario.total_scenes:
        label = quoted(scenario.scenes[kind].label)
        raise InputError(f"the scene {label} cannot be reached in {scenario.total_scenes} scenes")
    return before


def _fresh_party(rules: NarrativeRules) -> np.ndarray:
    """The adventurers before any scene: from their sheets, or else as `threshold` makes them."""
    states = rules.adventure.blank(rules.num_players)
    if rules.adventure.scenario.sheets:
        return states
    work_out_options(states, rules.setup)
    game, maker = Game(rules, states), agents.load("threshold", "narrative")
    state, setup = states[0], rules.setup[0]
    while state.plot.phase <= layout.CHOOSE_VICES:  # a step at a time, so as to stop short of the first scene
        flow.step(state, setup, ask_one(maker, game))
    return states


def of_scene(adventure: Adventure, facts: Facts) -> Situation:
    """What is neither given nor certain is as it was when the adventure began. No later scene is in sight."""
    scenario, rules = adventure.scenario, NarrativeRules(adventure)
    kind = 0 if facts.scene is None else _scene_called(adventure, facts.scene)
    played = _earliest(adventure, kind) if facts.scenes_played is None else facts.scenes_played
    played = whole_number("scenes_played", played, 0, scenario.total_scenes - 1)
    states = adventure.blank(rules.num_players)
    states["party"] = _fresh_party(rules)["party"]
    plot, party = states[0].plot, states[0].party[: rules.num_players]
    plot.phase, plot.has_decided, plot.scenes[0], plot.scenes_played = layout.FACE_SCENE, True, kind, played
    certain = certain_at(adventure, party, kind, facts.scenes_played)
    plot.ease[:], party["tracks"][0] = certain.ease, certain.tracks
    party["triumphs"][0] = sum(1 << goal for goal in certain.goals)
    write_facts(adventure, facts, plot, party)
    plot.ease[scenario.total_scenes - played :] = 0
    # Playouts deal the others' goals anew, so any will do for those.
    seat, fixed = int(plot.actor), [adventure.fixed_goal(each) for each in range(rules.num_players)]
    party["goal"] = [max(goal, 0) if adventure.goals else NONE for goal in fixed]
    work_out_options(states, rules.setup)
    games = [Game(rules, states)]
    for goal in range(1, len(adventure.goals) if fixed[seat] == NONE else 0):
        games.append(games[0].clone())
        states_of(games[-1])["party"]["goal"][0, seat] = goal
    return Situation(adventure, games, list(assumptions(adventure, facts, certain, plot)))

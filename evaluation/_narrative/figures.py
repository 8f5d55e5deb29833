"""Playing a match of the narrative game for the figures that a comparison needs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

import numpy as np

from morpork.agents.internal import Outcomes, Sitting
from morpork.common import Workers
from morpork.envs.internal import states_of
from morpork.envs.internal.narrative import NarrativeRules, layout
from morpork.evaluation._blocks import Match, play_blocks
from morpork.evaluation._figures import OVERALL, Figures, of_endings
from morpork.evaluation._intervals import Sample
from morpork.evaluation._narrative.mirrors import Mirrors, for_each_objective
from morpork.evaluation._narrative.study.plays import USES, among

Facts = dict[str, np.ndarray]  # each has a row for each game


def _watched(match: Match, block: range) -> tuple[Outcomes, Facts]:
    """With what the outcomes leave out."""
    adventure, seats = cast(NarrativeRules, match.rules).adventure, match.rules.num_players
    mirrors = Mirrors(
        for_each_objective(adventure), seats, match.seed, np.array(match.numbers(block)) // seats
    )
    facts: Facts = {name: np.zeros(len(block)) for name in ("scenes", "unspent", *USES)}
    facts |= {"died": np.zeros((len(block), seats), bool), **mirrors.returns}

    def note(sitting: Sitting, actions: np.ndarray) -> None:
        slots, after = sitting.playing, states_of(sitting.preview(actions))
        party = after["party"][:, :seats]
        mirrors.follow(sitting, actions)
        facts["scenes"][slots] = after["plot"]["scenes_played"]
        facts["died"][slots] |= party["status"] != layout.LIVING
        facts["unspent"][slots] = party["narrativium"].mean(axis=1)
        for use, actions_block in USES.items():
            facts[use][slots] += adventure.costs[actions] * among(actions, actions_block)

    return match.play(block, note), facts


def play(match: Match, blocks: Sequence[range], workers: Workers, advance: Callable[[int], None]) -> Figures:
    games, facts = play_blocks(partial(_watched, match), blocks, workers, advance)
    share, amount = partial(Sample, deals=games.deal), partial(Sample, deals=games.deal, is_share=False)
    figures: Figures = {(OVERALL, "Mean score"): amount(games.score)}
    if "finale" in facts:
        figures["score", "Score, as the scenario counts it"] = amount(facts["score"].mean(axis=1))
        figures["objectives", "The finale is won"] = share(facts["finale"].mean(axis=1))
        figures["objectives", "A character is alive at the end"] = share(facts["survival"].mean(axis=1))
    figures["deaths", "A character's risk of death"] = share(facts["died"].mean(axis=1))
    if match.rules.num_players > 1:
        figures["deaths", "Somebody dies"] = share(facts["died"].max(axis=1).astype(float))
    for use in USES:
        figures["narrativium", f"Points spent on {use}"] = amount(facts[use])
    figures["narrativium", "Points that a character has left"] = amount(facts["unspent"])
    figures["length", "Scenes"] = amount(facts["scenes"])
    return figures | of_endings(games, match.rules)

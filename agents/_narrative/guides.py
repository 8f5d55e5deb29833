"""Choosing the quick player that `search` improves on, for the table at which it sits."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from morpork.agents._narrative.corrections import corrected
from morpork.agents._narrative.improvement import Guide
from morpork.agents._narrative.playouts import dealt_games, mean_score
from morpork.agents._narrative.tuning import tuned_threshold
from morpork.envs.internal import Agent
from morpork.envs.internal.narrative import Adventure

CHAMPION_WEIGHTS = Path(__file__).with_name("champion.safetensors")
_TRIAL_GAMES = 1000


def champion(seed: int | None = None, temperature: float | None = None) -> Agent:
    from morpork.agents._torch.trained import trained_agent  # only this player needs PyTorch
    from morpork.agents._torch.weights import read_weights

    return trained_agent(read_weights(CHAMPION_WEIGHTS, "narrative"), seed, temperature)


def best_guide(adventure: Adventure, num_players: int, scripted: Sequence[Agent]) -> Guide:
    """Whichever of these and the champion scores most in a trial, with its common mistakes corrected."""
    steady, sampling = champion(temperature=0), cast(Any, champion(temperature=1))
    games = dealt_games(adventure, num_players, _TRIAL_GAMES, seed=0)
    guides = [*map(Guide, scripted), Guide(steady, sampling.probabilities)]
    return corrected(max(guides, key=lambda guide: mean_score(games, guide.agent)), games)


@lru_cache(maxsize=8)
def usual_guide(adventure: Adventure, num_players: int) -> Guide:
    return best_guide(adventure, num_players, [tuned_threshold(adventure, num_players)])

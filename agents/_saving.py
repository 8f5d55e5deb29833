"""Making a run of a network that the user trained."""

import os
from collections.abc import Mapping
from typing import Any

from morpork.agents._base import checked_temperature
from morpork.agents._files import WEIGHTS_FILE
from morpork.common import claimed, write_atomically
from morpork.envs.internal import make_rules


def save(
    network: Any,
    out: str | os.PathLike[str],
    game: str = "ankh_morpork",
    *,
    settings: Mapping[str, Any] | None = None,
    temperature: float = 1.0,
) -> str:
    """Saves a `torch.nn.Module` in the new or empty folder `out`, and returns that folder's path.

    `load`, `export`, every `--agent` and `--init` take it as they take a run. It knows only its `game`, and
    cannot be resumed. It plays at `temperature`, where 0 takes the likeliest action.

    The folder holds no code. Loading builds `Class(observation_size, num_actions, **settings)`, so the
    network is refused unless that, with its weights, computes what it does. It is not changed itself.
    """
    from morpork.agents._torch.packing import packed_network  # loads PyTorch

    rules, temperature = make_rules(game), checked_temperature(temperature)
    content = packed_network(network, rules, {} if settings is None else settings, temperature)
    with claimed(out) as folder:
        write_atomically(folder / WEIGHTS_FILE, content)
    return str(folder)

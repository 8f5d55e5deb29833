"""The engine as `narrative_v1` has it: the same compiled code, writing to longer arrays."""

from typing import Any

from morpork.envs._narrative import engine
from morpork.envs._narrative.engine.observation import SECRETS_SIZE, V1_OBSERVATION_SIZE

OBSERVATION_SIZE = V1_OBSERVATION_SIZE
HIDDEN_STATE_SIZE = V1_OBSERVATION_SIZE + SECRETS_SIZE


def __getattr__(name: str) -> Any:
    return getattr(engine, name)

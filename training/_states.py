"""Keeping the states of several parts in the one flat mapping that a checkpoint holds."""

from collections.abc import Mapping
from typing import TypeVar

Value = TypeVar("Value")


def prefixed(part: str, state: Mapping[str, Value]) -> dict[str, Value]:
    return {f"{part}/{name}": each for name, each in state.items()}


def part_of(state: Mapping[str, Value], part: str) -> dict[str, Value]:
    """What `prefixed` was given."""
    prefix = f"{part}/"
    return {name.removeprefix(prefix): each for name, each in state.items() if name.startswith(prefix)}

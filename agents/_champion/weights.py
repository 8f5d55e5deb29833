"""The file that holds the champion's weights, or those of any run of `td`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt

from morpork.agents._champion import features
from morpork.agents._champion.network import SHAPES, network_of
from morpork.agents._files import VALUE_CLASS
from morpork.agents._weight_files import Header, check_environment, pack, unpack, weights_path
from morpork.common import InputError
from morpork.envs.internal.board_game import RULES


class ValueHeader(Header):
    network: dict[str, str | int] = {"class": VALUE_CLASS, "features": features.VERSION}  # noqa: RUF012
    temperature: Annotated[float, Field(ge=0)] = 0.0  # at which an agent plays these weights
    decisions: NonNegativeInt | None = None  # that they were trained on
    value_is_return: bool = True  # and not one that includes a training reward


class ValueWeights(NamedTuple):
    arrays: Mapping[str, np.ndarray]
    header: ValueHeader
    networks: np.ndarray  # as compiled code reads them

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray], header: ValueHeader) -> "ValueWeights":
        return cls(arrays, header, network_of(arrays))

    def __reduce__(self) -> tuple[object, ...]:
        return self.of, (self.arrays, self.header)  # so that a copy is aligned too


def packed(weights: ValueWeights) -> bytes:
    return pack(weights.arrays, weights.header)


def read_weights(path: Path) -> ValueWeights:
    """From a file, or a run folder."""
    path = weights_path(path)
    arrays, header = unpack(path, ValueHeader, "numpy")
    check_environment(path, header.environment, RULES.env_id())
    if (found := header.network.get("features")) != features.VERSION:
        raise InputError(
            f"{path} was trained on version {found} of the champion's features, and this Morpork has "
            f"version {features.VERSION}"
        )
    if {name: (each.shape, each.dtype) for name, each in arrays.items()} != {
        name: (shape, np.float32) for name, shape in SHAPES.items()
    }:
        raise InputError(f"{path} does not fit the champion's network")
    if not all(np.isfinite(each).all() for each in arrays.values()):
        raise InputError(f"{path} holds weights that are not finite")
    return ValueWeights.of(arrays, header)


@cache
def shipped_weights() -> ValueWeights:
    """Read once, and shared by every agent that plays them."""
    return read_weights(Path(__file__).with_name("champion.safetensors"))

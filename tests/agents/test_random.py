import numpy as np
import pytest

from morpork.agents._base import _pick_evenly


@pytest.mark.parametrize("size", [1, 7, 8, 9, 64, 204])
def test_the_random_player_splits_the_unit_interval_evenly_among_the_legal_actions(size):
    rng = np.random.default_rng(size)
    mask = (rng.random((500, size)) < rng.random((500, 1)) ** 3).astype(np.int8)
    mask[np.arange(500), rng.integers(size, size=500)] = 1
    uniforms = rng.random(500)
    expected = [row.nonzero()[0][int(u * row.sum())] for row, u in zip(mask, uniforms, strict=True)]
    assert _pick_evenly(mask, uniforms).tolist() == expected

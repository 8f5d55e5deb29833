"""Drawing actions from a policy's masked logits."""

import math
from pathlib import Path

import numpy as np

from morpork.envs.internal.compiled import kernel


@kernel("the policy sampler", Path(__file__))
def sample_actions(
    logits: np.ndarray, mask: np.ndarray, uniforms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An action a row from the masked softmax, and its log probability. It visits only the legal ones."""
    actions = np.zeros(len(mask), np.int64)
    log_probabilities = np.zeros(len(mask), np.float32)
    legal = np.zeros(mask.shape[1] + 1, np.int64)
    cumulative = np.zeros(mask.shape[1])
    for row in range(len(mask)):
        count = 0
        for action in range(mask.shape[1]):
            legal[count] = action
            count += mask[row, action] != 0
        highest = -np.inf
        for index in range(count):
            highest = max(highest, logits[row, legal[index]])
        total = 0.0
        for index in range(count):
            total += math.exp(logits[row, legal[index]] - highest)
            cumulative[index] = total
        chosen = 0
        while chosen < count - 1 and cumulative[chosen] <= uniforms[row] * total:
            chosen += 1
        actions[row] = legal[chosen]
        log_probabilities[row] = logits[row, legal[chosen]] - highest - np.log(total)
    return actions, log_probabilities

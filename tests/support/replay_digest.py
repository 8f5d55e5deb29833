"""Prints a digest of seeded play. Run in other processes, with other hash seeds and with the JIT off."""

import hashlib
import json

import numpy as np

from support.tables import BOARD_GAME, PARTY, is_over, step_at_random


def digests():
    found = {}
    for table in (BOARD_GAME, PARTY):
        env, rng, digest = table.raw_env(), np.random.default_rng(0), hashlib.sha256()
        env.reset(seed=11)
        while not is_over(env):
            agent = env.agent_selection
            digest.update(json.dumps([env.view(agent), env.rewards]).encode())
            digest.update(env.observe(agent)["observation"].tobytes())
            step_at_random(env, rng)
        found[table.game] = [digest.hexdigest(), list(env.rewards.values())]
    return found


if __name__ == "__main__":
    print(json.dumps(digests()))

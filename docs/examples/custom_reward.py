"""A reward for misleading rivals, added to the game's in training. This trains for seconds."""

import numpy as np

from morpork import agents, training
from morpork.envs import layout

ACTIVE = [layout("ankh_morpork")[f"players.{place}.active"].start for place in range(4)]


class Mislead:
    """As each turn ends, its player loses a little for each rival who suspects the truth."""

    def __init__(self, weight=0.01):
        self.weight = weight
        self.active = np.array(-1)  # whose turn it is, in each game

    def __call__(self, batch, step):
        held = batch.current_personalities  # (games, seats), and -1 for an empty seat
        active = (step.to_move + step.observation[:, ACTIVE].argmax(1)) % (held >= 0).sum(1)
        before, self.active = np.broadcast_to(self.active, active.shape), active
        has_ended = (active != before) & (before >= 0) & ~step.done
        is_rival = (held >= 0) & (np.arange(batch.num_players) != before[:, None])
        slots, rivals = np.nonzero(is_rival & has_ended[:, None])

        beliefs = agents.beliefs(batch.games()[slots], seat=rivals)  # one call for all of them
        seats, extra = before[slots], np.zeros(step.rewards.shape)
        np.add.at(extra, (slots, seats), beliefs[np.arange(len(slots)), seats, held[slots, seats]])
        return -self.weight * extra

    def state_dict(self):  # these two make a resumed run exact
        return {"active": self.active}

    def load_state_dict(self, state):
        self.active = state["active"]


if __name__ == "__main__":
    settings = {"decisions": 16_000, "monitor.against": []}
    training.train("quickstart", "runs/mislead", reward=Mislead, settings=settings)
    _, paid = training.history("runs/mislead")["reward/extra_per_decision"]
    print(f"paid for each decision: {paid[-1]:.5f}")

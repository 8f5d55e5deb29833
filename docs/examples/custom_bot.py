"""A bot is one method. From this folder: morpork eval --agent custom_bot:Builder --against random"""

import random

from morpork.evaluation import evaluate


class Builder:
    """Builds whenever it can, and skips only when it must."""

    def __init__(self, game: str, seed: int | None = None) -> None:
        self.rng = random.Random(seed)

    def act(self, view: dict) -> int:
        useful = [action for action in view["legal"] if not action["name"].startswith("skip")]
        builds = [action for action in useful if action["name"].startswith("build")]
        return self.rng.choice(builds or useful or view["legal"])["id"]


if __name__ == "__main__":
    result = evaluate(Builder("ankh_morpork", seed=0), "random", num_players=2, games=40)
    print("win rate:", result["win_rate"], "within", result["ci95"])

"""PPO: the collector, the update and the trainer."""

"""The network of `champion`, which scores each legal action by where the engine says that it leads."""

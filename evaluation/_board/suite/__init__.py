"""A fixed test of a board-game agent, and a report on why it loses."""

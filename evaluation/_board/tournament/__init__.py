"""Rating agents of the board game against one another, and what their self-play shows."""

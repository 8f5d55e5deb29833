"""Solving and studying scenarios of the narrative challenge."""

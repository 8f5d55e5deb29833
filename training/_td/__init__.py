"""Temporal-difference learning of the champion's value, from games that its planner plays."""

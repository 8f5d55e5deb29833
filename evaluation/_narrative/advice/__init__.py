"""Advice at the table of the narrative game."""

"""Positions in which one card reaches a goal or breaks one, and how agents play them."""

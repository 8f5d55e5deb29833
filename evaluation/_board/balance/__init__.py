"""Searching for the smallest change of the rules that brings every goal to par."""

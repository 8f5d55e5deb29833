"""Symbols and scrolls, grouped by what they touch. Each resolver is named as in cards.csv."""

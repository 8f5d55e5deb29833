"""A game as JSON: views, legal actions and their names. It is compiled, so that an export can hold it."""

"""The Ankh-Morpork board game: the compiled rules in `engine`, and their views, names and rendering."""

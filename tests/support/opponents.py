"""Opponents that record what they are asked, for the tests of the single-seat adapters."""


class Recorder:
    """Plays its lowest action from the view, and keeps the views."""

    def __init__(self):
        self.views = []

    def act(self, view):
        self.views.append(view)
        return view["legal"][0]["id"]


class Cheat:
    """Plays an illegal action."""

    def act(self, view):
        return -1

"""Two agents, rulesets or scenarios on the same deals."""

"""The recipes, rulesets and scenarios that ship with the package, as TOML files."""

__all__: list[str] = []

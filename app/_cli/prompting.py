"""Reading what a person types."""


def read_line(prompt: str) -> str | None:
    """None at the end of the input."""
    try:
        return input(prompt).strip()
    except EOFError:
        return None

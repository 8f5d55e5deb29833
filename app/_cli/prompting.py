"""Reading what a person types."""


def read_line(prompt: str) -> str | None:
    """None at the end of the input. Bytes that are not text give a line that matches nothing."""
    try:
        return input(prompt).strip()
    except EOFError:
        return None
    except UnicodeDecodeError:
        return "\N{REPLACEMENT CHARACTER}"

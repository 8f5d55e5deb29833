"""The errors that users see, and how their input is quoted in one."""

MAX_QUOTED = 60
_CONTROLS = {code: ascii(chr(code))[1:-1] for code in (*range(32), *range(127, 160)) if chr(code) != "\n"}


class MorporkError(Exception):
    """The base of our errors, raised as such when sound input fails, as on a NaN loss or a port in use.

    The message says it all, so the command line prints it without a traceback.
    """

    def __str__(self) -> str:
        """A name from somebody else's file must not drive the terminal that shows it."""
        return super().__str__().translate(_CONTROLS)


class InputError(MorporkError, ValueError):
    """An argument, a file, a view or an action is wrong, and the message says how."""


def quoted(value: object) -> str:
    try:
        text = repr(value)
    except (RecursionError, ValueError):  # Python will not print a deep nest, nor a number of 5,000 digits
        return f"a huge {type(value).__name__}"
    return text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "..."

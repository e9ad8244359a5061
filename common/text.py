"""Small helpers for text that people read."""


def printable(text: str) -> str:
    """One line, in which no character can move the cursor or hide another."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def counted(number: int, one: str, many: str = "") -> str:
    """Return a number with its noun, such as `1 run` or `1,200 runs`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"

"""Make a user's text safe to look at."""


def printable(text: str) -> str:
    """One line, in which no character can move the cursor or hide another."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)

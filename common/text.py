"""Small helpers for text that people write and read."""


def decode(data: bytes, errors: str = "strict") -> str:
    """Return UTF-8 bytes as text, without the byte order mark that some editors put first.

    The `utf-8-sig` codec does the same, but loading it would cost every hook an import.
    """
    return without_bom(data.decode("utf-8", errors))


def without_bom(text: str) -> str:
    return text.removeprefix("\ufeff")


def printable(text: str) -> str:
    """Return `text` as one line, in which no character can move the cursor or hide another."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shorten(text: str, length: int) -> str:
    """Return `text`, cut to `length` characters with an ellipsis if it is longer."""
    return text if len(text) <= length else text[: length - 1] + "…"


def counted(number: int, one: str, many: str = "") -> str:
    """Return a number with its noun, such as `1 run` or `1,200 runs`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"

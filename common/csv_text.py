"""CSV in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from .text import printable

# A spreadsheet may also split the row at semicolons, which are the separator in much of Europe.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+@-])""")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """Return a value as a CSV cell, with ' before what a spreadsheet would take for a formula."""
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else value
    return _FORMULA.sub(r"\1'", printable(value))

"""Turn a time as a person types it into one that compares with an entry's `time` as text."""

from __future__ import annotations

import re
import warnings
from datetime import datetime, timedelta, timezone

from dateutil import parser

from .errors import InputError

_AGO = re.compile(
    r"(\d{1,6}) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)( ago)?", re.I
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DAYS_BACK = {"today": 0, "yesterday": 1}
_NAMES = parser.parserinfo()


def moment(text: str, *, end: bool = False) -> str:
    """Read `text`, in local time unless it names a zone. With `end`, a day means all of it."""
    text = text.strip()
    now = datetime.now()
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if end:
        today = today.replace(hour=23, minute=59, second=59, microsecond=999999)
    try:
        if ago := _AGO.fullmatch(text):
            span = timedelta(seconds=int(ago[1]) * _SECONDS[ago[2][0].lower()])
            when = datetime.now(timezone.utc) - span
        elif text.lower() in _DAYS_BACK:
            when = today - timedelta(days=_DAYS_BACK[text.lower()])
        else:
            when = now if text.lower() == "now" else _parse(text, today)
        return (
            when.astimezone(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        )
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        raise InputError(
            f'cannot read "{text}" as a time. Write 2026-03-01, 2026-03-01T14:30Z, yesterday or 2h.'
        ) from None


def _parse(text: str, today: datetime) -> datetime:
    # The library would take a bare number for a day of this month, and UTC+2 for two hours west.
    if text.isdigit() and len(text) != 8:
        raise ValueError(text)
    spelled = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text)
    # It also takes a weekday for the next one, and records are of the past.
    names_a_weekday = any(_NAMES.weekday(word) is not None for word in re.findall(r"\w+", text))
    if names_a_weekday:
        today -= timedelta(days=6)
    with warnings.catch_warnings():
        warnings.simplefilter("error", parser.UnknownTimezoneWarning)
        when = parser.parse(spelled, default=today)
        day_first = parser.parse(spelled, default=today, dayfirst=True)
        on_the_first = parser.parse(spelled, default=today.replace(day=1))
        on_the_second = parser.parse(spelled, default=today.replace(day=2))
        at_noon = parser.parse(spelled, default=today.replace(hour=12))
    if when != day_first and not re.match(r"\d{4}", text):
        raise InputError(f'"{text}" may be {when:%Y-%m-%d} or {day_first:%Y-%m-%d}. Write which.')
    names_a_time = at_noon.hour == when.hour
    if on_the_first != on_the_second and not (names_a_time or names_a_weekday):
        raise ValueError(text)  # a month alone would borrow today's day
    return when

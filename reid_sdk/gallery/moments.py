"""Reads dates, times and lengths of time as people type them. What could mean two things is refused."""

import re
from datetime import date, datetime, timedelta, tzinfo

from reid_sdk.errors import QueryError

_OFFSET = re.compile(r"(\d{1,7}|\d+(:\d{1,2}){1,2})(\.\d*)?|\.\d+")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_AMOUNT = (
    r"(\d{1,7}(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])"
)
_DAYS_AGO = {"today": 0, "yesterday": 1}
_CLOCK_WORDS = {"noon": "12:00", "midday": "12:00", "midnight": "00:00"}
_UNLIKE_DAYS = date(2000, 1, 1), date(2004, 3, 3)
_LONGEST = 100


def offset_in(text: str) -> float | None:
    """The seconds in "90", "1:30" or "1:02:30"; None for anything else."""
    if not _OFFSET.fullmatch(text := text.strip()):
        return None
    return sum(float(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))


def duration_in(text: str) -> timedelta:
    """From "30d", "12 hours" or "-2m30s"."""
    if len(text) > _LONGEST or not re.fullmatch(rf"[+-]?(?:{_AMOUNT} ?)+", plain := text.strip().lower()):
        raise QueryError(f"A length of time is a number and a unit (s, m, h, d or w), such as 30d, not '{text}'.")
    seconds = sum(float(number) * _SECONDS[unit[0]] for number, unit in re.findall(_AMOUNT, plain))
    return timedelta(seconds=-seconds if plain.startswith("-") else seconds)


def moment_in(text: str, days: tuple[date, date] | None = None) -> datetime:
    """A date and time. What it leaves out is taken from `days`, a gallery's first and last, if both agree on it."""
    written = _spelt_out(text)
    one, other = (_parse(text, written, day) for day in _UNLIKE_DAYS)
    if one.month == other.month and one.day != other.day:  # a month with no day is that month from its start
        written = f"1 {written}" if re.search("[a-z]", written, re.IGNORECASE) else f"{written}-01"
    first, last = (_parse(text, written, day) for day in days or _UNLIKE_DAYS)
    if first != last:
        covered = f" The gallery runs from {days[0]} to {days[1]}." if days else ""
        raise QueryError(f"'{text}' does not say which day or year. Write it as in 2026-03-01 14:00.{covered}")
    if not re.search(r"\d{4}[-/.]\d\d?[-/.]\d|\d{8}", written):
        swapped = _parse(text, written, (days or _UNLIKE_DAYS)[0], day_first=True)
        if swapped != first:
            raise QueryError(
                f"'{text}' could be {first:%d %B} or {swapped:%d %B}. Write it as {first:%Y-%m-%d} or "
                f"{swapped:%Y-%m-%d}, or spell the month."
            )
    return first


def _spelt_out(text: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        word = found[0].lower()
        return _CLOCK_WORDS.get(word) or str(date.today() - timedelta(_DAYS_AGO[word]))

    written = re.sub(rf"\b({'|'.join([*_DAYS_AGO, *_CLOCK_WORDS])})\b", replacement, text.strip(), flags=re.IGNORECASE)
    return re.sub(r"\b(UTC|GMT)(?=[+-]\d)", "", written, flags=re.IGNORECASE)  # dateutil reads UTC+1 as an hour west


def _parse(text: str, written: str, day: date, day_first: bool = False) -> datetime:
    from dateutil import parser, tz

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if name and offset is None:
            raise QueryError(f"'{name}' names several time zones or none. Write an offset, as in 14:00+01:00.")
        return None if offset is None else tz.tzoffset(None, offset)

    try:
        if len(written) > _LONGEST:
            raise ValueError("too long")
        moment = parser.parse(
            written, default=datetime.combine(day, datetime.min.time()), dayfirst=day_first, tzinfos=zone
        )
        moment.timestamp()  # refuses a year or an offset that cannot be
    except (ValueError, OverflowError) as error:
        raise QueryError(
            f"'{text[:_LONGEST]}' is not a time. Write a date and time, such as 2026-03-01 14:00 or 1 March 2pm."
        ) from error
    return datetime.fromisoformat(moment.isoformat())

"""Shows a number by its format, where that makes a code or a time of it. No digit is ever rounded away."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial

# Those that a workbook uses without spelling them out. The rest are amounts.
BUILT_IN = {
    **dict.fromkeys(["0", "49"], "General"),
    **dict.fromkeys(["9", "10"], "0%"),
    **dict.fromkeys(["14", "15", "16", "17", "22"], "yyyy"),
    "1": "0",
    "2": "0.00",
    "18": "h:mm AM/PM",
    "19": "h:mm:ss AM/PM",
    "20": "h:mm",
    "21": "h:mm:ss",
    "46": "[h]:mm:ss",
}
# These are shown as they stand, or not at all, so a % or a 0 among them means nothing.
_LITERAL = r'"[^"]*"|[\\_*].|\[[^\]]*\]'
_PIECE = re.compile(rf"{_LITERAL}|.")
_CLOCK = re.compile(r"(?i)(?:\[\$-\w+\])?(\[hh?\]|hh?):mm(:ss)?(\\? AM/PM)?")
_DIGITS = re.compile(r"[-+$£€¥ ():#0]*[#0](?:\.0*#*)?[-+$£€¥ ():]*")


def digits(number: float) -> str:
    """With no exponent."""
    return f"{Decimal(repr(number)):f}".removesuffix(".0")


def _bare(code: str) -> str:
    return re.sub(_LITERAL, "", code)


def is_percentage(code: str) -> bool:
    return "%" in _bare(code)


def changes_numbers(code: str) -> bool:
    """Dates and percentages are known for what they are, whatever else their format says."""
    bare = _bare(code).lower()
    return code.lower() not in ("general", "@", "0") and not re.search("[%dy]", bare)


def formatter(code: str) -> Callable[[float], str] | None:
    """None for a format that is not followed: one with thousands, fractions, an exponent or conditions."""
    code = code.removesuffix(";@")
    if clock := _CLOCK.fullmatch(code):
        return partial(_time, clock[1], bool(clock[2]), bool(clock[3]))
    return partial(_padded, _PIECE.findall(code)) if _DIGITS.fullmatch(_bare(code)) else None


def _time(hour: str, has_seconds: bool, has_halves: bool, days: float) -> str:
    minutes, seconds = divmod(round(abs(days) * 86_400), 60)
    hours, minutes = divmod(minutes, 60)
    half = (" AM", " PM")[hours // 12 % 2] if has_halves else ""
    text = f"{(hours % 12 or 12) if half else hours:0{len(hour.strip('[]'))}}:{minutes:02}"
    return "-" * (days < 0) + text + (f":{seconds:02}" if has_seconds or seconds else "") + half


def _padded(pieces: list[str], number: float) -> str:
    whole, _, fraction = digits(abs(number)).lstrip("0").partition(".")
    places = [at for at, piece in enumerate(pieces) if piece in ("0", "#")]
    point = pieces.index(".") if "." in pieces else len(pieces)
    before = [at for at in places if at < point]
    shown = ["" if piece in ("0", "#", ".") else _literal(piece) for piece in pieces]
    for at in reversed(before):
        # The first place takes all the digits that are left.
        whole, taken = ("", whole) if at == before[0] else (whole[:-1], whole[-1:])
        shown[at] = taken or pieces[at].strip("#")
    fraction = fraction.ljust(pieces[point:].count("0"), "0")
    shown[before[-1]] += f".{fraction}" if fraction else ""
    return "-" * (number < 0) + "".join(shown).strip()


def _literal(piece: str) -> str:
    if currency := re.match(r"\[\$([^-\]]*)", piece):
        return currency[1]
    return "" if piece[0] in "[_*" else piece.removeprefix("\\") if piece[0] != '"' else piece[1:-1]

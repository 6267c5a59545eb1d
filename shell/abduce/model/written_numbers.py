"""Numbers as people write them: with their marks, units and currencies."""

import re
import unicodedata
from functools import lru_cache

from abduce.model.currencies import currency_of
from abduce.model.domains import Domain
from abduce.model.reading import Unclear, UnclearMark, Unreadable, narrowed, shown
from abduce.model.units import is_same_unit
from abduce.model.vocabulary import everyday_words, loosely
from abduce.wording.figures import parse_number, write_number
from abduce.wording.language import ENGLISH, Language

# Besides the point and the comma, each of which can mark either.
_GROUP_MARKS, _ARABIC_DECIMAL_MARK = "'’،⹁٬ ", "٫"
_FIGURES = rf"(?:\d[\d.,{_GROUP_MARKS}{_ARABIC_DECIMAL_MARK}]*|[.,]\d+)(?:[eE][-+]?\d+)?"
_AFTER_A_CURRENCY = re.compile(rf"([-+]?)([^\d\s.,+-]{{1,7}})(\.? ?)([-+]?{_FIGURES})")
_THOUSANDS, _LAKHS = (
    re.compile(rf"([-+]?[1-9]{first}([.,{_GROUP_MARKS}])(?:{inner}\2)*\d{{3}})(?:(?!\2)[.,](\d+))?")
    for first, inner in [(r"\d{0,2}", r"\d{3}"), (r"\d?", r"\d{2}")]
)


def read_number(domain: Domain, typed: str, decimal_mark: str | None = None) -> float | None:
    """None if it does not begin as a number does."""
    language = domain.language
    # The declared unit comes off first, since it may begin with a digit, as 10⁹/L does.
    text = narrowed(typed.removesuffix(f" {domain.unit}"))
    if domain.is_money and re.fullmatch(r"\([^-+()]+\)", text):
        # Accounts put what is negative in brackets.
        owed = read_number(domain, text[1:-1].strip(), decimal_mark)
        return None if owed is None else -owed
    if domain.is_money and (figures := _without_frame(domain, text)):
        return float(_digits(domain, figures, decimal_mark))
    words = text.split(" ", 2)
    # Twelve is two words in Indonesian.
    for size in (1, 2):
        counted = everyday_words(language).numbers.get(loosely(" ".join(words[:size])))
        if counted is not None and (not words[size:] or is_its_unit(domain, " ".join(words[size:]))):
            return float(counted)
    if priced := _AFTER_A_CURRENCY.fullmatch(text):
        return _price(domain, typed, priced, decimal_mark)
    written = re.match(f"[-+]?{_FIGURES}", text)
    if written is None:
        return None
    unit = text[written.end() :].strip()
    if unit[:1].isnumeric() or unit.startswith(("⁻", "⁺", "^")):
        raise Unreadable(
            language.say(
                "{typed} is not in plain digits. Write 100000 for 10⁵, and 0.5 for ½.", typed=shown(typed)
            )
        )
    is_a_unit = not unit or is_its_unit(domain, unit)
    if not is_a_unit and re.search(r"(?<![^\W\d_])\d", unit):
        raise Unreadable(language.say("{typed} is not a single number.", typed=shown(typed)))
    if not is_a_unit and (unit != "%" or domain.unit):
        raise _wrong_unit(domain, typed, unit)
    digits = _digits(domain, written[0].strip(), decimal_mark)
    return float(digits) if is_a_unit else _share(domain, digits)


@lru_cache(maxsize=256)
def _frames(unit: str, language: Language) -> dict[str, tuple[str, str]]:
    """For each sign, what the language shows before and after the figures of an amount."""
    samples = {sign: narrowed(language.money(int(f"{sign}7"), unit, 0)).partition("7") for sign in "+-"}
    return {sign: (before.strip(), after.strip()) for sign, (before, _, after) in samples.items()}


def _without_frame(domain: Domain, text: str) -> str | None:
    """The figures of an amount that is written as its language shows it, such as `€ 5,20-` in Frisian."""
    for sign, (before, after) in _frames(domain.unit, domain.language).items():
        if text.startswith(before) and text.endswith(after):
            figures = text.removeprefix(before).removesuffix(after).strip()
            if figures[:1].isdecimal() and re.fullmatch(_FIGURES, figures):
                return sign.strip("+") + figures
    return None


@lru_cache(maxsize=256)
def _spellings(unit: str, language: Language) -> set[str]:
    """Of a currency, if the unit is one, wherever in an amount they stand."""
    currency = currency_of(unit)
    if currency is None:
        return set()
    local = _folded("".join(_frames(unit, language)["+"]))
    # One letter will do only in its frame: `5k` is not five kwacha.
    return {*map(_folded, currency.spellings), *([] if len(local) == 1 and local.isalpha() else [local])}


def _folded(currency: str) -> str:
    return currency.casefold().replace(" ", "").removesuffix(".")


def is_its_unit(domain: Domain, unit: str) -> bool:
    if _folded(unit) in _spellings(domain.unit, domain.language):
        return True
    return any(is_same_unit(unit, each) for each in (domain.unit, *domain.unit_synonyms))


def _price(domain: Domain, typed: str, priced: re.Match[str], decimal_mark: str | None) -> float | None:
    sign, currency, gap, figures = priced.groups()
    if not (currency_of(domain.unit) and is_its_unit(domain, currency)):
        if currency_of(currency):
            raise _wrong_unit(domain, typed, currency)
        return None
    # The point of `Rp.50` ends an abbreviation. That of `$.50` is a decimal one, but `₹.500` is written too.
    if gap == "." and unicodedata.category(currency[-1]) == "Sc":
        if len(figures) > 2:
            return None
        figures = f".{figures}"
    return float(_digits(domain, sign + figures.strip(), decimal_mark))


def _has_mills(domain: Domain) -> bool:
    currency = currency_of(domain.unit)
    return max(domain.decimals or 0, currency.places if currency else 0) >= 3


def could_be_thousands(written: str, mark: str) -> bool:
    return bool(re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}", written))


def _marks_thousands(domain: Domain, mark: str) -> bool | None:
    """Whether the one mark of `1,500` or `1.500` does. None if it could be taken either way."""
    language = domain.language
    if mark == language.group_mark:
        return True if domain.is_money or language != ENGLISH else None
    if domain.is_money:
        # Cents have two places, so three more likely come from someone used to other marks.
        return False if mark == language.decimal_mark and _has_mills(domain) else None
    return False


def _digits(domain: Domain, written: str, decimal_mark: str | None) -> str:
    """As `float` reads them, from whichever way the thousands and the decimals were marked."""
    if could_be_thousands(written, ".,"):
        mark = written[-4]
        is_thousands = mark != decimal_mark if decimal_mark else _marks_thousands(domain, mark)
        whole, fraction = written.replace(mark, ""), written.replace(mark, ".")
        if is_thousands is None:
            raise UnclearMark.between(domain.language, written, whole, sure_figure(domain, fraction))
        return whole if is_thousands else fraction
    figures = written.replace(_ARABIC_DECIMAL_MARK, ".")
    if re.fullmatch(r"[-+]?\d*[.,]?\d*(?:[eE][-+]?\d+)?", figures):
        return figures.replace(",", ".")
    grouped = _THOUSANDS.fullmatch(figures)
    if grouped is None and domain.language.has_lakhs:
        grouped = _LAKHS.fullmatch(figures)
    if grouped is None:
        raise Unreadable(
            domain.language.say(
                "{typed} is not a number. A certainty follows `cf`: 38.5 cf 0.8.", typed=shown(written)
            )
        )
    return f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"


def needs_a_fourth_place(domain: Domain, digits: str) -> bool:
    """Whether a fraction such as `1.125` would be refused, as it is for most money."""
    return domain.is_money and not _has_mills(domain) and could_be_thousands(digits, ".")


def sure_figure(domain: Domain, digits: str) -> str:
    """With the language's decimal mark, and a further 0 if that could be taken to mark thousands."""
    figure = domain.language.figure(digits)
    return f"{figure}0" if needs_a_fourth_place(domain, digits) else figure


def _share(domain: Domain, digits: str) -> float:
    share = parse_number(f"{digits}%")
    if domain.high > 1:
        readings = map(domain.language.figure, (digits, write_number(share)))
        raise Unclear.between(domain.language, f"{digits}%", *readings)
    return share


def _wrong_unit(domain: Domain, typed: str, unit: str) -> Unreadable:
    say = domain.language.say
    if currency_of(domain.unit) and currency_of(unit.upper()):
        return Unreadable(
            say("{typed} is in another currency: this is in {unit}.", typed=shown(typed), unit=domain.unit)
        )
    if currency_of(unit) and not domain.unit:
        return Unreadable(say("{typed} is money, and this is a plain number.", typed=shown(typed)))
    if not re.match(r"[^\W\d_]|[%°]", unit) and not currency_of(unit):
        return Unreadable(say("{typed} is not a number.", typed=shown(typed)))
    if domain.unit:
        return Unreadable(
            say("this is measured in {unit}, not {typed}.", unit=domain.unit, typed=shown(unit))
        )
    return Unreadable(say("{typed} should not follow the number.", typed=shown(unit)))

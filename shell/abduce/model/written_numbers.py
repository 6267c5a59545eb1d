"""Numbers as people write them: with their marks, units and currencies."""

import re

from abduce.model.currencies import currency_of
from abduce.model.domains import Domain
from abduce.model.reading import Unclear, UnclearMark, Unreadable, narrowed, shown
from abduce.model.units import is_same_unit
from abduce.model.vocabulary import everyday_words, loosely
from abduce.wording.figures import parse_number, write_number
from abduce.wording.language import ENGLISH

_FIGURES = r"(?:\d[\d.,' ]*|[.,]\d+)(?:[eE][-+]?\d+)?"
_AFTER_A_CURRENCY = re.compile(rf"([-+]?)([^\d\s.,+-]{{1,7}})\.? ?([-+]?{_FIGURES})")


def read_number(domain: Domain, typed: str, decimal_mark: str | None = None) -> float | None:
    """None if it does not begin as a number does."""
    language = domain.language
    # The declared unit comes off first, since it may begin with a digit, as 10⁹/L does.
    text = narrowed(typed.removesuffix(f" {domain.unit}"))
    if domain.is_money and re.fullmatch(r"\([^-+()]+\)", text):
        # Accounts put what is negative in brackets.
        owed = read_number(domain, text[1:-1].strip(), decimal_mark)
        return None if owed is None else -owed
    words = text.split(" ", 2)
    # Twelve is two words in Indonesian.
    for size in (1, 2):
        counted = everyday_words(language).numbers.get(loosely(" ".join(words[:size])))
        if counted is not None and (not words[size:] or _is_its_unit(domain, " ".join(words[size:]))):
            return float(counted)
    if priced := _AFTER_A_CURRENCY.fullmatch(text):
        return _price(domain, typed, decimal_mark, *priced.groups())
    written = re.match(f"[-+]?{_FIGURES}", text)
    if written is None:
        return None
    unit = text[written.end() :].strip()
    if unit[:1].isnumeric() or unit.startswith(("⁻", "⁺", "^")):
        raise Unreadable(
            language.say(
                "{typed} is not in plain digits. Write 1e5 for 10⁵, and 0.5 for ½.", typed=shown(typed)
            )
        )
    is_a_unit = not unit or _is_its_unit(domain, unit)
    if not is_a_unit and re.search(r"(?<![^\W\d_])\d", unit):
        raise Unreadable(language.say("{typed} is not a single number.", typed=shown(typed)))
    if not is_a_unit and (unit != "%" or domain.unit):
        raise _wrong_unit(domain, typed, unit)
    digits = _digits(domain, written[0].strip(), decimal_mark)
    return float(digits) if is_a_unit else _share(domain, digits)


def _is_its_unit(domain: Domain, unit: str) -> bool:
    currency = currency_of(domain.unit)
    if currency and unit.casefold() in map(str.casefold, currency.spellings):
        return True
    return any(is_same_unit(unit, each) for each in (domain.unit, *domain.unit_synonyms))


def _price(
    domain: Domain, typed: str, decimal_mark: str | None, sign: str, currency: str, figures: str
) -> float | None:
    if not (currency_of(domain.unit) and _is_its_unit(domain, currency)):
        if currency_of(currency):
            raise _wrong_unit(domain, typed, currency)
        return None
    return float(_digits(domain, sign + figures.strip(), decimal_mark))


def _has_mills(domain: Domain) -> bool:
    currency = currency_of(domain.unit)
    return max(domain.decimals or 0, currency.places if currency else 0) >= 3


def could_be_thousands(written: str, mark: str) -> bool:
    return bool(re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}", written))


def thousands_mark(domain: Domain) -> str | None:
    """None if nothing says whether `1,500` is more than a thousand."""
    if domain.language == ENGLISH and (not currency_of(domain.unit) or _has_mills(domain)):
        return None
    return domain.language.group_mark


def point_may_mark_thousands(domain: Domain) -> bool:
    """Those who put spaces between thousands also put points there, and cents have only two places."""
    is_in_cents = domain.is_money and not _has_mills(domain)
    return thousands_mark(domain) == "." or (is_in_cents and domain.language.decimal_mark != ".")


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
    if re.fullmatch(r"[-+]?\d*[.,]?\d*(?:[eE][-+]?\d+)?", written):
        return written.replace(",", ".")
    grouped = re.fullmatch(r"([-+]?[1-9]\d{0,2}([.,' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", written)
    if grouped is None:
        raise Unreadable(
            domain.language.say(
                "{typed} is not a number. A certainty follows `cf`: 38.5 cf 0.8.", typed=shown(written)
            )
        )
    return f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"


def sure_figure(domain: Domain, digits: str) -> str:
    """With the language's decimal mark, and a further 0 if that could be taken to mark thousands."""
    figure = domain.language.figure(digits)
    is_unclear = could_be_thousands(figure, ".,") and _marks_thousands(domain, figure[-4]) is not False
    return f"{figure}0" if is_unclear else figure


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

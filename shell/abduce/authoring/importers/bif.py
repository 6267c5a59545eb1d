"""Belief networks in the Bayesian Interchange Format, as .kb text."""

import math
import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import NamedTuple

from abduce.authoring.importers.naming import legal_names
from abduce.errors import LoadError
from abduce.language.names import listing, suggestion
from abduce.language.source import Place, Source
from abduce.language.tables import ROW_SLACK
from abduce.language.writing import RESERVED_NAMES, quote, write_value

_TOKEN = re.compile(
    r"""\s+ | //[^\n]* | /\*(?s:.*?)(?:\*/|\Z)
    | "(?P<quoted>[^"\n]*)" | (?P<bare> [{}()\[\]|,;"] | (?:[^\s{}()\[\]|,;"/]|/(?![/*]))+ )""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"\+?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_PUNCTUATION = frozenset('{}()[]|,;"')


class _Word(NamedTuple):
    text: str
    place: Place
    is_quoted: bool = False

    def error(self, message: str, hint: str = "") -> LoadError:
        return LoadError([self.place.problem(message, hint)])


class _Table(NamedTuple):
    subject: _Word
    parents: list[str]
    # The probabilities as they were written, by the parents' values. None is for the default row.
    rows: dict[tuple[str, ...] | None, list[str]]


class _Reader:
    def __init__(self, source: Source) -> None:
        words = [
            _Word(found[found.lastgroup], Place(source, *found.span()), found.lastgroup == "quoted")
            for found in _TOKEN.finditer(source.text)
            if found.lastgroup
        ]
        self.end = _Word("", Place(source, len(source.text.rstrip()), len(source.text.rstrip())))
        self.words = [self.end, *reversed(words)]
        self.title = ""
        self.declared: dict[str, _Word] = {}
        self.values: dict[str, list[str]] = {}
        self.tables: dict[str, _Table] = {}

    def accept(self, text: str) -> bool:
        if is_next := self.words[-1].text.lower() == text and not self.words[-1].is_quoted:
            self.words.pop()
        return is_next

    def unexpected(self, wanted: str) -> LoadError:
        word = self.words[-1]
        found = "the end of the file" if word is self.end else f"`{word.text[:40]}`"
        return word.error(f"expected {wanted}, not {found}")

    def expect(self, *texts: str) -> None:
        for text in texts:
            if not self.accept(text):
                raise self.unexpected(f"`{text}`")

    def word(self, wanted: str) -> _Word:
        word = self.words[-1]
        if not word.text.strip() or (word.text in _PUNCTUATION and not word.is_quoted):
            raise self.unexpected(wanted)
        return self.words.pop()

    def items(self, wanted: str, closer: str, count: int = 0) -> list[_Word]:
        """Commas or spaces separate them. Where the commas alone give `count`, an item may have spaces."""
        groups = [[self.word(wanted)]]
        while not self.accept(closer):
            if self.accept(","):
                groups.append([])
            groups[-1].append(self.word(f"{wanted} or `{closer}`" if groups[-1] else wanted))
        if len(groups) == count:
            return [group[0]._replace(text=" ".join(word.text for word in group)) for group in groups]
        return [word for group in groups for word in group]

    def skip_properties(self) -> None:
        while self.accept("property"):
            while not self.accept(";"):
                if self.words[-1] is self.end:
                    raise self.unexpected("`;`")
                self.words.pop()

    def read(self) -> None:
        while self.words[-1] is not self.end:
            if self.accept("network"):
                self.title = (
                    "" if self.accept("{") else " ".join(word.text for word in self.items("a name", "{"))
                )
                self.skip_properties()
                self.expect("}")
            elif self.accept("variable"):
                self.variable()
            elif self.accept("probability"):
                self.probability()
            else:
                raise self.unexpected("`network`, `variable` or `probability`")
        if not self.values:
            raise self.end.error("this file declares no variable")
        for name, word in self.declared.items():
            if name not in self.tables:
                raise word.error(f"`{name}` has no `probability` block")
        try:
            TopologicalSorter({name: table.parents for name, table in self.tables.items()}).prepare()
        except CycleError as error:
            loop = error.args[1]
            raise self.tables[loop[0]].subject.error(
                "these tables form a loop", " → ".join(loop[:30])
            ) from None

    def variable(self) -> None:
        name = self.word("a name")
        if self.declared.setdefault(name.text, name) is not name:
            raise name.error(f"`{name.text}` is declared twice")
        self.expect("{")
        self.skip_properties()
        self.expect("type", "discrete", "[")
        size = self.word("the number of values")
        if not re.fullmatch("[0-9]{1,9}", size.text):
            raise size.error(f"expected the number of values, not `{size.text[:40]}`")
        self.expect("]", "{")
        values = [word.text for word in self.items("a value", "}", int(size.text))]
        if len(values) != int(size.text):
            raise size.error(f"`{name.text}` lists {len(values)} values, not {size.text}")
        if len(set(values)) < len(values):
            raise name.error(f"`{name.text}` lists `{Counter(values).most_common(1)[0][0]}` twice")
        self.values[name.text] = values
        self.accept(";")
        self.skip_properties()
        self.expect("}")

    def probability(self) -> None:
        self.expect("(")
        subject = self.word("a variable")
        if not self.accept("|"):
            self.accept(",")
        parents = [] if self.accept(")") else self.items("a variable", ")")
        seen = set()
        for word in subject, *parents:
            if word.text not in self.values:
                raise word.error(f"`{word.text}` has not been declared", suggestion(word.text, self.values))
            if word.text in seen:
                raise word.error(f"`{word.text}` is listed twice")
            seen.add(word.text)
        table = _Table(subject, [word.text for word in parents], {})
        if self.tables.setdefault(subject.text, table) is not table:
            raise subject.error(f"`{subject.text}` has two `probability` blocks")
        self.expect("{")
        self.skip_properties()
        while not self.accept("}"):
            self.rows(table)
            self.skip_properties()
        for key in product(*map(self.values.__getitem__, table.parents)) if None not in table.rows else ():
            if key not in table.rows:
                lacking = f"no row for ({', '.join(key)})" if key else "no probabilities"
                raise subject.error(f"`{subject.text}` has {lacking}")

    def rows(self, table: _Table) -> None:
        start, size = self.words[-1], len(self.values[table.subject.text])
        axes = [self.values[parent] for parent in table.parents]
        keys: list[tuple[str, ...] | None]
        if self.accept("table"):
            # The variable's own value changes slowest, and the last parent's fastest.
            numbers = self.numbers(start, size * math.prod(map(len, axes)))
            keys = list(product(*axes))
        elif self.accept("default"):
            keys, numbers = [None if axes else ()], self.numbers(start, size)
        elif self.accept("("):
            keys, numbers = [self.labels(start, table)], self.numbers(start, size)
        else:
            raise self.unexpected("a row, `table` or `}`")
        for index, key in enumerate(keys):
            row = numbers[index :: len(keys)]
            if table.rows.setdefault(key, row) is not row:
                raise start.error("this row is given twice")
            if abs((total := math.fsum(map(float, row))) - 1) > ROW_SLACK:
                which = f"the row for ({', '.join(key)})" if key else "this row"
                raise start.error(f"{which} adds up to {total:g}, not 1")

    def labels(self, start: _Word, table: _Table) -> tuple[str, ...]:
        labels = self.items("a value", ")", len(table.parents))
        if len(labels) != len(table.parents):
            raise start.error(f"this row names {len(labels)} values, for {len(table.parents)} parents")
        for label, parent in zip(labels, table.parents, strict=True):
            if label.text not in self.values[parent]:
                raise label.error(
                    f"`{label.text}` is not a value of `{parent}`", f"Use {listing(self.values[parent])}."
                )
        return tuple(label.text for label in labels)

    def numbers(self, start: _Word, count: int) -> list[str]:
        words = self.items("a probability", ";")
        for word in words:
            if not _NUMBER.fullmatch(word.text) or float(word.text) > 1:
                raise word.error(f"expected a probability from 0 to 1, not `{word.text[:40]}`")
        if len(words) != count:
            raise start.error(f"expected {count:,} probabilities here, not {len(words):,}")
        # A .kb file has no `+` before a probability, and no point without a digit after it.
        return [re.sub(r"^\+|\.(?![0-9])", "", word.text) for word in words]


def to_kb(source: Source) -> str:
    """Every node can be answered. The goal is the one with the most children."""
    reader = _Reader(source)
    reader.read()
    names = dict(zip(reader.values, legal_names(list(reader.values), RESERVED_NAMES, "node"), strict=True))
    spelt = {value: write_value(value) for values in reader.values.values() for value in values}
    children = Counter(parent for table in reader.tables.values() for parent in table.parents)
    lines = [f"title {quote(reader.title)}"] * (reader.title not in ("", "unknown"))
    lines += [
        "",
        "# Any variable can be a goal: change this line, or use --goal.",
        f"goal {names[max(reader.values, key=children.__getitem__)]}",
        "",
    ]
    for name, values in reader.values.items():
        label = f" label {quote(name)}" * (names[name] != name)
        lines.append(f"ask {names[name]}: one of {', '.join(map(spelt.__getitem__, values))}{label}")
    for name, values in reader.values.items():
        _, parents, rows = reader.tables[name]
        head = f"table {names[name]}" + f" given {', '.join(map(names.__getitem__, parents))}" * bool(parents)
        lines += ["", head]
        for key in sorted(rows, key=lambda key: key is None):
            lead = (
                "otherwise" if key is None else f"when {', '.join(map(spelt.__getitem__, key))}" * bool(key)
            )
            shares = ", ".join(
                f"{spelt[value]} {number}" for value, number in zip(values, rows[key], strict=True)
            )
            lines.append(f"{lead}: {shares}")
    return "\n".join(lines).lstrip() + "\n"

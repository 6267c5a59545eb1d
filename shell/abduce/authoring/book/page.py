"""The book as one page that needs nothing else, and runs no script."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from abduce.authoring.book.drawing import anchor, drawing, linked
from abduce.authoring.book.wording import BookPhrases, Grid
from abduce.explain.plots import terms_plot
from abduce.explain.proof import authors_words
from abduce.model.model import OFFERS, Model, Page
from abduce.model.rules import Rule
from abduce.model.variables import Variable
from abduce.views.html.markup import text
from abduce.views.html.report import page_html
from abduce.views.html.svg import svg
from abduce.wording.names import capitalised


def book_html(model: Model) -> str:
    say = model.language.say
    title = say("Rule book: {title}", title=model.title or model.name)
    provenance = say("Under revision {revision} of the rules.", revision=model.place.source.revision)
    return page_html(title, model.introduction, list(_Book(model).sections()), provenance, model.language)


def _paragraphs(lines: Iterable[str], kind: str = "words") -> str:
    return "".join(f'<p class="{kind}">{text(line)}</p>\n' for line in lines if line)


def _list(items_html: Iterable[str]) -> str:
    items = "".join(f"<li>{each}</li>\n" for each in items_html)
    return items and f"<ul>\n{items}</ul>\n"


def _table(grid: Grid) -> str:
    header = "".join(f'<th scope="col">{text(cell)}</th>' if cell else "<td></td>" for cell in grid[0])
    rows = "".join(f"<tr>{''.join(f'<td>{text(cell)}</td>' for cell in row)}</tr>\n" for row in grid[1:])
    table = f"<table><thead><tr>{header}</tr></thead>\n<tbody>{rows}</tbody></table>"
    return f'<div class="grid" tabindex="0">{table}</div>\n'


def _is_next_row(before: Rule, rule: Rule) -> bool:
    if not (before.row and rule.row):
        return False
    return before.row.table == rule.row.table and before.row.number <= rule.row.number


class _Book:
    def __init__(self, model: Model) -> None:
        self.model, self.language, self.phrases = model, model.language, BookPhrases(model)
        self.tables = {name: table for table in model.tables for name in table.variables}
        self.markovs = defaultdict(list)
        for markov in model.markovs.values():
            self.markovs[markov.sequence].append(markov)
        # Each decision table, and each joint one, is shown once, with the first variable that it is for.
        self._shown: dict[object, str] = {}

    def sections(self) -> Iterator[tuple[str, str]]:
        model, word = self.model, self.language.word
        results = model.goals_and_documents
        named = [each for each in model.variables.values() if not each.anonymous and each.name not in results]
        parts = {
            word("heading", "Goals"): [
                model.variables[goal] for goal in model.goals if goal not in model.documents
            ],
            self.language.say("Documents"): [model.variables[name] for name in model.documents],
            word("heading", "Steps on the way"): [each for each in named if not each.asked_first],
            word("heading", "Questions"): [each for each in named if each.asked_first],
        }
        contents = (
            f"<h3>{text(heading)}</h3>{_list(map(self._entry, own))}" for heading, own in parts.items() if own
        )
        yield word("heading", "Contents"), "".join(contents)
        yield word("heading", "Throughout"), _paragraphs(self._throughout())
        if model.pages:
            yield self.language.say("Pages"), "".join(map(self._page, model.pages))
        for heading, variables in parts.items():
            yield heading, "".join(map(self._variable, variables))

    def _page(self, page: Page) -> str:
        each = self.language.say("There is one for each {thing}.", thing=page.context) * bool(page.context)
        return (
            f"<h3>{text(self.phrases.template(page.title))}</h3>\n"
            + _paragraphs([self.phrases.template(page.introduction), each])
            + _list(map(self._link, page.questions))
        )

    def _link(self, name: str) -> str:
        return f'<a href="#{anchor(name)}">{text(self.phrases.topic(name))}</a>'

    def _entry(self, variable: Variable) -> str:
        values = [
            f'<a href="#{anchor(variable.name, value)}">{text(variable.label_of(value))}</a>'
            for value in self._groups(variable)
            if value and not variable.type.is_condition
        ]
        return self._link(variable.name) + (f": {', '.join(values)}" if values else "")

    def _throughout(self) -> Iterator[str]:
        model, phrases, say = self.model, self.phrases, self.language.say
        if model.signed:
            yield say("There is no threshold: a rule whose premise is false counts the other way.")
        else:
            threshold = phrases.degree(model.threshold)
            yield say(
                "A rule fires if the certainty of its premise is above {threshold}.", threshold=threshold
            )
        if model.scale:
            steps = (f"{phrases.quoted(words)} {phrases.degree(cf)}" for words, cf in model.scale)
            yield say("The words for certainty are: {steps}", steps="; ".join(steps))
        if model.offers != OFFERS:
            yield (
                say("Besides the advice, the results offer only: {parts}", parts=", ".join(model.offers))
                if model.offers
                else say("The results offer nothing besides the advice.")
            )
        for requirement in map(model.variables.__getitem__, model.requirements):
            assert requirement.formula is not None
            yield say(
                "It is required that {claim}. Otherwise the answers are refused: “{message}”",
                claim=phrases.formula(requirement.formula),
                message=phrases.template(requirement.advice[0].parts),
            )

    def _variable(self, variable: Variable) -> str:
        model, phrases, say, name = self.model, self.phrases, self.language.say, variable.name
        kind = "whole " * (variable.whole and not variable.type.is_moment) + variable.type.word
        kind = "document" if name in model.documents else kind
        parts = [
            f'<h3 id="{anchor(name)}">{text(capitalised(phrases.topic(name)))}</h3>\n',
            f"<p><code>{text(name)}: {kind}</code></p>\n",
        ]
        if gate := model.gates.get(name):
            parts.append(
                _paragraphs([say("It is a goal only if {claim}.", claim=phrases.condition(gate.condition))])
            )
        parts += [_paragraphs(phrases.declaration(variable)), _list(map(text, phrases.values(variable)))]
        parts.append(_paragraphs((each.text for each in authors_words(variable, model)), "reason words"))
        parts += [f"<figure>{svg(terms_plot(variable), self.language)}</figure>\n"] if variable.terms else []
        parts += [drawing(model, name, phrases.label)] if name in model.goals else []
        for lead, links in (say("Found from"), model.reads), (say("Helps to find"), model.readers):
            if names := linked(model, links, name):
                parts.append(f'<p class="reason">{text(lead)}: {", ".join(map(self._link, names))}</p>\n')
        parts += [*self._probabilities(name), *self._rules(variable), *self._advice(variable)]
        return f'<article class="entry">\n{"".join(parts)}</article>\n'

    def _once(self, thing: object, name: str, grid: Grid) -> str:
        if (first := self._shown.setdefault(thing, name)) == name:
            return _table(grid)
        return f"<p>{text(self.language.say('Its table is under'))} {self._link(first)}.</p>\n"

    def _probabilities(self, name: str) -> Iterator[str]:
        if table := self.tables.get(name):
            yield self._once(table.variables, name, self.phrases.probabilities(table))
        for markov in self.markovs[name]:
            prior = self.phrases.degree(markov.prior)
            heading = self.language.say(
                "The model {name}, whose prior is {prior}", name=markov.name, prior=prior
            )
            yield f"<h4>{text(heading)}</h4>\n{''.join(map(_table, self.phrases.markov(markov)))}"

    def _groups(self, variable: Variable) -> dict[str, dict[bool, list[Rule]]]:
        """Its written rules, by the value that they conclude, for and against. Ordered ones stay in order."""
        groups: dict[str, dict[bool, list[Rule]]] = {
            value: {} for value in ("", *variable.values, *variable.terms)
        }
        for rule, then in self.model.clauses.get(variable.name, ()):
            for value in (
                () if rule.row else ("",) if variable.combination.is_ordered else then.values or ("",)
            ):
                is_for = not value or (then.cf >= 0 and not then.negated)
                rules = groups[value].setdefault(is_for, [])
                rules += [] if rules and rules[-1] is rule else [rule]
        return {value: sides for value, sides in groups.items() if sides}

    def _rules(self, variable: Variable) -> Iterator[str]:
        say, name = self.language.say, variable.name
        rules = list({id(rule): rule for rule, _ in self.model.clauses.get(name, ())}.values())
        if variable.combination.is_ordered and rules:
            yield f"<h4>{text(say('In this order, until one holds'))}</h4>\n"
            yield from self._in_order(name, rules)
            return
        yield from self._in_order(name, [rule for rule in rules if rule.row])
        for value, sides in self._groups(variable).items():
            claim, place = self.phrases.claim(name, (value,)) if value else "", f' id="{anchor(name, value)}"'
            for is_for in sorted(sides, reverse=True):
                heading = say("For: {rule}", rule=claim) if is_for else say("Against: {rule}", rule=claim)
                yield f"<h4{place}>{text(heading)}</h4>\n" if value else ""
                yield from map(self._rule, sides[is_for])
                place = ""

    def _in_order(self, name: str, rules: Sequence[Rule]) -> Iterator[str]:
        """The rows of one table stand together."""
        groups: list[list[Rule]] = []
        for rule in rules:
            if groups and _is_next_row(groups[-1][-1], rule):
                groups[-1].append(rule)
            else:
                groups.append([rule])
        for rows in groups:
            first = rows[0]
            yield (
                self._once(tuple(map(id, rows)), name, self.phrases.decision_table(rows))
                if first.row
                else self._rule(first)
            )

    def _rule(self, rule: Rule) -> str:
        title = self.phrases.title(rule)
        if rule.context:
            title = self.language.say("{rule}, for each {thing}", rule=title, thing=rule.context)
        words = _paragraphs((each.text for each in authors_words(rule, self.model)), "reason words")
        heading = _paragraphs([capitalised(title)], "verdict")
        return f'<div class="rule">{heading}{_paragraphs(self.phrases.rule(rule))}{words}</div>\n'

    def _advice(self, variable: Variable) -> Iterator[str]:
        say = self.language.say
        heading = say("Its text") if variable.name in self.model.documents else say("Advice")
        yield f"<h4>{text(heading)}</h4>\n" if variable.advice else ""
        for advice in variable.advice:
            occasion = self.phrases.occasion(variable, advice)
            lead = occasion and f"<strong>{text(capitalised(occasion))}:</strong> "
            yield f'<p class="words">{lead}{text(self.phrases.template(advice.parts))}</p>\n'

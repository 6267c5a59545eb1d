"""The book's words. Nothing is rounded or cut, since any change of meaning must show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from abduce.model.distributions import Markov, ProbabilityTable
from abduce.model.formulas import AtLeast, Compare, Condition, Is, Read, all_of, leaves
from abduce.model.model import Model
from abduce.model.rules import Conclusion, Rule
from abduce.model.variables import Advice, Variable
from abduce.phrasing.phrases import Phrases, is_one_phrase
from abduce.wording.figures import write_number
from abduce.wording.names import sentences

# The first row is the header.
Grid = list[list[str]]


class BookPhrases(Phrases):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._uses = Counter(each.label for each in model.variables.values() if not each.anonymous)

    def degree(self, degree: float) -> str:
        return self.language.figure(write_number(degree))

    def number(self, number: float, name: str = "") -> str:
        return self.degree(number)

    def label(self, name: str) -> str:
        variable = self.variables.get(name)
        if variable and variable.anonymous and variable.formula:
            return self.formula(variable.formula)
        is_shared = variable and variable.label and self._uses[variable.label] > 1
        return f"{super().label(name)} [{name}]" if is_shared else super().label(name)

    def template(self, parts: Sequence[str | Read]) -> str:
        return "".join(part if isinstance(part, str) else f"[{self.label(part.variable)}]" for part in parts)

    def topic(self, name: str, value: str = "") -> str:
        return self.model.documents.get(name) or super().topic(name, value)

    def occasion(self, variable: Variable, advice: Advice) -> str:
        """When it is given. A plain paragraph of a document needs no word."""
        say, value = self.language.say, advice.value
        if advice.is_for_unknown:
            about = say("no result")
        elif value is None:
            about = "" if variable.name in self.model.documents else say("any result")
        else:
            about = (
                variable.type.show_state(variable, value)
                if value in variable.states
                else variable.label_of(value)
            )
        words = [
            about,
            advice.is_alert and say("as an alert"),
            advice.each and say("for each {thing}", thing=advice.each),
            advice.gate and say("only if {claim}", claim=self.condition(advice.gate.condition)),
        ]
        return ", ".join(each for each in words if isinstance(each, str) and each)

    def declaration(self, variable: Variable) -> Iterator[str]:
        say, type_, answer = self.language.say, variable.type, self.answer
        if variable.context:
            yield say("There is one for each {thing}.", thing=variable.context)
        if variable.role == "context" and (parent := self.model.contexts[variable.name]):
            yield say("Each {parent} has its own.", parent=parent) if parent != variable.context else ""
        if variable.askable:
            question = (
                self.template(variable.question_parts) or variable.question or self.topic(variable.name)
            )
            if variable.asked_first:
                yield say("Asked as: {question}", question=question)
            else:
                yield say("Asked, if its rules conclude nothing, as: {question}", question=question)
        yield variable.help
        if variable.is_required:
            yield say("A consultation does not take “unknown” for an answer.")
        if variable.old_names:
            yield say("Its earlier names: {names}", names=", ".join(variable.old_names))
        if variable.named_by:
            yield say("Each is named by: {text}", text=self.label(variable.named_by))
        if type_.is_quantity and variable.formula is None:
            yield say("It is {values}.", values=type_.accepts(replace(variable, named_by="")))
        if variable.unit:
            yield say(
                "Its unit is {unit}.", unit=" / ".join([variable.unit.strip(), *variable.unit_synonyms])
            )
        if variable.decimals is not None:
            yield say("Decimals shown: {count}", count=variable.decimals)
        if variable.name in self.model.documents and isinstance(variable.formula, Condition):
            yield (
                say("It is offered if {claim}.", claim=self.condition(variable.formula))
                if variable.formula != all_of()
                else say("It is always offered.")
            )
            return
        if variable.denial:
            yield say("Its opposite: {claim}", claim=variable.denial)
        if variable.formula is not None:
            yield say("Defined as: {formula}", formula=self.formula(variable.formula))
        if variable.by:
            operators = [f"{use} {norm}" for use, norm in variable.operators.items()]
            yield say("Its rules combine by: {method}", method=", ".join([variable.by, *operators]))
        if variable.prior is not None:
            yield say("Its prior is {prior}", prior=self.degree(variable.prior))
        if variable.default:
            yield say("By default: {claim}", claim=answer(variable, variable.default))

    def values(self, variable: Variable) -> list[str]:
        """Or its terms, with their shapes."""
        found = []
        for name in variable.type.words(variable):
            spellings = " / ".join(
                dict.fromkeys([variable.label_of(name), *variable.vocabulary.spellings(name)])
            )
            shape = variable.terms.get(name)
            found.append(
                f"{spellings}: {shape.kind}({'; '.join(map(self.degree, shape.parameters))})"
                if shape
                else spellings
            )
        return found

    def decision_table(self, rules: Sequence[Rule]) -> Grid:
        """A column for each variable that is tested, and for each that is concluded."""
        if rules[0].row and rules[0].row.column:
            return self._matrix(rules)
        rows = [(rule, self._cells(rule.condition)) for rule in rules]
        tested = list(dict.fromkeys(name for _, cells in rows for name in cells))
        concluded = list(dict.fromkeys(then.variable for rule in rules for then in rule.conclusions))
        has_notes = any(rule.because or rule.source or rule.guard for rule in rules)
        then = [self.clause("then", self.label(name)) for name in concluded]
        grid = [["", *map(self.label, tested), *then, *[""] * has_notes]]
        for rule, cells in rows:
            assert rule.row is not None
            results = [
                self.language.all_of(
                    own := [self._result(each) for each in rule.conclusions if each.variable == name],
                    len(own),
                )
                for name in concluded
            ]
            guards = (("unless", rule.unless), ("assuming", rule.assuming))
            notes = [
                *(self.clause(word, self.condition(each)) for word, each in guards if each),
                rule.because,
                rule.source,
            ]
            row = [str(rule.row.number), *(cells.get(name, "–") for name in tested), *results]
            grid.append(row + [" ".join(filter(None, notes))] * has_notes)
        return grid

    def _matrix(self, rules: Sequence[Rule]) -> Grid:
        """A row for each condition, and a column of weights for each value."""
        rows: dict[int, dict[str, Rule]] = defaultdict(dict)
        for rule in rules:
            assert rule.row is not None
            rows[rule.row.number][rule.row.column] = rule
        variable = self.variables[rules[0].conclusions[0].variable]
        values = {
            column: rule.conclusions[0].values for cells in rows.values() for column, rule in cells.items()
        }
        columns = sorted(values, key=lambda column: variable.values.index(values[column][0]))
        has_notes = any(rule.because or rule.source for rule in rules)
        claims = (self.claim(variable.name, values[column]) for column in columns)
        grid = [["", "", *(self.clause("then", claim) for claim in claims), *[""] * has_notes]]
        for number, cells in rows.items():
            rule = next(iter(cells.values()))
            weights = (
                self.degree(cells[each].conclusions[0].cf) if each in cells else "–" for each in columns
            )
            notes = [sentences(rule.because, rule.source)] * has_notes
            grid.append([str(number), self.condition(rule.condition), *weights, *notes])
        return grid

    def _cells(self, condition: Condition) -> dict[str, str]:
        cells: dict[str, list[str]] = {}
        for part in _conjuncts(condition):
            name = next((leaf.variable for leaf in leaves(part)), "")
            cells.setdefault(name, []).append(self._cell(part, name))
        return {name: self.language.all_of(words, len(words)) for name, words in cells.items()}

    def _cell(self, part: Condition, name: str) -> str:
        """Without the subject, which heads its column."""
        variable = self.variables.get(name)
        if variable and isinstance(part, Is) and variable.type.is_condition:
            return variable.type.show(variable, not part.negated)
        if isinstance(part, Is):
            value = self.value(name, part.value)
            return self.language.word("negation", "not {words}", words=value) if part.negated else value
        if isinstance(part, AtLeast) and is_one_phrase(part) and not part.negated:
            words = [self._cell(each, name) for each in part.parts]
            return (self.language.one_of if part.connective == "or" else self.language.all_of)(
                words, len(words)
            )
        if isinstance(part, Compare):
            relation, subject, limit = self.sides(part)
            if isinstance(subject, Read) and subject.variable == name:
                return subject.type.bound(self.language, relation, limit)
        return self.part(part)

    def _result(self, then: Conclusion) -> str:
        variable = self.variables[then.variable]
        if then.expression:
            return self.doubted(self.amount(then.expression, then.variable), then.cf)
        if then.cf > 0 and variable.type.ranks_values and not (then.values[1:] or then.ratios):
            return self.doubted(self.value(then.variable, then.values[0]), then.cf)
        if variable.type.is_condition and not then.ratios:
            is_for = (then.cf > 0) != then.negated
            return self.doubted(variable.type.show(variable, is_for), abs(then.cf))
        return self.conclusion(then)

    def probabilities(self, table: ProbabilityTable) -> Grid:
        variable, say = self.variables[table.variables[0]], self.language.say
        if table.strengths:
            causes = zip(table.parents, table.strengths, strict=True)
            rows = [[self.label(cause), self.degree(strength)] for cause, strength in causes]
            return [
                [say("cause"), say("its chance, acting alone")],
                *rows,
                [say("none of them"), self.degree(table.leak)],
            ]
        keyed = table.variables if table.joint else table.parents
        states = (
            ["P"] if table.joint else [variable.type.show_state(variable, each) for each in variable.states]
        )
        grid = [[*map(self.label, keyed), *states]]
        for key, shares in table.rows.items():
            given = (self.variables[name] for name in keyed)
            shown = [each.type.show_state(each, state) for each, state in zip(given, key, strict=True)]
            grid.append([*shown, *map(self.degree, shares)])
        otherwise = (
            [[say("otherwise")] * len(keyed) + list(map(self.degree, table.otherwise))]
            if table.otherwise
            else []
        )
        return grid + otherwise

    def markov(self, markov: Markov) -> list[Grid]:
        say, states = self.language.say, markov.states
        rows = {say("at the start"): markov.start}
        rows |= {
            say("after {states}", states=state): row
            for state, row in zip(states, markov.transitions, strict=True)
        }
        rows |= {
            say("after {states}", states=", ".join(states[at] for at in history)): row
            for history, row in markov.longer.items()
        }
        grids = [[["", *states], *([name, *map(self.degree, row)] for name, row in rows.items())]]
        if markov.emissions:
            giving = zip(states, markov.emissions, strict=True)
            header = [
                "",
                *(say("gives {item}", item=each) for each in self.variables[markov.sequence].values),
            ]
            grids.append([header, *([state, *map(self.degree, row)] for state, row in giving)])
        return grids


def _conjuncts(condition: Condition) -> Iterator[Condition]:
    if isinstance(condition, AtLeast) and condition.connective == "and" and not is_one_phrase(condition):
        for part in condition.parts:
            yield from _conjuncts(part)
    else:
        yield condition

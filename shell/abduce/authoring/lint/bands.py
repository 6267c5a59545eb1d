"""Gaps and overlaps between rules that differ only in the band that they give a number."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from abduce.authoring.lint.cover import is_whole_table
from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Finding, cite, finding, this
from abduce.authoring.lint.pairs import contradict, spell_conclusion
from abduce.authoring.lint.premises import Band, Conjunction
from abduce.authoring.lint.survey import Clause, Survey, is_fuzzy
from abduce.model.formulas import Expression, Formula, Number, parts_of
from abduce.model.ranges import NumberRange, holes
from abduce.model.variables import Variable
from abduce.wording.figures import write_number

# Each one is compared with all of its variable's rules.
_MAX_GAPS_EACH = 20


def check_bands(survey: Survey, examples: Examples) -> Iterator[Finding]:
    for variable, clauses in survey.concluded() if survey.logic.bands else ():
        if is_fuzzy(variable) or is_whole_table(survey, variable):
            continue
        groups: dict[tuple[Expression, Conjunction], list[tuple[NumberRange, Clause]]] = defaultdict(list)
        for clause in clauses:
            for way in clause.premise:
                for band, rest in survey.logic.split(way):
                    groups[band.subject, rest].append((band.span, clause))
        scales = [
            _Scale(survey, examples, variable, clauses, subject, rest, bands)
            for (subject, rest), bands in groups.items()
            if len(bands) > 1
        ]
        gaps = ((scale, *gap) for scale in scales for gap in scale.suspect_holes())
        for scale, before, hole, after in islice(gaps, _MAX_GAPS_EACH):
            yield from scale.gap(before, hole, after)
        for scale in scales if not variable.combination.is_ordered else ():
            yield from scale.overlaps()


class _Scale:
    """The bands on one subject, of rules whose other conditions are the same."""

    def __init__(
        self,
        survey: Survey,
        examples: Examples,
        variable: Variable,
        clauses: list[Clause],
        subject: Expression,
        rest: Conjunction,
        bands: list[tuple[NumberRange, Clause]],
    ) -> None:
        self.survey, self.logic, self.examples = survey, survey.logic, examples
        self.variable, self.clauses, self.subject, self.rest = variable, clauses, subject, rest
        self.bands = sorted(bands, key=lambda band: (band[0], band[1].position))
        self.domain = self.logic.domains.of(subject)

    def suspect_holes(self) -> Iterator[tuple[Clause, NumberRange, Clause]]:
        """A wide hole is usually a normal range that needs no rule. A narrow one is usually a slip."""
        owners, is_table = dict(self.bands), self._is_whole_table()
        for before, hole, after in holes(owners, self.domain.whole):
            first, second = owners[before], owners[after]
            if first.rule is second.rule or not (self.domain.whole or self.domain.continuous):
                continue
            if hole.is_point and all(
                hole.low[0] in _numbers_in(each.rule.condition) for each in (first, second)
            ):
                # Both stop short of the same limit. That may be meant for a default, or for a change of 0.
                is_slip = not self.variable.default and (hole.low[0] != 0 or is_table)
            elif before.is_point or after.is_point:
                is_slip = False
            else:
                is_slip = is_table or (not self.domain.whole and _is_one_step(hole))
            if is_slip:
                yield first, hole, second

    def _is_whole_table(self) -> bool:
        """Whether these bands are all that gives the variable a value, and seem meant to always give one."""
        variable = self.variable
        return (
            not (self.rest or variable.default or variable.askable or self.survey.is_library)
            and (variable.type.values_are_rivals or variable.type.is_quantity)
            and not variable.combination.adds
            and len(self.clauses) <= len(self.bands)
            and len(self.bands) == sum(len(clause.premise) for clause in self.clauses)
            and all(clause.then.cf == 1 for clause in self.clauses)
            and (variable.name in self.survey.model.goals or len(self.bands) > 2)
        )

    def _way_at(self, number: float) -> Conjunction:
        return self.rest | {self.logic.literal(Band(self.subject, NumberRange.closed(number, number)))}

    def gap(self, first: Clause, hole: NumberRange, second: Clause) -> Iterator[Finding]:
        logic, number = self.logic, self.domain.sample(hole)
        way = self._way_at(number)
        for other in (each for clause in self.clauses for each in clause.premise):
            is_banded = any(band.subject == self.subject for band, _ in logic.split(other))
            if (is_banded and logic.both(way, other) and not self._is_apart(other)) or logic.implies(
                way, other
            ):
                return
        name, place = logic.name(self.subject), second.rule.place
        span, sample = logic.write_span(self.subject, hole), logic.write(self.subject, number)
        left_out = f"{name} = {span}" if hole.is_point else f"{name} {span}, such as {sample}"
        reason = f"{this(second.rule)} and {cite(first.rule, place)} leave out {left_out}"
        fix = "Let the bands meet at one limit, with `<=` on one side of it and `>` on the other."
        if not self.domain.whole and hole.low[0] % 1 == 0 and hole.high[0] - hole.low[0] == 1:
            fix += " If it has no fractions, declare it a `whole number`."
        example = self.examples.showing(self.variable, [way], untrue=[first.rule, second.rule])
        yield finding("gap", place, reason, fix, example)

    def _is_apart(self, other: Conjunction) -> bool:
        """Whether it is for another value of a `one of`, as the bands for women are beside those for men."""
        atoms, variables = self.logic.atoms, self.survey.model.variables
        topics = {
            self.logic.topics[literal]
            for literal in self.rest - other
            if (variable := variables.get(getattr(atoms.get(literal), "variable", "")))
            and variable.type.values_are_rivals
        }
        return any(literal > 0 and self.logic.topics[literal] in topics for literal in other - self.rest)

    def overlaps(self) -> Iterator[Finding]:
        """Where one band lies inside another, the rules are nested, which other checks look at."""
        furthest, first = self.bands[0]
        for span, second in self.bands[1:]:
            if span.high <= furthest.high:
                continue
            shared = span & furthest
            if furthest.low < span.low and not shared.is_empty and self._clash(first, second, shared):
                yield self._overlap(first, second, shared)
            furthest, first = span, second

    def _clash(self, first: Clause, second: Clause, shared: NumberRange) -> bool:
        variable, a, b = self.variable, first.then, second.then
        if first.rule is second.rule:
            return False
        if variable.combination.adds or contradict(variable, a, b):
            return True
        are_related = variable.type.values_are_rivals or a.values == b.values
        return (
            shared.is_point
            and not variable.type.is_quantity
            and are_related
            and min(abs(a.cf), abs(b.cf)) < 1
        )

    def _overlap(self, first: Clause, second: Clause, shared: NumberRange) -> Finding:
        place, name = second.rule.place, self.logic.name(self.subject)
        claims = [spell_conclusion(self.logic, each.then) for each in (second, first)]
        effect = f"conclude {' and '.join(dict.fromkeys(claims))}"
        if self.variable.combination.adds:
            effect = f"both add to `{self.variable.name}`"
        stretch = self.logic.write_span(self.subject, shared)
        taken = f"{name} = {stretch}" if shared.is_point else f"{name} {stretch}"
        reason = f"{this(second.rule)} and {cite(first.rule, place)} both take {taken}"
        fix = f"There they {effect}. End one band where the other starts, with `<` against `>=`."
        example = self.examples.showing(
            self.variable,
            [self._way_at(self.domain.sample(shared))],
            [first.rule, second.rule],
        )
        return finding("overlap", place, reason, fix, example)


def _numbers_in(formula: Formula) -> list[float]:
    if isinstance(formula, Number):
        return [formula.value]
    return [number for part in parts_of(formula) for number in _numbers_in(part)]


def _is_one_step(hole: NumberRange) -> bool:
    """Whether the bands end on neighbours, such as 35 and 35.1, as a table of rounded readings would."""
    low, high = (Decimal(write_number(end[0])) for end in hole)
    step = Decimal(1).scaleb(min(int(end.as_tuple().exponent) for end in (low, high)))
    return (hole.low[1], hole.high[1]) == (1, -1) and high - low == step

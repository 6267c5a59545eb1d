"""Cases that no row of a table covers, and cases in which two rows contradict each other.

Plain rules that could have been written as a table are checked as one.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations

from abduce.authoring.lint.boxes import Box, Choice, Region, Space
from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Example, Finding, cite, finding, this
from abduce.authoring.lint.pairs import contradict, spell_conclusion
from abduce.authoring.lint.premises import Band
from abduce.authoring.lint.survey import Clause, Survey, is_fuzzy
from abduce.model.formulas import Condition, Is, Number, Read, leaves
from abduce.model.ranges import NumberRange
from abduce.model.rules import Conclusion
from abduce.model.variables import Variable
from abduce.wording.names import listing

# Of each kind for one variable. Each costs a run, and mending one often mends the rest.
_MOST_SHOWN, _MOST_TRIED = 3, 8
# So that the time grows no faster than the table does.
_FREE_STEPS, _STEPS_EACH = 100_000, 30
_ABOVE_ZERO = NumberRange((0.0, 1))


def is_whole_table(survey: Survey, variable: Variable) -> bool:
    """Whether a variable has the rows of a table, and seems meant to always get a value from them."""
    return any(clause.rule.row for clause in survey.clauses[variable.name]) and _needs_cover(survey, variable)


def _needs_cover(survey: Survey, variable: Variable) -> bool:
    cfs = {clause.then.cf for clause in survey.clauses[variable.name]}
    combination, type_ = variable.combination, variable.type
    if variable.default or variable.askable or survey.is_library or variable.name in survey.model.tabled:
        return False
    if combination.adds or combination.is_fuzzy or combination.concludes_sets or type_.values_stand_alone:
        return False
    return cfs == ({1, -1} if type_.is_condition else {1})


def check_cover(survey: Survey, examples: Examples, earlier: Iterable[Finding]) -> Iterator[Finding]:
    """It does not say again what has been found `earlier`."""
    said = {(each.problem.file, each.problem.line, each.code) for each in earlier}
    for variable, clauses in survey.concluded():
        if clauses and not (is_fuzzy(variable) or variable.combination.is_graded):
            yield from _Table(survey, examples, variable, clauses, said).findings()


class _Table:
    def __init__(
        self,
        survey: Survey,
        examples: Examples,
        variable: Variable,
        clauses: list[Clause],
        said: set[tuple[str, int, str]],
    ) -> None:
        self.survey, self.examples, self.variable, self.said = survey, examples, variable, said
        self.clauses, self.space = clauses, Space(survey)
        self.has_rows = any(clause.rule.row for clause in clauses)
        self.boxes: list[Box] = []
        # The clause of each box.
        self.owners: list[Clause] = []
        self.steps = _FREE_STEPS

    def findings(self) -> Iterator[Finding]:
        survey, variable, space = self.survey, self.variable, self.space
        is_decisive = variable.type.is_quantity or variable.combination.is_ordered
        is_certain = variable.type.values_are_rivals and all(each.then.cf == 1 for each in self.clauses)
        if not self.has_rows and not ((is_decisive or is_certain) and self.clauses[1:]):
            return
        for clause in self.clauses:
            for box in space.boxes(clause.rule.condition):
                self.boxes.append(box._replace(is_exact=False) if clause.rule.guard else box)
                self.owners.append(clause)
        axes = range(len(space.axes))
        # Of rules about one number, the check of bands knows better which holes are meant.
        if not self.has_rows and not (len(axes) > 1 and all(box.is_exact for box in self.boxes)):
            return
        # Certain rules that build on each other identify something, and need not name every case.
        if not (self.has_rows or is_decisive or all(map(space.is_asked, axes))):
            return
        self.steps += _STEPS_EACH * len(self.boxes) * len(axes)
        if not variable.by:
            yield from self._overlaps()
        # Rules that look for signs, or name a step on the way, are seldom meant to cover every case.
        has_scales = not all(isinstance(axis, Is) for axis in space.axes)
        is_total = self.has_rows or (
            has_scales and (variable.type.is_quantity or variable.name in survey.model.goals)
        )
        is_new = not any(self._is_said(each, "gap") for each in self.clauses)
        if is_total and is_new and _needs_cover(survey, variable):
            yield from self._gaps()

    def _is_said(self, clause: Clause, *codes: str) -> bool:
        place = clause.rule.place
        return bool(self.said) and any((place.source.name, place.line, code) in self.said for code in codes)

    def _excluded(self) -> Iterator[Box]:
        """The cases that a `require` refuses, or in which the goal does not apply."""
        model, axes = self.survey.model, len(self.space.axes)
        conditions = [model.variables[name].formula for name in model.requirements]
        conditions += [gate.condition for goal, gate in model.gates.items() if self._serves_only(goal)]
        for condition in conditions:
            assert isinstance(condition, Condition)
            boxes = self.space.boxes(condition.negation)
            yield from (box for box in boxes if box.is_exact and all(axis < axes for axis in box.sides))

    def _serves_only(self, goal: str) -> bool:
        program = self.survey.program
        others = [each for each in self.survey.model.goals if each != goal]
        return all(program.methods[key].variable.name != self.variable.name for key in program.order(others))

    def _gaps(self) -> Iterator[Finding]:
        variable, shown = self.variable, 0
        boxes = [*self.boxes, *self._excluded()]
        regions = self.space.walk(boxes, lambda _, is_covered: not is_covered, self.steps)
        holes = (region for region, inside in regions if not inside and self._may_occur(region))
        for region, _ in zip(holes, range(_MOST_TRIED), strict=False):
            rules = [clause.rule for clause in self.clauses]
            example = self.examples.showing(variable, [self.space.way(region)], untrue=rules)
            if self._is_real(region, example):
                noun = "row" if self.has_rows else "rule"
                reason = f"no {noun} gives `{variable.name}` a value {self._where(region)}"
                fix = f"Add a {noun} for that case or a `default`, or `require` other answers."
                yield finding("gap", variable.place, reason, fix, example)
                if (shown := shown + 1) == _MOST_SHOWN:
                    return

    def _overlaps(self) -> Iterator[Finding]:
        exact = [
            at for at, box in enumerate(self.boxes) if box.is_exact and abs(self.owners[at].then.cf) == 1
        ]
        owners, reported, shown = [self.owners[at] for at in exact], set[int](), 0

        def rivals(inside: list[int]) -> tuple[Clause, Clause] | None:
            claims = {
                owners[at].then: owners[at] for at in reversed(inside) if owners[at].position not in reported
            }
            distinct = sorted(claims.values(), key=lambda clause: clause.position)
            pairs = combinations(distinct[: 2 * _MOST_TRIED], 2)
            return next(
                ((a, b) for a, b in pairs if a.rule is not b.rule and self._may_clash(a.then, b.then)), None
            )

        walk = self.space.walk(
            [self.boxes[at] for at in exact], lambda inside, _: len(inside) > 1, self.steps
        )
        for region, inside in walk:
            if len(inside) < 2 or not (pair := rivals(inside)) or not self._may_occur(region):
                continue
            reported.add(pair[1].position)
            is_new = not any(self._is_said(each, "overlap", "conflict") for each in pair)
            if is_new and (found := self._overlap(region, *pair)):
                yield found
                shown += 1
            if shown == _MOST_SHOWN or len(reported) == _MOST_TRIED:
                return

    def _may_clash(self, first: Conclusion, second: Conclusion) -> bool:
        return contradict(self.variable, first, second) or self._is_calculated(first, second)

    def _is_calculated(self, first: Conclusion, second: Conclusion) -> bool:
        """Two formulas may well agree where they meet, as the bands of a tax do. Only a run can tell."""
        formulas = first.expression, second.expression
        return formulas[0] != formulas[1] and not all(isinstance(each, Number | None) for each in formulas)

    def _overlap(self, region: Region, first: Clause, second: Clause) -> Finding | None:
        space, logic, variable = self.space, self.survey.logic, self.variable
        way, is_calculated = space.way(region), self._is_calculated(first.then, second.then)
        on_axes = {space.axes[axis] for axis, _ in region}
        for leaf in leaves(first.then.expression, second.then.expression):
            if isinstance(leaf, Read) and leaf not in on_axes:
                way |= {logic.literal(Band(leaf, logic.domains.of(leaf).restrict(_ABOVE_ZERO)))}
        example = self.examples.showing(variable, [way], [first.rule, second.rule], disagree=is_calculated)
        if not (example if is_calculated else self._is_real(region, example)):
            return None
        place = second.rule.place
        claims = [spell_conclusion(logic, each.then) for each in (second, first)]
        reason = (
            f"{this(second.rule)} concludes {claims[0]} and {cite(first.rule, place)} concludes {claims[1]}, "
            f"and both hold {self._where(region)}"
        )
        ways = "`by first`, `by min` or `by max`" if variable.type.is_quantity else "`by first`"
        fix = f"`{variable.name}` is unknown there. Narrow one of them, or say which wins with {ways}."
        return finding("overlap", place, reason, fix, example)

    def _where(self, region: Region) -> str:
        words = self.space.words(region)
        return f"when {listing(words, 'and')}" if words else "in any case"

    def _may_occur(self, region: Region) -> bool:
        """A score may skip numbers, and rules may never give some value."""
        for number, span in region:
            axis, domain = self.space.axes[number], self.space.domain(number)
            if self.space.is_asked(number):
                continue
            if isinstance(axis, Choice | Is):
                if not self._is_given(axis, int(span.low[0])):
                    return False
            elif not (domain.whole or domain.continuous):
                return False
        return True

    def _is_given(self, axis: Choice | Is, position: int) -> bool:
        variable = self.survey.model.variables[axis.variable]
        if variable.formula or variable.askable or variable.default:
            return True
        value, sign = (
            (variable.values[position], 1) if isinstance(axis, Choice) else (axis.value, 2 * position - 1)
        )
        return any(
            value in then.values and then.cf * sign > 0
            for _, then, _, _ in self.survey.clauses.get(variable.name, ())
        )

    def _is_real(self, region: Region, example: Example | None) -> bool:
        """Where no answers were found for a row's case, it still occurs if no two axes share a question."""
        if example:
            return True
        axes, program = [axis for axis, _ in region], self.survey.program
        if not self.has_rows or (self.survey.model.requirements and all(map(self.space.is_asked, axes))):
            return False
        behind = [
            {program.methods[key].variable.name for key in program.order(self.space.names(axis))}
            for axis in axes
        ]
        return all(first.isdisjoint(second) for first, second in combinations(behind, 2))

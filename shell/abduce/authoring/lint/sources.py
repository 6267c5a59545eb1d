"""What is read but never concluded, or concluded too weakly, or concluded and never read."""

from collections import defaultdict
from collections.abc import Iterator

from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Finding, cite, finding
from abduce.authoring.lint.survey import Survey, is_fuzzy
from abduce.engine.method import Method, RuleMethod
from abduce.maths.certainty import combine
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS
from abduce.model.formulas import (
    YES,
    Aggregate,
    AtLeast,
    Atom,
    Compare,
    Condition,
    Formula,
    Fuzzy,
    Is,
    Read,
    Stage,
    fold_condition,
    leaves,
)
from abduce.model.keys import key_of
from abduce.model.model import is_implied
from abduce.model.rules import Rule
from abduce.model.variables import Variable
from abduce.wording.degrees import show_degree
from abduce.wording.names import listing


def check_unused(survey: Survey, _: Examples) -> Iterator[Finding]:
    model = survey.model
    read = _read(survey)
    for name, variable in model.variables.items():
        if name in survey.used or variable.anonymous or variable.role in ("context", "today"):
            continue
        # `check_pages` speaks of these.
        if name in model.page_of and survey.is_own(variable.place):
            continue
        rules = [clause.rule for clause in survey.clauses.get(name, ())]
        places = list(filter(survey.is_own, [variable.place, *(rule.place for rule in rules)]))
        # A question is not to blame if what reads it is unused.
        if places and (rules or variable.formula or name not in read):
            fate = "asked" if variable.asked_first else "worked out"
            reason = f"`{name}` reaches no goal, so it is never {fate}"
            if titles := list(dict.fromkeys(cite(rule, places[0]) for rule in rules)):
                reason += f", and nothing comes of {listing(titles, 'or', 3)}"
            yield finding("unused", places[0], reason, "Read it in a rule, make it a goal, or remove it.")
    tried = {id(rule) for each in survey.reached if isinstance(each, RuleMethod) for rule, _ in each.clauses}
    for rule in model.rules:
        then = rule.conclusions[0]
        if id(rule) not in tried and then.variable in survey.used and survey.is_own(rule.place):
            claim = survey.logic.spell(Is(then.variable, then.values[0]))
            reason = f"this rule reaches no goal: nothing that does reads {claim}"
            yield finding(
                "unused", rule.place, reason, f"Read it, make `{then.variable}` a goal, or remove the rule."
            )


def check_requirements(survey: Survey, _: Examples) -> Iterator[Finding]:
    """A `require` asks nothing, so it passes unless the goals happen to need all that it reads."""
    variables = survey.model.variables
    for name in survey.model.requirements:
        if is_implied(name) or not survey.is_own(variables[name].place):
            continue
        behind = {survey.program.methods[key].variable.name: None for key in survey.program.order([name])}
        if unasked := [f"`{each}`" for each in behind if variables[each].askable and each not in survey.used]:
            reason = f"a consultation never checks this: no goal needs {listing(unasked, 'or', 4)}"
            fix = "A `require` causes no question. Read the variable in a rule, or make it a goal."
            yield finding("unchecked", variables[name].place, reason, fix)


def _read(survey: Survey) -> set[str]:
    variables = {method.key: method.variable.name for method in survey.methods}
    return {
        variables[key]
        for method in survey.methods
        for key in method.reads
        if variables[key] != method.variable.name
        and not is_implied(method.variable.name)
        and method.variable.name not in survey.model.advice_gates
    }


def _has_only_rules(survey: Survey, variable: Variable) -> bool:
    return variable.role == "infer" and not variable.question and variable.name not in survey.model.tabled


def check_sources(survey: Survey, _: Examples) -> Iterator[Finding]:
    model, read = survey.model, _read(survey)
    lacking: dict[str, set[str]] = {}
    for name, variable in model.variables.items():
        if not _has_only_rules(survey, variable):
            continue
        if name not in survey.clauses and not variable.default:
            if name in survey.used or (name in read and survey.is_own(variable.place)):
                reason = f"`{name}` is always unknown: no rule concludes it"
                fix = "Write a rule for it, give it a question or a default, or declare it with `ask`."
                yield finding("no-source", variable.place, reason, fix)
        elif not variable.combination.concludes_sets and (values := _never_mentioned(survey, variable)):
            lacking[name] = values
    if not lacking:
        return
    for place, formulas in survey.statements():
        for leaf in leaves(*formulas):
            if isinstance(leaf, Is) and leaf.value in lacking.get(leaf.variable, ()):
                reason = f"this reads {survey.logic.spell(leaf)}, which no rule concludes"
                yield finding("no-source", place, reason, "Write a rule for that value, or read another.")


def _never_mentioned(survey: Survey, variable: Variable) -> set[str]:
    concluded = (value for clause in survey.clauses.get(variable.name, ()) for value in clause.then.values)
    return set(variable.values).difference(concluded, dict(variable.default.cfs if variable.default else ()))


def check_strength(survey: Survey, _: Examples) -> Iterator[Finding]:
    # Without a threshold even a false premise counts.
    if survey.model.signed:
        return
    ceilings = _Ceilings(survey)
    for rule, premise in survey.rules() if ceilings.starved else ():
        if premise and id(rule) in ceilings.starved:
            yield _starved(survey, ceilings, rule)


def _starved(survey: Survey, ceilings: "_Ceilings", rule: Rule) -> Finding:
    most, atom = ceilings.of(rule.condition), ceilings.weakest(rule.condition)
    claim = survey.logic.spell(atom)
    if most > DEGREE_TOLERANCE:
        limit = f"{show_degree(most)}, and the threshold is {show_degree(survey.model.threshold)}"
        reason = f"this rule can never fire: the certainty of {claim} is at most {limit}"
        return finding(
            "too-weak", rule.place, reason, "Strengthen the rules that feed it, or lower the `threshold`."
        )
    other = "other " if getattr(atom, "stage", None) is Stage.UNREFINED else ""
    fix = "Write a rule for it."
    if atom.negated and isinstance(atom, Is):
        name = atom.variable
        fix = "What is not concluded is unknown, not false. Write a rule against it, or use `unless`"
        fix += f", or give `{name}` the option `default no`." if atom.value == YES else "."
    return finding(
        "no-source", rule.place, f"this rule can never fire: no {other}rule concludes {claim}", fix
    )


def _ranked(join: AtLeast, degrees: list[float]) -> float:
    return sorted(degrees)[-join.rank] if degrees else 1.0


def _signed(formula: Formula, negated: bool) -> Condition:
    assert isinstance(formula, Condition)
    return formula.negated_if(negated)


class _Ceilings:
    """The highest degree that each belief could have, if every rule that speaks for it fired in full.

    What has a finding of its own counts as mended, so that one fault is not reported all along a chain.
    """

    def __init__(self, survey: Survey) -> None:
        self.survey, self.model = survey, survey.model
        # By key, value and whether it is negated. What is left out can reach 1.
        self.limits: dict[tuple[str, str, bool], float] = {}
        self.starved: set[int] = set()
        for method in survey.methods:
            self._add(method)

    def of(self, condition: Condition) -> float:
        return fold_condition(condition, self._of_atom, _ranked)

    def _of_atom(self, atom: Atom) -> float:
        match atom:
            case Is():
                return self.limits.get((key_of(self.model, atom), atom.value, atom.negated), 1.0)
            case Fuzzy(name) | Compare(_, Read(name), _) | Compare(_, _, Read(name)):
                return self.limits.get((name, "", False), 1.0)
            case Aggregate(function, _, part, negated) if (function == "every") == negated:
                return self.of(_signed(part, negated))
        return 1.0

    def weakest(self, condition: Condition) -> Condition:
        """The atom that sets the ceiling."""
        while True:
            match condition:
                case AtLeast(_, parts):
                    most = self.of(condition)
                    condition = next(part for part in parts if self.of(part) == most)
                case Aggregate(_, _, inner, negated):
                    condition = _signed(inner, negated)
                case Is(name) if formula := self.model.variables[name].formula:
                    condition = _signed(formula, condition.negated)
                case _:
                    return condition

    def _strength(self, rule: Rule) -> float:
        most = self.of(rule.condition)
        if most > self.model.threshold + DEGREE_TOLERANCE or (
            most > DEGREE_TOLERANCE
            and any(is_fuzzy(self.model.variables[then.variable]) for then in rule.conclusions)
        ):
            return most
        self.starved.add(id(rule))
        return 1.0

    def _add(self, method: Method) -> None:
        variable = method.variable
        if variable.formula and variable.type.is_condition:
            for negated in (False, True):
                self.limits[method.key, YES, negated] = self.of(_signed(variable.formula, negated))
        # For each value, or "" for a number, and whether they speak against it.
        contributions: dict[tuple[str, bool], list[float]] = defaultdict(list)
        for rule, then in method.clauses if isinstance(method, RuleMethod) else ():
            value = then.values[0] if variable.values else ""
            contributions[value, then.cf < 0].append(self._strength(rule) * abs(then.cf))
        if not _has_only_rules(self.survey, variable) or (
            variable.by and not variable.combination.is_ordered
        ):
            return
        adds_up = variable.values and not variable.by
        most = {
            claim: combine(FLOATS, each)[0] if adds_up else max(each) for claim, each in contributions.items()
        }
        if default := variable.default:
            for value, cf in default.cfs or [("", default.cf)]:
                most[value, cf < 0] = max(abs(cf), most.get((value, cf < 0), 0.0))
        if most or (variable.name in self.survey.clauses and not method.value):
            self._store(method, most)

    def _store(self, method: Method, most: dict[tuple[str, bool], float]) -> None:
        variable = method.variable
        values = method.values or ("",)
        supports = [most.get((value, False), 0.0) for value in values]
        second, best = sorted([0.0, *supports])[-2:] if variable.type.values_are_rivals else (0.0, 0.0)
        for value, support in zip(values, supports, strict=True):
            if (value, False) in most or (value, True) in most or variable.type.is_condition:
                rival = second if support == best else best
                self.limits[method.key, value, False] = support
                self.limits[method.key, value, True] = max(rival, most.get((value, True), 0.0))

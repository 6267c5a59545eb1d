"""What differs between two versions, leaving out wording, layout and the names of rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple, TypeAlias

from abduce.model.formulas import written_text
from abduce.model.model import Model
from abduce.model.rules import Clause
from abduce.model.source import Place
from abduce.model.variables import Advice, Variable

Verb: TypeAlias = Literal["added", "removed", "changed", "moved", "renamed"]
_LETTERS_QUOTED = 40
# The fields of a variable that no rule reads. `appearances` compares them.
_WORDING = {
    *("place", "question", "question_parts", "label", "denial", "help", "advice", "vocabulary", "language"),
    *("unit", "unit_synonyms", "decimals", "states_range"),
    *("shown_on_page", "because", "source", "old_names", "is_required", "named_by", "scale", "offers_scale"),
}
# All the others, by the part of a declaration that they belong to.
_PARTS = {
    "method": {"combination", "operators", "prior"},
    "default": {"default"},
    "formula": {"formula"},
    "terms": {"terms"},
}
_PARTS["declaration"] = {"askable", *(each.name for each in fields(Variable))}.difference(
    _WORDING, *_PARTS.values()
)


class Edit(NamedTuple):
    """A rule, or a part of a declaration, that is not the same in both versions."""

    # A rule's name, or else its title.
    name: str
    title: str
    verb: Verb
    # In the new version, unless it was removed.
    place: Place


class Edits:
    """All are kept by the declared name of the variable that they bear on."""

    def __init__(self, old: Model, new: Model) -> None:
        # A rule's edit is found by its place in either version, and the variable that it concludes.
        self.rules: dict[tuple[Place, str], Edit] = {}
        self.declarations: dict[str, dict[str, Edit]] = defaultdict(dict)
        self.by_variable: dict[str, list[Edit]] = defaultdict(list)
        is_same_threshold = (old.threshold, old.signed) == (new.threshold, new.signed)
        self.threshold = (
            None if is_same_threshold else Edit("threshold", "the threshold", "changed", new.place)
        )
        self._compare_requirements(old, new)
        # These are compared as conditions, and what `this x` reads as `x`.
        hidden = {
            name
            for each in (old, new)
            for name in (
                *each.requirements,
                *each.advice_gates,
                *(gate.variable for gate in each.gates.values()),
            )
        }
        for name, variable in {**old.variables, **new.variables}.items():
            if name in hidden or variable.stands_for:
                continue
            variables = [model.variables[name] for model in (old, new) if name in model.variables]
            is_ordered = any(each.combination.is_ordered for each in variables)
            old_clauses, new_clauses = (model.clauses.get(name, []) for model in (old, new))
            for before, after in _paired(*_unmatched(old_clauses, new_clauses, is_ordered)):
                self._add_rule(name, before, after)
            if len(variables) == 2:
                self._compare_declarations(old, new, name)
            elif not variables[0].anonymous:
                self._add_part(variables[0], "declaration", "added" if name in new.variables else "removed")
        self._compare_gates(old, new)
        # Those that may take other answers than they did.
        self.redeclared_questions = {
            name
            for name, parts in self.declarations.items()
            if parts.keys() & {"declaration", "terms"}
            and all(name in each.variables and each.variables[name].takes_answer for each in (old, new))
        }

    def _compare_requirements(self, old: Model, new: Model) -> None:
        """They have no names of their own, so each is known by its condition."""
        verbs: tuple[Verb, Verb] = "removed", "added"
        for model, other, verb in zip((old, new), (new, old), verbs, strict=True):
            kept = {other.variables[name].formula for name in other.requirements}
            for name in model.requirements:
                if (variable := model.variables[name]).formula not in kept:
                    self._add_part(variable, "formula", verb, title="a `require`")

    def _compare_gates(self, old: Model, new: Model) -> None:
        for goal, gate in {**old.gates, **new.gates}.items():
            if old.gates.get(goal) != new.gates.get(goal):
                verb: Verb = (
                    "added" if goal not in old.gates else "changed" if goal in new.gates else "removed"
                )
                variable = (new if goal in new.gates else old).variables[gate.variable]
                self._add_part(variable, "formula", verb, title=f"the condition of the goal {goal}")
        for name, (advised, advice) in new.advice_gates.items():
            if name in old.advice_gates and old.advice_gates[name][1].gate != advice.gate:
                title = f"the condition of {quoted_start(advice)}, in the advice on {advised.name}"
                self._add_part(new.variables[name], "formula", title=title)

    def _add_rule(self, name: str, before: Clause | None, after: Clause | None) -> None:
        rules = [rule for rule, _ in filter(None, (before, after))]
        verb: Verb = "removed" if before else "added"
        if before and after:
            verb = "moved" if _meaning(before) == _meaning(after) else "changed"
        latest = rules[-1]
        edit = Edit(latest.name or latest.title, latest.title, verb, latest.place)
        self.rules.update(((rule.place, name), edit) for rule in rules)
        self.by_variable[name].append(edit)

    def _compare_declarations(self, old: Model, new: Model, name: str) -> None:
        before, after = old.variables[name], new.variables[name]
        for part, attributes in _PARTS.items():
            if any(getattr(before, each) != getattr(after, each) for each in attributes):
                is_condition = part == "formula" and name in new.documents
                self._add_part(after, part, title=f"the condition of the document {name}" * is_condition)
        for part, find in (("table", _tables), ("models", _markovs)):
            was, now = find(old, name), find(new, name)
            if list(map(_unplaced, was)) != list(map(_unplaced, now)):
                self._add_part(after, part, place=(now or was)[0].place)

    def _add_part(
        self,
        variable: Variable,
        part: str,
        verb: Verb = "changed",
        place: Place | None = None,
        title: str = "",
    ) -> None:
        title = title or f"the {part} of {variable.name}"
        edit = Edit(
            variable.name if part == "formula" and not variable.anonymous else title,
            title,
            verb,
            place or variable.place,
        )
        self.declarations[variable.name][part] = edit
        self.by_variable[variable.name].append(edit)


def quoted_start(advice: Advice) -> str:
    """Enough of its text to know it by."""
    words = " ".join(written_text(advice.parts).split())
    return f"“{words[:_LETTERS_QUOTED]}{'…' * (len(words) > _LETTERS_QUOTED)}”"


def _meaning(clause: Clause) -> object:
    rule, conclusion = clause
    # What one rule says of one variable can be a single body of evidence.
    together = frozenset(each for each in rule.conclusions if each.variable == conclusion.variable)
    return rule.condition, rule.unless, rule.assuming, conclusion, together


def _unmatched(old: list[Clause], new: list[Clause], is_ordered: bool) -> tuple[list[Clause], list[Clause]]:
    """The clauses of each that the other lacks. If order counts, those that have moved are among them."""
    numbers: dict[object, int] = {}
    before, after = (
        [numbers.setdefault(_meaning(clause), len(numbers)) for clause in side] for side in (old, new)
    )
    if not is_ordered:
        return list(_surplus(old, before, after)), list(_surplus(new, after, before))
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    stretches = [(old[a:b], new[c:d]) for tag, a, b, c, d in steps if tag != "equal"]
    return [each for gone, _ in stretches for each in gone], [each for _, come in stretches for each in come]


def _surplus(clauses: list[Clause], meanings: list[int], others: list[int]) -> Iterator[Clause]:
    spare = Counter(others)
    for clause, meaning in zip(clauses, meanings, strict=True):
        spare[meaning] -= 1
        if spare[meaning] < 0:
            yield clause


def _paired(old: list[Clause], new: list[Clause]) -> Iterator[tuple[Clause | None, Clause | None]]:
    """Tells a rule that was changed from one that was removed and another that was added."""
    for identity in (_meaning, _given_name, _condition, _unnamed_conclusion, _title):
        waiting = defaultdict(list)
        for clause in reversed(old):
            waiting[identity(clause)].append(clause)
        unpaired = []
        for clause in new:
            if (key := identity(clause)) is not None and waiting[key]:
                yield waiting[key].pop(), clause
            else:
                unpaired.append(clause)
        old, new = [each for alike in waiting.values() for each in reversed(alike)], unpaired
    yield from ((clause, None) for clause in old)
    yield from ((None, clause) for clause in new)


def _given_name(clause: Clause) -> object:
    """A row's name is only its number, which a row put in above it changes."""
    rule = clause[0]
    return None if rule.row else rule.name or None


def _condition(clause: Clause) -> object:
    return clause[0].condition


def _unnamed_conclusion(clause: Clause) -> object:
    return None if _given_name(clause) else clause[1]


def _title(clause: Clause) -> object:
    return clause[0].title


def _tables(model: Model, name: str) -> Sequence[Any]:
    return [table for table in model.tables if name in table.variables] if name in model.tabled else []


def _markovs(model: Model, name: str) -> Sequence[Any]:
    return [markov for markov in model.markovs.values() if markov.sequence == name]


def _unplaced(declared: Any) -> object:
    return replace(declared, place=None)

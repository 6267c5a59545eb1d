"""Runs a case under both versions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from abduce.api.knowledge_base import KnowledgeBase
from abduce.authoring.diff.appearances import differences
from abduce.authoring.diff.blame import blamed, blamed_for_refusal
from abduce.authoring.diff.edits import Edit, Edits, quoted_start
from abduce.authoring.diff.renaming import renamed_questions, under_new_names
from abduce.authoring.diff.results import UNKNOWN, changed_beliefs, is_same_result, is_same_value, result_in
from abduce.cases.answers import find_question, flattened, read_case
from abduce.cases.records import ABOUT
from abduce.engine.inquiry import Inquiry, ProgramCache
from abduce.engine.results import Result, advice_for, advice_on_result, show_value, shown_in
from abduce.errors import AbduceError, AnswerError
from abduce.model.domains import Answers
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.wording.degrees import show_degree
from abduce.wording.figures import write_number

# What a version made of the answers, or its reason for refusing them.
Run: TypeAlias = Inquiry | str
_SAID: Mapping[object, str] = {True: "said", False: "not said", None: "undecided"}


class Side(NamedTuple):
    """What one version made of a goal."""

    result: Result
    shown: str
    refusal: str = ""


class Change(NamedTuple):
    goal: str
    old: Side
    new: Side
    edits: tuple[Edit, ...]
    # If it is only a figure in advice, the goal that the advice is on.
    advised: str = ""
    # If it is only whether a piece of that advice is given, the start of its text. `goal` is then its `if`.
    advice: str = ""

    @property
    def shown(self) -> str:
        """With as much detail as it takes to see the difference."""
        sides = [self.old, self.new]
        words = [side.shown for side in sides]
        old, new = self.old.result, self.new.result
        is_same = (
            is_same_value(old.value, new.value) and old.applies == new.applies and old.range == new.range
        )
        others = changed_beliefs(old, new) if is_same and _degrees(old) == _degrees(new) else []
        if others and not (self.old.refusal or self.new.refusal):
            words = [f"{side.shown} ({_belief(side.result, others[0])})" for side in sides]
        elif is_same and old.value is not None:
            words = [f"{side.shown} (cf {_degrees(side.result)})" for side in sides]
        elif words[0] == words[1]:
            values = [side.result.value for side in sides]
            words = [write_number(each) if isinstance(each, float) else str(each) for each in values]
        return " → ".join(words)


class Comparison:
    def __init__(self, old: KnowledgeBase, new: KnowledgeBase, goals: Sequence[str] = ()) -> None:
        renamed = renamed_questions(old.model, new.model)
        if (model := under_new_names(old.model, new.model)) is not old.model:
            old = KnowledgeBase(ProgramCache(model, old.programs.calculi))
        self.versions = old, new
        self.edits = Edits(old.model, new.model)
        chosen = [self._goal(name) for name in goals] or [
            *new.model.goals_and_documents,
            *old.model.goals_and_documents,
        ]
        self.goals = tuple(dict.fromkeys(chosen))
        self.differences = differences(old.model, new.model, self.goals if goals else (), renamed)
        self._goals = {
            kb: tuple(goal for goal in self.goals if declared_name(goal) in kb.model.variables)
            for kb in self.versions
        }

    def _goal(self, spelling: str) -> str:
        old, new = self.versions
        try:
            return new.chosen_goals([spelling])[0]
        except AbduceError:
            return old.chosen_goals([spelling])[0]

    def goals_in(self, kb: KnowledgeBase) -> tuple[str, ...]:
        return self._goals[kb]

    def watched_in(self, kb: KnowledgeBase) -> tuple[str, ...]:
        """The goals, and the figures in their advice that an edit could change."""
        goals, variables = self._goals[kb], kb.model.variables
        shown = (name for goal in goals for name in shown_in(variables[declared_name(goal)].advice))
        figures = (
            name for name in shown if not variables[name].takes_answer or name in self.edits.by_variable
        )
        return tuple(dict.fromkeys([*goals, *figures]))

    def run(self, kb: KnowledgeBase, answers: Answers) -> Run:
        try:
            return Inquiry(kb.programs, answers, self.goals_in(kb))
        except AnswerError as error:
            return str(error)

    def runs(self, case: Mapping[str, object]) -> list[Run]:
        runs: list[Run] = []
        for kb in self.versions:
            try:
                runs.append(self.run(kb, self._read(kb, case)))
            except AnswerError as error:
                runs.append(str(error))
        return runs

    def _read(self, kb: KnowledgeBase, case: Mapping[str, object]) -> Answers:
        """An answer to a question that only one version has is kept from the other."""
        other = self.versions[kb is self.versions[0]]
        own = {
            path: raw
            for path, raw in flattened(kb.model, case, "")
            if path == ABOUT or _asks(kb.model, path) or not _asks(other.model, path)
        }
        return read_case(kb.model, own)

    def reruns(self, runs: Sequence[Inquiry], path: str, case: Mapping[str, object]) -> list[Run]:
        """With the answer that a case has for one question, or else with none for it."""
        reruns: list[Run] = []
        for kb, run in zip(self.versions, runs, strict=True):
            try:
                answers, given = dict(run.stated), self._read(kb, case)
                if path not in given:
                    answers.pop(path, None)
                reruns.append(run.differing_in(path, {**answers, **given}))
            except AnswerError as error:
                reruns.append(str(error))
        return reruns

    def changed_goals(self, old: Run, new: Run) -> dict[str, str]:
        """With them, each changed figure or `if` in the advice on a goal that is as it was, and that goal."""
        paths = dict.fromkeys(
            (path for run in (old, new) if isinstance(run, Inquiry) for path in run.goals), ""
        )
        if isinstance(old, str) or isinstance(new, str):
            return paths
        changed = {}
        for goal in paths:
            if not is_same_result(result_in(old, goal), result_in(new, goal)):
                changed[goal] = ""
                continue
            figures = (
                each for each in _figures(new, goal) if each not in paths and each in _figures(old, goal)
            )
            for figure in figures:
                if not is_same_value(result_in(old, figure).value, result_in(new, figure).value):
                    changed[figure] = goal
        return changed

    def change(self, old: Run, new: Run, goal: str, advised: str = "") -> Change:
        before, after, edits = _side(old, goal), _side(new, goal), []
        if isinstance(old, Inquiry) and isinstance(new, Inquiry):
            gated = old if before.result.applies is not True else new
            start = None if before.result.applies == after.result.applies else gated.case.model.gate_of(goal)
            edits = blamed(self.edits, old.case, new.case, start or goal)
        for kb, run, other in zip(self.versions, (old, new), (new, old), strict=True):
            if isinstance(run, str) and isinstance(other, Inquiry):
                edits += blamed_for_refusal(self.edits, kb.model, run, other)
        edits.sort(key=lambda edit: (edit.place.source.name, edit.place.start))
        change = Change(goal, before, after, tuple(dict.fromkeys(edits)), advised)
        if on := self.versions[1].model.advice_gates.get(declared_name(goal)):
            before, after = (side._replace(shown=_SAID[side.result.value]) for side in (before, after))
            return change._replace(old=before, new=after, advice=quoted_start(on[1]))
        return change

    def changes(self, old: Run, new: Run) -> list[Change]:
        return [self.change(old, new, *each) for each in self.changed_goals(old, new).items()]


def _degrees(result: Result) -> str:
    listed = result.value if result.beliefs and isinstance(result.value, list) else []
    return ", ".join(map(show_degree, [result.beliefs.get(each, 0) for each in listed] or [result.cf]))


def _belief(result: Result, value: str) -> str:
    highest = f" to {show_degree(result.plausibility.get(value, 0))}" if result.plausibility else ""
    return f"{value} {show_degree(result.beliefs.get(value, 0))}{highest}"


def _figures(run: Inquiry, goal: str) -> list[str]:
    if goal not in run.goals:
        return []
    gates = [each.gate.variable for each in advice_on_result(run.case, goal) if each.gate]
    return [*gates, *shown_in(advice_for(run.case, goal))]


def _side(run: Run, goal: str) -> Side:
    if isinstance(run, str):
        return Side(UNKNOWN, "refused", run)
    if goal not in run.case.model.variables:
        return Side(UNKNOWN, "absent")
    result = result_in(run, goal)
    if not result.applies:
        return Side(result, "does not apply" if result.applies is False else "may not apply")
    return Side(result, show_value(run.case, goal))


def _asks(model: Model, path: str) -> bool:
    if variable := model.variables.get(path):
        return variable.takes_answer
    try:
        find_question(model, path)
    except AbduceError:
        return False
    return True

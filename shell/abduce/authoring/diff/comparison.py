"""Runs a case under both versions."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from abduce.api.knowledge_base import KnowledgeBase
from abduce.authoring.diff.blame import blamed, blamed_for_refusal
from abduce.authoring.diff.edits import Edit, Edits
from abduce.authoring.diff.results import UNKNOWN, is_same_result, is_same_value, result_in
from abduce.engine.inquiry import Inquiry
from abduce.engine.results import Result, show_value
from abduce.errors import AbduceError, AnswerError
from abduce.language.case_records import ABOUT
from abduce.language.cases import find_question, flattened, read_case
from abduce.model.domains import Answers
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.wording.degrees import show_degree
from abduce.wording.figures import write_number

# What a version made of the answers, or its reason for refusing them.
Run: TypeAlias = Inquiry | str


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

    @property
    def shown(self) -> str:
        """With as much detail as it takes to see the difference."""
        sides = [self.old, self.new]
        words = [side.shown for side in sides]
        if is_same_value(self.old.result.value, self.new.result.value) and self.old.result.value is not None:
            words = [f"{side.shown} (cf {_degrees(side.result)})" for side in sides]
        elif words[0] == words[1]:
            values = [side.result.value for side in sides]
            words = [write_number(each) if isinstance(each, float) else str(each) for each in values]
        return " → ".join(words)


class Comparison:
    def __init__(self, old: KnowledgeBase, new: KnowledgeBase, goals: Iterable[str] = ()) -> None:
        self.versions = old, new
        self.edits = Edits(old.model, new.model)
        chosen = [self._goal(name) for name in goals] or [*new.goals, *old.goals]
        self.goals = tuple(dict.fromkeys(chosen))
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

    def run(self, kb: KnowledgeBase, answers: Answers) -> Run:
        try:
            return Inquiry(kb.programs, answers, self.goals_in(kb))
        except AnswerError as error:
            return str(error)

    def runs(self, case: Mapping[str, object]) -> list[Run]:
        """An answer to a question that only one version has is kept from the other."""
        runs: list[Run] = []
        for kb, other in (self.versions, self.versions[::-1]):
            own = {
                path: raw
                for path, raw in flattened(kb.model, case, "")
                if path == ABOUT or _asks(kb.model, path) or not _asks(other.model, path)
            }
            try:
                runs.append(self.run(kb, read_case(kb.model, own)))
            except AnswerError as error:
                runs.append(str(error))
        return runs

    def changed_goals(self, old: Run, new: Run) -> list[str]:
        paths = dict.fromkeys(path for run in (old, new) if isinstance(run, Inquiry) for path in run.goals)
        if isinstance(old, str) or isinstance(new, str):
            return list(paths)
        return [path for path in paths if not is_same_result(result_in(old, path), result_in(new, path))]

    def change(self, old: Run, new: Run, goal: str) -> Change:
        before, after, edits = _side(old, goal), _side(new, goal), []
        if isinstance(old, Inquiry) and isinstance(new, Inquiry):
            gated = old if before.result.applies is not True else new
            start = None if before.result.applies == after.result.applies else gated.case.model.gate_of(goal)
            edits = blamed(self.edits, old.case, new.case, start or goal)
        for kb, run, other in zip(self.versions, (old, new), (new, old), strict=True):
            if isinstance(run, str) and isinstance(other, Inquiry):
                edits += blamed_for_refusal(self.edits, kb.model, run, other)
        edits.sort(key=lambda edit: (edit.place.source.name, edit.place.start))
        return Change(goal, before, after, tuple(dict.fromkeys(edits)))

    def changes(self, old: Run, new: Run) -> list[Change]:
        return [self.change(old, new, goal) for goal in self.changed_goals(old, new)]


def _degrees(result: Result) -> str:
    listed = result.value if result.beliefs and isinstance(result.value, list) else []
    return ", ".join(map(show_degree, [result.beliefs.get(each, 0) for each in listed] or [result.cf]))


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

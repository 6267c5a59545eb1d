"""Which edits made a case's result change. Rules that only pass a change on are not blamed."""

from collections.abc import Iterable, Iterator

from abduce.authoring.diff.edits import Edit, Edits
from abduce.authoring.diff.results import is_same_belief
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.engine.inquiry import Inquiry
from abduce.engine.method import RuleMethod
from abduce.engine.results import leading
from abduce.errors import AnswerError
from abduce.model.answers import read_answer
from abduce.model.beliefs import ASSUMED
from abduce.model.instances import declared_name
from abduce.model.model import Model


def blamed(edits: Edits, old: Case, new: Case, start: str) -> list[Edit]:
    """Goes down from a goal through the beliefs that differ. A change that was masked is never reached."""
    found: dict[Edit, None] = {}
    pending, seen = [start], set[str]()
    while pending:
        if (key := pending.pop()) in seen:
            continue
        seen.add(key)
        cases = [case for case in (old, new) if key in case.program.methods]
        if not cases:
            continue
        path = cases[0].program.methods[key].variable.name
        parts = edits.declarations.get(declared_name(path), {})
        # These change how a belief is read, and not the belief.
        found.update((parts[part], None) for part in ("terms", "models") if part in parts)
        is_shared = len(cases) == 2 and key == path
        if is_shared and key != start and is_same_belief(old, new, path):
            if path not in new.model.tabled:
                continue
        else:
            found.update(dict.fromkeys(_declarations_at_work(parts, cases, key) if key == path else ()))
            found.update(dict.fromkeys(_rules_at_work(edits, old, new, key, path)))
        for case in cases:
            if not case.is_answered(method := case.program.methods[key]):
                pending += method.grounds(case, decisive=False)
            if key == path and path in case.model.tabled:
                found.update(dict.fromkeys(_tables_at_work(edits, case, path)))
    return list(found) or _suspects(edits, (old, new), start)


def blamed_for_refusal(edits: Edits, model: Model, refusal: str, other: Inquiry) -> Iterator[Edit]:
    """The edits for which this version refuses answers that the other one took."""
    for path, answer in other.stated.items():
        parts = edits.declarations.get(name := declared_name(path), {})
        if parts and answer and name in model.variables:
            taken_by = other.case.model.variables[path]
            try:
                read_answer(model.variables[name], taken_by.type.to_json(taken_by, answer), model.signed)
            except AnswerError:
                yield from (parts[part] for part in ("declaration", "terms") if part in parts)
    for name in model.requirements:
        # A requirement has no name, so a refusal can tell which it was only by its message.
        requirement = model.variables[name]
        if all(part in refusal for part in requirement.advice[0].parts if isinstance(part, str)):
            yield from (edit for edit in edits.by_variable.get(name, ()) if edit.place == requirement.place)


def _declarations_at_work(parts: dict[str, Edit], cases: list[Case], key: str) -> Iterator[Edit]:
    yield from (parts[part] for part in ("method", "formula") if part in parts)
    if "default" in parts and any(case.belief(key).origin == ASSUMED for case in cases):
        yield parts["default"]


def _rules_at_work(edits: Edits, old: Case, new: Case, key: str, path: str) -> Iterator[Edit]:
    """The edited rules that did something which no edited rule of the other version did as well."""
    before, after = (list(_active_edits(edits, case, key, path)) for case in (old, new))
    for trial, edit in before:
        twin = next((each for each in after if _does_the_same(old, trial, new, each[0])), None)
        if twin:
            after.remove(twin)
        else:
            yield edit
    yield from (edit for _, edit in after)


def _active_edits(edits: Edits, case: Case, key: str, path: str) -> Iterator[tuple[RuleTrial, Edit]]:
    method, name = case.program.methods.get(key), declared_name(path)
    if not isinstance(method, RuleMethod) or case.is_answered(method) or name not in edits.by_variable:
        return
    # An undecided rule does something too, where it keeps the result unknown.
    can_stall = bool(method.variable.by) and leading(case, path)[0] is None
    for trial in case.trials(method):
        is_active = trial.status in (Status.FIRED, Status.HELD_BACK) or (can_stall and trial.status.is_open)
        if is_active and (edit := edits.rules.get((trial.rule.place, name))):
            yield trial, edit


def _does_the_same(old: Case, before: RuleTrial, new: Case, after: RuleTrial) -> bool:
    was, now = before.conclusion, after.conclusion
    if before.status is not after.status or before.contribution != after.contribution:
        return False
    if was.expression and now.expression and was.expression != now.expression:
        return bool(old.amount(was.expression) == new.amount(now.expression))
    return was == now


def _tables_at_work(edits: Edits, case: Case, path: str) -> Iterator[Edit]:
    """A posterior rests on the tables of the variable, of the evidence, and of their ancestors."""
    tables = {name: table for table in case.model.tables for name in table.variables}
    pending, seen = [path, *(name for name in tables if case.answers.get(name))], set[str]()
    while pending:
        if (name := pending.pop()) in tables and name not in seen:
            seen.add(name)
            pending += tables[name].parents
            yield from filter(None, [edits.declarations.get(declared_name(name), {}).get("table")])


def _suspects(edits: Edits, cases: Iterable[Case], start: str) -> list[Edit]:
    """When no edit was seen at work: the threshold, or else the declarations or rules behind the goal."""
    if edits.threshold:
        return [edits.threshold]
    behind = dict.fromkeys(
        case.program.methods[key].variable.declared_name
        for case in cases
        for key in case.program.order([start])
    )
    declarations = [edit for name in behind for edit in edits.declarations.get(name, {}).values()]
    return declarations or [edit for name in behind for edit in edits.by_variable.get(name, ())]

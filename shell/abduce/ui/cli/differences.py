"""What `diff` prints: the changes, grouped by goal and by the edits that caused them."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from abduce.authoring.diff.appearances import Difference
from abduce.authoring.diff.comparison import Change
from abduce.authoring.diff.edits import Edit
from abduce.authoring.diff.past_cases import Compared
from abduce.authoring.diff.search import Findings
from abduce.model.instances import declared_name
from abduce.ui.terminal.screen import Screen
from abduce.wording.names import counted, listing

T = TypeVar("T")
_GROUPS_SHOWN, _LINES_SHOWN, _EDITS_SHOWN, _CASES_SHOWN, _FAULTS_SHOWN = 20, 5, 6, 3, 10
_PROOFS = {
    "unedited": "No difference, and that is proved: the goals rest on nothing that was changed.",
    "exhausted": "No difference, and that is proved for answers that are firm or unknown: "
    "every kind of case was tried.",
}


class Tally:
    def __init__(self, cases: Iterable[Compared]) -> None:
        self.size = 0
        self.changed: list[Compared] = []
        self.faulty: list[Compared] = []
        for case in cases:
            if case.fault:
                self.faulty.append(case)
                continue
            self.size += 1
            if case.changes:
                self.changed.append(case)

    def as_json(self) -> dict[str, Any]:
        changed = [
            {"case": case.row or case.file, "file": case.file} | _change_as_json(change)
            for case in self.changed
            for change in case.changes
        ]
        return {"cases": self.size, "changed": changed}

    def show(self, screen: Screen) -> None:
        if not self.changed:
            screen.line((f"No result changed in {counted(self.size, 'case')}.", "bold"))
            return
        screen.line((f"{len(self.changed):,} of {counted(self.size, 'case')} changed.", "bold"))
        groups = _grouped((change, case) for case in self.changed for change in case.changes)
        for (goal, edits), members in sorted(groups.items(), key=lambda each: -len(each[1]))[:_GROUPS_SHOWN]:
            size = len({(case.file, case.row) for _, case in members})
            _show_heading(screen, f"{goal}, in {counted(size, 'case')}", edits)
            alike = defaultdict(list)
            for change, case in members:
                alike[change.shown, change.old.refusal or change.new.refusal].append((change, case))
            for (shown, _), cases in sorted(alike.items(), key=lambda each: -len(each[1]))[:_LINES_SHOWN]:
                screen.line((shown, "cyan"), f"  {_places([case for _, case in cases])}", lead="    ")
                _show_refusal(screen, cases[0][0])
            _show_rest(screen, len(alike) - _LINES_SHOWN, "other change", "    ")
        _show_rest(screen, len(groups) - _GROUPS_SHOWN, "smaller group")

    def show_faults(self, screen: Screen) -> None:
        for case in self.faulty[:_FAULTS_SHOWN]:
            screen.line((f"{case.place}: {case.fault}", "red"), hang="  ")
        if self.faulty:
            screen.line((f"Neither version could run {counted(len(self.faulty), 'case')}.", "bold red"))


def differences_as_json(differences: Sequence[Difference]) -> dict[str, Any]:
    listed = [
        {"what": edit.title, "place": str(edit.place), "old": old, "new": new, "wording": is_wording}
        for edit, old, new, is_wording in differences
    ]
    return {"other": listed} if listed else {}


def show_differences(screen: Screen, differences: Sequence[Difference]) -> None:
    for heading, is_wording in (("What is accepted or said", False), ("Wording", True)):
        if group := [each for each in differences if each.is_wording == is_wording]:
            _show_heading(screen, heading, ())
        for each in group[:_GROUPS_SHOWN]:
            _show_edit(screen, each.edit)
            screen.line((" → ".join(filter(None, (each.old, each.new))), "cyan"), lead="    ")
        _show_rest(screen, len(group) - _GROUPS_SHOWN, "other change", "  ")


def findings_as_json(findings: Findings, differences: Sequence[Difference]) -> dict[str, Any]:
    changed = [{"case": answers} | _change_as_json(change) for answers, change in findings.examples]
    found = {"cases": findings.tried, "changed": changed, "proved": bool(findings.proof and not differences)}
    unexplained = [edit.name for edit in findings.unexplained]
    return found | ({"unexplained": unexplained} if unexplained else {}) | differences_as_json(differences)


def _verdict(findings: Findings, differences: Sequence[Difference]) -> str:
    if findings.examples:
        return "The versions differ. Each example was run under both."
    if not all(each.is_wording for each in differences):
        return "The versions differ in what they accept or say."
    if not findings.proof:
        tried = counted(findings.tried, "case")
        return f"No difference was found in {tried}. That is no proof that there is none."
    if differences:
        reach = " for answers that are firm or unknown" if findings.proof == "exhausted" else ""
        return f"The wording differs, and no result does{reach}."
    return _PROOFS[findings.proof]


def show_findings(screen: Screen, findings: Findings, differences: Sequence[Difference]) -> None:
    screen.line((_verdict(findings, differences), "bold"))
    for (goal, edits), members in _grouped(
        (change, answers) for answers, change in findings.examples
    ).items():
        _show_heading(screen, goal, edits)
        for change, answers in members:
            screen.line((change.shown, "cyan"), f"  with {_assignments(answers)}", lead="    ")
            _show_refusal(screen, change)
    if findings.unexplained:
        _show_heading(
            screen, "No case was found for these, which may yet change a result", findings.unexplained
        )
    show_differences(screen, differences)


def _change_as_json(change: Change) -> dict[str, Any]:
    old, new = change.old.result.to_dict(), change.new.result.to_dict()
    found = {
        "goal": change.advised if change.advice else change.goal,
        "old": old["value"],
        "new": new["value"],
    }
    found |= {"rules": list(dict.fromkeys(edit.name for edit in change.edits))}
    found |= {"advice_on": change.advised} if change.advised else {}
    if change.advice:
        # The instance comes from `for each`, which the goal's path does not show.
        instance = change.goal.removesuffix(declared_name(change.goal)).removesuffix(".")
        found |= {"advice": change.advice} | ({"instance": instance} if instance else {})
    for version, side, result in (("old", change.old, old), ("new", change.new, new)):
        found[f"{version}_cf"] = result["cf"]
        if side.refusal:
            found[f"{version}_refusal"] = side.refusal
    return found


def _grouped(
    changes: Iterable[tuple[Change, T]],
) -> dict[tuple[str, tuple[Edit, ...]], list[tuple[Change, T]]]:
    groups = defaultdict(list)
    for change, case in changes:
        within = f", in the advice on {declared_name(change.advised)}" if change.advised else ""
        groups[(change.advice or declared_name(change.goal)) + within, change.edits].append((change, case))
    return groups


def _show_heading(screen: Screen, heading: str, edits: tuple[Edit, ...]) -> None:
    screen.line()
    screen.line((heading, "bold"))
    for edit in edits[:_EDITS_SHOWN]:
        _show_edit(screen, edit)
    _show_rest(screen, len(edits) - _EDITS_SHOWN, "other edit", "  ")


def _show_edit(screen: Screen, edit: Edit) -> None:
    screen.line(f"{edit.verb}: {edit.title} ", (f"({edit.place})", "dim"), lead="  ")


def _show_refusal(screen: Screen, change: Change) -> None:
    if refusal := change.old.refusal or change.new.refusal:
        screen.line((refusal, "dim"), lead="      ")


def _show_rest(screen: Screen, number: int, noun: str, lead: str = "") -> None:
    if number > 0:
        screen.line(f"… and {counted(number, noun)}, which --json lists.", lead=lead)


def _places(cases: list[Compared]) -> str:
    """Rows of one table share its name."""
    if cases[0].row and all(case.file == cases[0].file for case in cases):
        rows = listing([str(case.row) for case in cases], "and", _CASES_SHOWN + 1)
        return f"{cases[0].file}, rows {rows}" if cases[1:] else f"{cases[0].file}, row {rows}"
    return listing([case.place for case in cases], "and", _CASES_SHOWN + 1)


def _assignments(answers: Mapping[str, str]) -> str:
    return shlex.join(f"{path}={answer}" for path, answer in answers.items()) or "no answers"

import sys
from collections.abc import Collection

import click

from abduce.api.consultation import Consultation
from abduce.api.knowledge_base import load
from abduce.api.saved_cases import ForeignCase, changed_results, remarks_on, without
from abduce.cases.answers import as_filed, read_case_file
from abduce.errors import AbduceError
from abduce.ui.cli.arguments import assigned, case_arguments, print_json
from abduce.ui.terminal.dialogue import Dialogue
from abduce.ui.terminal.drawing import draw
from abduce.ui.terminal.screen import Screen
from abduce.views.messages import caution


@click.command("consult")
@case_arguments
@click.option("--quick", is_flag=True, help="Stop as soon as the leading value of each goal is settled.")
def command(
    kb_name: str,
    assignments: tuple[str, ...],
    case_file: str | None,
    goals: tuple[str, ...],
    as_json: bool,
    language: str | None,
    quick: bool,
) -> None:
    """Ask the questions that matter, and explain the results.

    KB is a .kb file, or the name of a bundled knowledge base.
    """
    kb = load(kb_name, language)
    consultation = kb.consult(goals=goals or None, quick=quick)
    given = assigned(kb.model, assignments)
    if case_file:
        _resume(consultation, case_file, given)
    consultation.change_all(given)
    Dialogue(consultation, Screen(sys.stderr if as_json else sys.stdout)).run()
    if as_json:
        print_json(consultation.outcome.to_dict())


def _resume(consultation: Consultation, case_file: str, given: Collection[str]) -> None:
    kb, screen = consultation.kb, Screen(sys.stderr)
    case = as_filed(kb.model, read_case_file(case_file))
    for refusal in consultation.take_case(without(kb.model, case, given)):
        if isinstance(refusal, ForeignCase):
            raise AbduceError(f"{case_file}: {refusal}")
        title = kb.language.say("Dropped from {path}", path=case_file)
        draw(screen, caution(title, kb.language.text_of(refusal), kb.language), kb.language)
    inquiry = consultation.ended.inquiry
    for remark in (*remarks_on(inquiry, case), *(() if given else changed_results(inquiry, case))):
        screen.line((f"{case_file}: ", "yellow"), f"{remark}.", hang="  ")

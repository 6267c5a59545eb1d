import sys

import click

from abduce.api.files import locate
from abduce.api.rule_base import programs_for
from abduce.errors import AbduceError
from abduce.model.source import Source
from abduce.ui.cli.arguments import language_option
from abduce.ui.terminal.screen import Screen
from abduce.wording.names import counted


@click.command("test")
@click.argument("kb_names", metavar="KB...", nargs=-1, required=True)
@click.option("--coverage", is_flag=True, help="List the rules and conditions that no test exercised.")
@language_option
def command(kb_names: tuple[str, ...], coverage: bool, language: str | None) -> int:
    """Run the test blocks of knowledge bases."""
    from abduce.authoring.testing import run_tests

    screen, passed, failed, status = Screen(), 0, 0, 0
    for name in kb_names:
        try:
            programs = programs_for(Source.read(locate(name)), needs_goal=False, language=language)
        except AbduceError as error:
            Screen(sys.stderr).error(error)
            status = 2
            continue
        verdicts = list(run_tests(programs))
        failing = [verdict for verdict in verdicts if verdict.failures]
        passed, failed = passed + len(verdicts) - len(failing), failed + len(failing)
        for test, failures, _ in failing:
            for place, found, proof in failures:
                screen.problem(place.problem(f'test "{test.name}" failed: {found}'))
                screen.explanation(proof)
                screen.line()
        if verdicts:
            screen.line(f"{name}: {len(verdicts) - len(failing)} of {counted(len(verdicts), 'test')} passed")
        else:
            screen.line(f"{name}: ", ('there are no tests. Add one: test "name" given … expect …', "red"))
        status = max(status, bool(failing or not verdicts))
        if coverage:
            from abduce.ui.cli.coverage import show_coverage

            show_coverage(screen, programs, verdicts)
    if passed or failed:
        screen.line((f"{passed} passed, {failed} failed", "bold red" if status else "bold green"))
    return int(status)

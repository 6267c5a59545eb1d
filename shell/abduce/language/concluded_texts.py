"""A text that rules conclude can only be what they spell out, so it is a `one of` those texts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from abduce.language import decisions, rules
from abduce.language.figures import unquoted
from abduce.language.grids import grid_of
from abduce.language.headers import headings_of, key_of
from abduce.language.scope import Scope
from abduce.language.syntax import Syntax, form_of, name_in, options_in, text_of
from abduce.language.table_readers import EMPTY, MAX_ROWS
from abduce.model.source import Source
from abduce.model.types.one_of import ONE_OF
from abduce.model.variables import Variable
from abduce.wording.names import fold


def gather(
    scope: Scope, root: Source, declared: Iterable[tuple[Syntax, str]], statements: Iterable[Syntax]
) -> None:
    """`statements` are the rules and the decision tables."""
    texts: dict[str, list[str]] = {}
    for declaration, key in declared:
        variable = scope.variables[key]
        if variable.type.is_text and variable.name in scope.concluded:
            defaults = (
                each.children[0].children[0] for each in options_in(declaration) if each.data == "default"
            )
            texts[key] = [text_of(each) for each in defaults if form_of(each) == "STRING"]
            if variable.askable:
                hint = "Declare it with `infer` and no question, or give the question a variable of its own."
                scope.report(
                    variable.place,
                    f"`{variable.name}` is a text, so it is asked or concluded, not both",
                    hint,
                )
    for statement in statements if texts else ():
        is_table = statement.data == "decide"
        for key in texts.keys() & (decisions if is_table else rules).concluded_in(statement):
            variable = scope.variables[key]
            found = (
                _in_table(scope, root, statement, variable) if is_table else _in_rule(scope, statement, key)
            )
            texts[key] += scope.attempt(list, found) or ()
    for key, values in texts.items():
        if distinct := tuple(dict.fromkeys(filter(str.strip, values))):
            scope.variables[key] = replace(scope.variables[key], type=ONE_OF, values=distinct)


def _in_rule(scope: Scope, statement: Syntax, key: str) -> Iterator[str]:
    for conclusion in statement.children[4].children:
        if conclusion.data != "state" and fold(name_in(rules.subject_of(conclusion))) == key:
            said = conclusion.children[-2]
            said = said.children[-1] if form_of(said) == "hedged" else said
            if form_of(said) != "STRING" or not text_of(said).strip():
                raise scope.report(said, "expected text here", 'Text goes in double quotes: "like this".')
            yield text_of(said)


def _in_table(scope: Scope, root: Source, statement: Syntax, variable: Variable) -> Iterator[str]:
    body, headings = statement.children[2:], headings_of(scope.variables)
    grid = grid_of(scope, root, body, headings, decisions.concluded_in(statement))
    header, *rows = [line.cells for line in islice(grid.lines, MAX_ROWS + 1)] or [[]]
    for at, heading in enumerate(header):
        if [each.name for each in headings.get(key_of(heading), ())] == [variable.name]:
            cells = (cell for row in rows for cell in row[at : at + 1])
            yield from (unquoted(cell) for cell in cells if cell not in EMPTY)

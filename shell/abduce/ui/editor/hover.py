"""What is shown for the word under the cursor, as Markdown."""

import re

from abduce.calculi.registry import CALCULI
from abduce.language.checker import check
from abduce.language.syntax import place_of
from abduce.model.source import Place
from abduce.phrasing.phrases import Phrases
from abduce.ui.editor.symbols import Statement, Symbols


def hover_at(symbols: Symbols, offset: int) -> tuple[Place, str] | None:
    """The declaration of a name or value, or a rule in English if the cursor is on its heading or row."""
    if mention := symbols.mention_at(offset):
        place, symbol = mention
        return place, _fenced(symbol.statement.text, "abduce")
    statement = symbols.statement_at(offset)
    heading = statement and _heading_at(statement, offset)
    if not heading:
        return None
    model, _ = check(symbols.root, CALCULI, needs_goal=False)
    # A row of a matrix has several.
    rules = [
        "\n".join(Phrases(model).rule(rule))
        for rule in model.rules
        if rule.place.source is heading.source and heading.start <= rule.place.start <= heading.end
    ]
    return (heading, _fenced("\n\n".join(rules), "text")) if rules else None


def _heading_at(statement: Statement, offset: int) -> Place | None:
    """What comes before the colon of a rule, or a whole row of a table."""
    tokens, source = statement.tokens, statement.source
    headings = [place_of(token, source) for token in tokens if token.type == "ROW"]
    if tokens[0].type == "RULE" and ":" in tokens:
        headings = [statement.place._replace(end=place_of(tokens[tokens.index(":")], source).start)]  # type: ignore[arg-type]
    return next((each for each in headings if each.start <= offset <= each.end), None)


def _fenced(text: str, language: str) -> str:
    """The fence is longer than any in the text, so that none of the text is read as Markdown."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"

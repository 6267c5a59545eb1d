"""From text to one syntax tree for each statement, carrying on past mistakes."""

from itertools import compress, count, pairwise
from operator import attrgetter

from lark import Token, UnexpectedToken

from abduce.language.mistakes import diagnose, split_numbers
from abduce.language.templates import Template
from abduce.language.tokens import (
    END,
    MAX_PROBLEMS,
    SPLIT_NUMBER,
    STATEMENTS,
    TEST_WORDS,
    TYPE_WORDS,
    Parsed,
    grammar,
    is_among_siblings,
    tokenize,
)
from abduce.model.source import Source

_END = Token(END, "")
# How many tokens `_is_keyword` looks ahead.
_LOOKAHEAD = 2
# Words that can follow a variable, and so cannot be the context in `count organism`.
_CONNECTIVES = frozenset({"and", "or", "is", "between", "unless", "then", "expect", "given"})
# Words that can follow a variable called `count`, and can name a context too. What comes next tells which.
_LEADING_WORDS = TEST_WORDS | {"value", "decimals", "alert", "language", "require", "decide", "else"}
# Keywords that never follow a variable, and those for periods: `count days` counts the context `days`.
_CONTEXT_WORDS = frozenset(
    {"the", *TYPE_WORDS, "today", "also", "with", "caused", "leak", "ls", "ln"}
    | {"day", "days", "week", "weeks", "month", "months", "year", "years"}
    | {"for", "each", "named", "this", "other", "earlier"}
)
# Keywords that can follow a variable, but only by starting a line, if they do not name a context.
_LINE_WORDS = frozenset({"page", "document", "offer", "scale", "required", "was"})
_AFTER_THIS = TEST_WORDS | {"else"}


def parse(source: Source) -> Parsed:
    everything = tokenize(source.text)
    tokens = [token for token in everything if token.type != "COMMENT"]
    parsed = Parsed(source, [], tokens, [token for token in everything if token.type == "COMMENT"], [], [])
    _statements(parsed)
    if not parsed.problems and ",0" in source.text and SPLIT_NUMBER.search(source.text):
        parsed.problems += split_numbers(parsed)
    return parsed


def _statements(parsed: Parsed) -> None:
    tokens, terminals = parsed.tokens, grammar().terminals
    # All that the parser goes by: which keyword or mark each token could be, or else its type.
    spellings = {word: word for word in terminals}
    shapes = tuple(map(spellings.get, map(str.lower, tokens), map(attrgetter("type"), tokens)))
    likely_starts = [*compress(count(), map(STATEMENTS.__contains__, shapes)), len(tokens)]
    likely_ends = dict(pairwise(likely_starts))
    # None for a shape that has been seen only once.
    templates: dict[tuple[str | None, ...], Template | None] = {}
    start = 0
    while start < len(tokens) and len(parsed.problems) < MAX_PROBLEMS:
        end = likely_ends.get(start, start)
        shape = shapes[start : end + _LOOKAHEAD]
        # Near the end of the file, a shape would not tell where its statement stops.
        is_whole = end + _LOOKAHEAD <= len(tokens)
        if is_whole and (template := templates.get(shape)):
            parsed.statements.append(template.filled(tokens[start:end]))
            start = end
            continue
        problems = len(parsed.problems)
        stop = _statement(parsed, start)
        if is_whole and stop == end and len(parsed.problems) == problems:
            is_repeat = shape in templates
            templates[shape] = Template(parsed.statements[-1], tokens[start:end]) if is_repeat else None
        start = stop


def _statement(parsed: Parsed, start: int) -> int:
    """Parses the statement that begins at token `start`, and says where the next one begins."""
    tokens, terminals = parsed.tokens, grammar().terminals
    parser = grammar().lark.parse_interactive()
    feed = parser.feed_token
    index = start
    try:
        for index in range(start, len(tokens)):
            token = tokens[index]
            if token.type == "NAME" and (terminal := terminals.get(word := token.lower())):
                acceptable = parser.choices()  # type: ignore[no-untyped-call]
                if terminal in acceptable and ("NAME" not in acceptable or _is_keyword(word, parsed, index)):
                    if word in STATEMENTS and index > start:
                        break
                    token.type = terminal
            feed(token)
        else:
            index = len(tokens)
        parsed.statements += feed(_END).children
    except UnexpectedToken:
        problem, index = diagnose(parsed, start, index)
        parsed.problems.append(problem)
        parsed.broken.append(tokens[start:index])
    return index


def _begins_operand(token: Token) -> bool:
    if token.type != "NAME":
        return token.type in ("NUMBER", "LITERAL", "STRING")
    word = token.lower()
    return word not in grammar().terminals or word in {*_CONTEXT_WORDS, *_LINE_WORDS, "yes", "no", "not"}


def _is_keyword(word: str, parsed: Parsed, index: int) -> bool:
    """Where a name would do as well, some keywords are told apart by what follows them."""
    terminals = grammar().terminals
    following = parsed.tokens[index + 1 : index + 1 + _LOOKAHEAD]
    after, then = [*(token.lower() for token in following), "", ""][:2]
    is_word = bool(following) and following[0].type == "NAME" and after not in _CONNECTIVES
    if terminals[word] == "AGGREGATE":
        if is_word and after in _LEADING_WORDS:
            return not following[1:] or not _begins_operand(following[1])
        if after in _LINE_WORDS:
            return not parsed.starts_its_line(index + 1) or after in parsed.contexts
        return is_word and (after not in terminals or after in _CONTEXT_WORDS or then == "(")
    if word in ("other", "earlier"):
        is_context = after not in terminals or after in parsed.contexts or after == "the" or then == "("
        return is_word and is_context and word not in parsed.contexts
    if word == "this":
        is_name = after not in terminals or (
            after not in _AFTER_THIS and is_among_siblings(parsed.tokens, index)
        )
        return is_word and is_name
    if word == "the":
        return is_word
    return after == {"one": "of", "at": "least"}.get(word, after)

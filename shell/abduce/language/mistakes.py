"""Says in plain words why a statement does not parse, with a hint for the mistakes that newcomers make."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from lark import Token

from abduce.errors import Problem
from abduce.language.syntax import place_of
from abduce.language.tokens import (
    DECLARATIONS,
    END,
    MAX_PROBLEMS,
    OPTIONS,
    SPLIT_NUMBER,
    STATEMENTS,
    STRAY,
    TEST_WORDS,
    Parsed,
    grammar,
    is_among_siblings,
)
from abduce.language.writing import RESERVED_NAMES, RESERVED_VALUES
from abduce.model.source import Place
from abduce.model.types.registry import MOMENTS, TYPES
from abduce.wording.names import listing, nearest, sentences

_FORMS = {
    "ask": 'A question reads: ask NAME: TYPE "Question?"',
    "infer": "A conclusion is declared as: infer NAME: TYPE",
    "let": "A formula reads: let NAME = EXPRESSION",
    "rule": "A rule reads: rule NAME: if CONDITION then CONCLUSION cf 0.8",
    "goal": "Goals read: goal NAME, NAME",
    "require": 'A requirement reads: require CONDITION "Message"',
    "decide": 'A decision table reads: decide NAME, then rows that start with |, or from "table.csv"',
    "language": "Write, for example, `language fr` or `language en-GB`.",
    "test": 'A test reads: test "name" given ANSWERS expect CONDITION',
    "title": 'A title reads: title "Text"',
    "include": 'An include reads: include "other.kb"',
    "threshold": "Write `threshold 0.2` or `threshold off`.",
    "context": 'A context reads: context NAME in PARENT 1 to 12 named by NAME "Question?"',
    "page": 'A page reads: page "Title" "Introduction" NAME, NAME',
    "document": 'A document reads: document NAME "Title" if CONDITION, and then its `say` lines',
    "offer": "Write `offer none`, or any of `offer reasons, working, why-not, changes`.",
    "scale": 'A scale reads: scale "sure" 1, "fairly sure" 0.6, "no" -1',
    "table": "A table reads: table NAME given PARENT when VALUE: VALUE 0.8",
    "joint": "A joint table reads: joint A, B when VALUE, VALUE: 0.25",
    "markov": "A Markov model reads: markov NAME over SEQUENCE start: STATE 1 from STATE: STATE 0.5",
}
_ADVICE_FORM = 'Advice reads: say "Text" for each CONTEXT if CONDITION. Only the text is needed.'
_SIBLINGS_FORM = "Write, for example, `some other person (age > this age)`."
# By the terminal that begins an option.
_OPTION_FORMS = {
    **dict.fromkeys(["SAY", "ALERT"], _ADVICE_FORM),
    "BECAUSE": 'A reason reads: because "Text"',
    "SOURCE": 'A source reads: source "Text"',
    "REQUIRED": '`required` stands alone, after the question: ask NAME: TYPE "Question?" required',
    "WAS": "Write `was OLD-NAME`, with no quotes, once for each old name.",
}
_TYPE_EXAMPLES = [f"`{each.declaration('ab')}`" for each in TYPES.values()]
_TYPES = f"The types are {listing(_TYPE_EXAMPLES, 'and')}.".replace("`number`", "`number`, `whole number`")
_FOREIGN = {
    "&": "Write `and`.",
    "|": "Write `or`.",
    "!": "Write `not`.",
    "~": "Write `not`.",
    ";": "Statements need no semicolon.",
    ".": "Statements need no full stop.",
    "{": "Use round brackets, or none.",
    "'": 'Text goes in double quotes: "like this".',
    "‘": 'Text goes in double quotes: "like this".',
    "×": "To multiply, write `*`.",
    "÷": "To divide, write `/`.",
    "–": "This is a dash. Write `-`.",
    "%": "A percent sign goes straight after its number: `70%`.",
    "\0": "The file is probably UTF-16. Save it with the encoding UTF-8.",
}
_OPTIONS = {
    "say": 'infer NAME: yes/no say "Advice."',
    "alert": 'infer NAME: yes/no alert "Warning."',
    "term": "ask NAME: number term high = rise(38, 40)",
    "label": 'ask NAME: number label "the name"',
    "help": 'ask NAME: number help "Text."',
    "unit": 'ask NAME: number unit "kg"',
    "default": "infer NAME: number default 0",
    "required": "ask NAME: number required",
    "was": "ask NAME: number was OLD-NAME",
}
_IN_WORDS = {
    **dict.fromkeys(
        ("greater", "more", "higher", "bigger", "larger", "older", "longer", "above", "over"), ">"
    ),
    **dict.fromkeys(("less", "fewer", "lower", "smaller", "younger", "shorter", "below", "under"), "<"),
}
_SIBLINGS = ("other", "earlier")
_BEFORE_IF = ("NAME", "STRING")
_COMMA_IN_NUMBER = "a number cannot have a comma in it"
_STRUCTURE = frozenset(
    {"if", "then", "and", "or", "unless", "assuming", "because", "cf", "given", "expect", "is"}
)
_OPERATORS = frozenset(
    {"PLUS", "MINUS", "STAR", "SLASH", "CARET", "COMPARISON", "_EQUALS", "IS", "BETWEEN"}
    | {"PERIOD", *map(str.upper, TEST_WORDS)}
)
_WORDS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "LITERAL": listing([f"a {each.noun} such as {each.example}" for each in MOMENTS]),
    "ROW": "a row that starts with `|`",
    "STRING": "text in double quotes",
    "COMPARISON": "a comparison",
}


@dataclass(frozen=True, slots=True)
class _Site:
    """Where the parser stopped."""

    # The statement so far, the token that did not fit, and some that follow it.
    before: list[Token]
    token: Token
    after: list[Token]
    expected: set[str]
    # The text that touches the token on its left, and the text from the token on.
    left: str
    right: str

    @property
    def previous(self) -> Token:
        return self.before[-1] if self.before else Token(END, "")

    @property
    def statement(self) -> str:
        return self.before[0].lower() if self.before else ""

    @property
    def option(self) -> str:
        """The terminal that began the option being read, in a declaration."""
        options = (token.type for token in reversed(self.before) if token.type in OPTIONS)
        return next(options, "") if self.statement in DECLARATIONS else ""

    def within(self, *terminals: str) -> bool:
        """Whether the clause being read began with one of these keywords."""
        clauses = ("IF", "UNLESS", "THEN", "GIVEN", "EXPECT", "BECAUSE", "SOURCE")
        return next((token.type for token in reversed(self.before) if token.type in clauses), "") in terminals


def diagnose(parsed: Parsed, start: int, stop: int) -> tuple[Problem, int]:
    """The problem with the statement from token `start` that failed at `stop`, and where to go on."""
    tokens, source = parsed.tokens, parsed.source
    # A statement that ends early takes the next one's keyword for a name, and fails a little later.
    for index in range(max(start + 1, stop - 2), stop):
        if tokens[index].type == "NAME" and _begins_statement(parsed, index):
            stop = index
    # A rule without its `rule:` passes for the condition of a goal or of advice, as far as its `then`.
    if tokens[start].type != "RULE" and "".join(tokens[stop : stop + 1]).lower() == "then":
        ifs = (
            at
            for at in range(start + 1, stop)
            if tokens[at].type == "IF" and tokens[at - 1].type in _BEFORE_IF
        )
        stop = max(ifs, default=stop)
    is_cut_short = stop == len(tokens) or (stop > start and _begins_statement(parsed, stop))
    token = Token(END, "") if is_cut_short else tokens[stop]
    last = place_of(tokens[stop - 1], source).end if stop else 0
    place = Place(source, last, last + 1) if is_cut_short else place_of(token, source)
    left = re.split(r"\s", source.text[max(0, place.start - 40) : place.start])[-1]
    right = source.text[place.start : place.start + 80]
    before = tokens[start:stop]
    site = _Site(before, token, tokens[stop + 1 : stop + 4], expected_after(before), left, right)
    message, hint = next(filter(None, (explain(site) for explain in _EXPLANATIONS)))
    following = range(max(stop, start + 1), len(tokens))
    # An `if` on the line after a broken rule's heading is still part of that rule.
    is_heading = tokens[start].lower() == "rule" and not site.within("IF", "UNLESS", "THEN")
    resume = next(
        (index for index in following if _begins_statement(parsed, index, "if" * (not is_heading))),
        len(tokens),
    )
    return place.problem(message, hint), resume


def _begins_statement(parsed: Parsed, index: int, also: str = "") -> bool:
    """Only a guess, from the layout: a statement's keyword that starts its line."""
    tokens, word = parsed.tokens, parsed.tokens[index].lower()
    if word not in STATEMENTS and word != also:
        return False
    is_a_name = index + 1 < len(tokens) and tokens[index + 1].lower() in ("is", ",", "=", "and", "or")
    return parsed.starts_its_line(index) and not is_a_name


def expected_after(tokens: list[Token]) -> set[str]:
    parser = grammar().lark.parse_interactive()
    for token in tokens:
        parser.feed_token(token)
    return set(parser.accepts())  # type: ignore[no-untyped-call]


def _stray(site: _Site) -> tuple[str, str] | None:
    token = site.token
    if token.type == "ROW":
        return (
            "a line that starts with `|` is a row, and needs `decide NAME` above it",
            "For `or`, write `or`.",
        )
    if token.type != STRAY and not (token == "." and END in site.expected):
        return None
    if token in '"“”„':
        return "this text has no closing quote", 'End it with ". Inside text, write a quote as \\".'
    if token[0].isdigit():
        word = re.split(r"[\s,)]", site.right)[0]
        hint = f'As a value it needs quotes: "{word}". A number stands without its unit.'
        if "LPAR" not in site.expected and "STRING" not in site.expected:
            hint = "A name starts with a letter, and a number stands without its unit."
        return f"`{word}` is neither a number nor a name", hint
    hint = _FOREIGN.get(token, "If it is part of a value, put the value in double quotes.")
    return f"`{token}` has no meaning here", "A name starts with a letter." if token[0] == "_" else hint


def _number(site: _Site) -> tuple[str, str] | None:
    if (
        site.token == ","
        and site.previous.type == "NUMBER"
        and (digits := re.match(r",[\d,]*\d", site.right))
    ):
        written = site.previous + digits[0]
        is_grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", written)
        return (
            _COMMA_IN_NUMBER,
            f"Write `{written.replace(',', '' if is_grouped else '.')}`.",
        )
    if grammar().terminals.get(site.token.lower()) == "PERIOD" and "PLUS" in site.expected:
        hint = "A period is added to a date, as in `start + 6 months`. A number stands without its unit."
        return f"`{site.token}` cannot follow a number here", hint
    if site.token.type == "NUMBER" and "CF" in site.expected:
        return "a certainty needs `cf` before it", f"Write `cf {site.token}`."
    return None


def _comparison_in_words(site: _Site) -> tuple[str, str] | None:
    word, following = site.token.lower(), [each.lower() for each in site.after]
    sign = _IN_WORDS.get(site.previous.lower()) if word == "than" or site.token.type == "NUMBER" else None
    sign = sign or (_IN_WORDS.get(word) if following[:1] == ["than"] else None)
    if not sign:
        return None
    sign += "=" * ("equal" in following)
    return "a comparison is written with a sign", f"Write, for example, `x {sign} 5`, with no `is`."


def _assignment(site: _Site) -> tuple[str, str] | None:
    if site.right.startswith(("+=", "-=", "++")) and site.within("THEN"):
        name, points = site.previous, re.match(r"[+-]=\s*([\w.]+)|", site.right)
        amount = "-" * (site.token == "-") + ((points and points[1]) or "1")
        hint = f"To add up points, declare `infer {name}: number by sum`, and write `then {name} = {amount}`."
        return f"there is no `{site.right[:2]}`", hint
    spelling = site.left[-1:] + site.right[:1]
    if right := {"=>": "`>=`, or `then`", "=<": "`<=`", "<>": "`!=`", "**": "`^`", "->": "`then`"}.get(
        spelling
    ):
        return f"there is no `{spelling}`", f"Write {right}."
    if site.right.startswith(("//", "/*", "--")) or spelling in ("//", "/*"):
        return "a comment starts with `#`", ""
    return None


def _statement_start(site: _Site) -> tuple[str, str] | None:
    word = site.token.lower()
    if site.previous.lower() == "if" and site.previous.type == "NAME" and "PLUS" in site.expected:
        return "a conditional needs brackets round it", "Write `(if CONDITION then A else B)`."
    if "ELSE" in site.expected and site.token.type in ("RPAR", END):
        return "this conditional has no `else`", "Write `(if CONDITION then A else B)`."
    if END not in site.expected or site.token.type == END:
        return None
    if word == "if":
        return "a rule starts with `rule:`", "Write `rule: if …`, or give it a name: `rule my-rule: if …`."
    if word == "because" and site.within("THEN") and any(each.type == "SOURCE" for each in site.before):
        return "`because` goes before `source`", ""
    if word == "else":
        return "there is no `else`", "Write a second rule with `not`, or give the variable a `default`."
    if site.token == "," and site.within("THEN", "GIVEN"):
        return (
            "conclusions are joined by `and`, not by commas",
            "Write, for example, `a cf 0.8 and b cf 0.5`.",
        )
    if word == "or" and site.within("THEN", "GIVEN"):
        return "conclusions cannot be joined by `or`", "Join them by `and`, each with its own cf."
    if site.after[:1] == [":"] and "".join(site.after[1:2]).lower() == "if":
        return f"`{site.token}` needs `rule` before it", f"Write `rule {site.token}: if …`."
    if word in _OPTIONS and site.before and site.before[0].lower() not in DECLARATIONS:
        hint = f"Move it under the variable's own `ask` or `infer`, as in `{_OPTIONS[word]}`."
        return f"`{word}` belongs to the declaration of a variable", hint
    if site.token.type == "NAME" and site.after[:1] == [":"] and word not in grammar().terminals:
        return (
            f"`{site.token}` needs a keyword before it",
            f"Write `ask {site.token}: …` or `infer {site.token}: …`.",
        )
    if not site.before:
        hint = sentences(_near(site), f"A statement starts with {listing(sorted(STATEMENTS), most=20)}.")
        return f"a statement cannot start with {_shown(site.token)}", hint
    return None


def _page_or_scale(site: _Site) -> tuple[str, str] | None:
    word = site.token.lower()
    if site.previous.type == "PAGE":
        return "a page starts with its title, in double quotes", _FORMS["page"]
    if site.statement == "page" and site.previous.type == "STRING" and site.token.type == END:
        return (
            "this page has no questions",
            f"Declare them with `ask`, and list their names here. {_FORMS['page']}",
        )
    if site.statement == "page" and word == "if" and not re.search(r"\bthen\b", site.right, re.IGNORECASE):
        return (
            "a page takes no `if`",
            "It is skipped when no goal needs its questions. Give the goal the `if`.",
        )
    if site.statement in ("page", "document") and word == "for" and not site.option:
        hint = "Declare it with `document NAME of CONTEXT`."
        hint = (
            hint
            if site.statement == "document"
            else "A page of a context's questions is put for each instance."
        )
        return f"a {site.statement} takes no `for each`", hint
    if site.statement == "scale" and (figure := re.search(r"-?\d+,\d+$", site.left + site.token)):
        return _COMMA_IN_NUMBER, f"Write `{figure[0].replace(',', '.')}`."
    return None


def _advice_part(site: _Site) -> tuple[str, str] | None:
    word, previous = site.token.lower(), site.previous
    is_advice = site.option in ("SAY", "ALERT")
    if word == "if" and re.match(r'(?i)if\b((?!\bthen\b)[^"\n])*\s+(say|alert)\s', site.right):
        return "the `if` of advice goes after its text", _ADVICE_FORM
    if site.statement not in DECLARATIONS:
        return None
    if previous.type == "FOR":
        return "expected `each`", 'Write `say "…" for each CONTEXT`.'
    if is_advice and previous.lower() in ("if", "for") and site.before[-2].type in ("SAY", "ALERT"):
        return f"`{previous}` goes after the text", _ADVICE_FORM
    if is_advice and word == "for" and site.within("IF"):
        return "`for each` goes before `if`", 'Write `say "…" for each CONTEXT if CONDITION`.'
    if is_advice and word in ("else", "otherwise"):
        return f"advice has no `{word}`", 'Write a second one: `say "…" if not CONDITION`.'
    if word in ("when", "unless") and "IF" in site.expected:
        return f"expected `if`, not `{site.token}`", f"Write `if {'not ' * (word == 'unless')}CONDITION`."
    if site.statement == "document" and site.token.type == "STRING" and "SAY" in site.expected:
        return "each paragraph of a document starts with `say`", _FORMS["document"]
    return None


def _sibling_part(site: _Site) -> tuple[str, str] | None:
    """Only where a condition or an amount has just ended."""
    if "AND" not in site.expected or len(site.before) < 3:
        return None
    word, previous, earlier = site.token.lower(), site.previous.lower(), site.before[-2]
    if previous == "this" and (word == "." or earlier.type == "OF"):
        return "`this` goes straight before a variable's name", _SIBLINGS_FORM
    if site.token.type != "NAME" or word in _STRUCTURE:
        return None
    if earlier.type in ("OTHER", "EARLIER"):
        return f"`{earlier} {site.previous}` needs brackets round what to look at", _SIBLINGS_FORM
    if earlier.type == "AGGREGATE" and site.after[:1] == ["("]:
        return f"only `other` or `earlier` can stand between `{earlier}` and `{site.token}`", _SIBLINGS_FORM
    if previous in _SIBLINGS and is_among_siblings(site.before, len(site.before)) and site.after[:1] != ["("]:
        return f"here `{site.token}` alone is the {previous} one's", _SIBLINGS_FORM
    if among := next((each for each in (word, previous) if each in _SIBLINGS), None):
        hint = f"For none of them, write `not some {among} …`." if previous == "no" else _SIBLINGS_FORM
        return f"`{among}` goes after `some`, `every`, `count`, `sum`, `min` or `max`", hint
    return None


def _rule_part(site: _Site) -> tuple[str, str] | None:
    token, previous = site.token, site.previous
    if "if" in (token.lower(), previous.lower()) and "COLON" in site.expected:
        return "a rule needs a colon before `if`", _FORMS["rule"]
    if previous.type == "NAME" and previous.lower() in _STRUCTURE and len(site.before) > 1:
        return f"something is missing between `{site.before[-2]}` and `{previous}`", _FORMS["rule"]
    if previous.lower() == "between" or (previous.type == "IS" and token.type in ("COMPARISON", "_EQUALS")):
        return "a comparison takes no `is`", "Write `x > 5` or `x between 1 and 5`."
    if previous.type in ("AND", "OR") and token.type == "COMPARISON":
        return "each comparison needs its own left side", "Write `x > 1 and x < 5`, or `1 < x < 5`."
    if "THEN" not in site.expected:
        return None
    if token == ",":
        return (
            "conditions are joined by `and` or `or`, not by commas",
            "For a choice of values, write `x is one of a, b`.",
        )
    if token.lower() == "cf" and not any(each.lower() == "then" for each in site.after):
        return "this rule has no `then`", _FORMS["rule"]
    if token.lower() == "cf":
        return "a cf goes after the conclusion", "To ask for a certainty, write `certainty(x) > 0.5`."
    if _near(site) or token.type not in ("NAME", "NOT", END):
        return None
    if any(each.lower() in ("then", "is", "and", "or") for each in site.after) and token.type != END:
        hint = "Join conditions by `and` or `or`, and the words of a name by hyphens."
        if any(each.lower() == "then" for each in site.after):
            return f"expected `and`, `or` or `then` before `{token}`", hint
    return "this rule is missing its `then`", _FORMS["rule"]


def _declaration_part(site: _Site) -> tuple[str, str] | None:
    word = site.token.lower()
    if "WHOLE" in site.expected:
        return f"expected a type, not {_shown(site.token)}", sentences(_near(site), _TYPES)
    if site.previous.type == "SLASH" and "NO" in site.expected:
        return "expected `no`", _TYPES
    if word in RESERVED_NAMES | RESERVED_VALUES and "NAME" in site.expected:
        return f"`{site.token}` is a word of the language", f'As a value it needs quotes: "{site.token}".'
    if site.token.type == "NAME" and site.previous.type == "NAME" and not _near(site):
        if "COLON" in site.expected and site.after[:1] == [":"]:
            return "a name cannot have a space in it", f"Write `{site.previous}-{site.token}`."
        if {"COMMA", "LABEL"} <= site.expected and word not in grammar().terminals:
            hint = f"Put commas between values, and hyphens between words: `{site.previous}-{site.token}`."
            return f"expected a comma before `{site.token}`", hint
    if site.left and site.previous.type in ("NAME", "NUMBER") and {"COMMA", "LABEL"} <= site.expected:
        value = site.left.rpartition(",")[2] + re.split(r"[\s,]", site.right)[0]
        return f"`{value}` is not a name", f'As a value it needs quotes: "{value}".'
    return None


def _anything(site: _Site) -> tuple[str, str]:
    spellings = {terminal: f"`{word}`" for word, terminal in grammar().terminals.items()}
    expected = site.expected - {word.upper() for word in STATEMENTS} - {END}
    expected -= {"LSQB", "OF"} if site.previous.type == "NAME" else set()
    if "NAME" in expected:
        wanted = ["a condition" if "AT" in expected else "a value" if "STRING" in expected else "a name"]
        wanted = ["a number or a name"] if "LPAR" in expected and "AT" not in expected else wanted
        wanted = ["the name of a question"] if site.statement == "page" else wanted
    else:
        expected -= _OPERATORS | {"LPAR"} if "IS" in expected else set()
        expected -= {"PLUS", "MINUS", "LITERAL"} if "NUMBER" in expected else set()
        takes_option = expected >= OPTIONS
        expected -= OPTIONS if takes_option else set()
        wanted = sorted(_WORDS.get(terminal) or spellings.get(terminal, "a sign") for terminal in expected)
        wanted += ["an option such as `label`"] * takes_option
        wanted += ["the next statement"] * (END in site.expected)
    form = _OPTION_FORMS.get(site.option) or _FORMS.get(site.statement, "")
    if "RPAR" in expected and site.token.type in ("THEN", "NAME", END):
        form = "A bracket was opened and not closed."
    if site.token.type == END:
        return f"this statement ends too soon: expected {listing(wanted)}", form
    return f"expected {listing(wanted)}, not {_shown(site.token)}", _near(site) or form


def _near(site: _Site) -> str:
    keywords = [word for word, terminal in grammar().terminals.items() if terminal in site.expected]
    word = nearest(site.token, keywords) if site.token.type == "NAME" and len(site.token) > 2 else None
    return f"Did you mean `{word}`?" if word and word != site.token.lower() else ""


def _shown(token: Token) -> str:
    return "the end" if token.type == END else f"`{token[:40]}`"


_EXPLANATIONS: list[Callable[[_Site], tuple[str, str] | None]] = [
    _comparison_in_words,
    _number,
    _assignment,
    _stray,
    _page_or_scale,
    _advice_part,
    _sibling_part,
    _statement_start,
    _rule_part,
    _declaration_part,
    _anything,
]


def split_numbers(parsed: Parsed) -> list[Problem]:
    """In a list, `1,000` would pass for the two numbers 1 and 000."""
    numbers = {token.start_pos for token in parsed.tokens if token.type == "NUMBER"}
    return [
        Place(parsed.source, *match.span()).problem(_COMMA_IN_NUMBER, f"Write `{match[0].replace(',', '')}`.")
        for match in islice(
            filter(lambda match: match.start() in numbers, SPLIT_NUMBER.finditer(parsed.source.text)),
            MAX_PROBLEMS,
        )
    ]

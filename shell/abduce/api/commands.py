"""The commands of the prompt, in a language. One table drives dispatch, help and completion."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

from abduce.model.model import Model
from abduce.views.messages import HelpView
from abduce.wording.language import Language
from abduce.wording.names import bare_words, nearest

_MOST_WORDS = 8

Action: TypeAlias = Literal[
    "why", "how", "why not", "what if", "what would make", "back", "change", "answers", "assumptions",
    "rule", "show", "find", "most probable", "independent", "save", "save test", "report", "document",
    "done", "restart", "reload", "?", "help", "quit",
]  # fmt: skip


class Argument(NamedTuple):
    # As help shows it.
    form: str
    # What completes it.
    names: Literal["variable", "question", "rule", "file", "nothing"]
    is_optional: bool = False


class Command(NamedTuple):
    action: Action
    # The first is the one that is shown.
    spellings: tuple[str, ...]
    summary: str
    argument: Argument | None = None

    @property
    def name(self) -> str:
        return self.spellings[0]

    @property
    def usage(self) -> str:
        return f"{self.name} {self.argument.form}" if self.argument else self.name

    def takes(self, argument: str) -> bool:
        return self.argument is not None if argument else self.argument is None or self.argument.is_optional


@cache
def commands_in(language: Language) -> tuple[Command, ...]:
    say, word, spellings = language.say, language.word, language.spellings
    claim = Argument(word("argument", "X [is V]"), "variable")
    file = Argument(word("argument", "[FILE]"), "file", is_optional=True)
    return (
        Command(
            "why",
            spellings(
                "command",
                "why, why do you ask, why do you ask that, why do you want to know, "
                "why are you asking, why ask, why is that, how come",
            ),
            say("why it is asked, or decided; again for more"),
            Argument("[X]", "variable", is_optional=True),
        ),
        Command(
            "how",
            spellings("command", "how"),
            say("the full working"),
            Argument(f"[{claim.form}]", "variable", is_optional=True),
        ),
        Command("why not", spellings("command", "why not, why-not"), say("what each way to it lacks"), claim),
        Command(
            "what if",
            spellings("command", "what if, what-if"),
            say("the results as they would be"),
            Argument(word("argument", "[ANSWER-TO = NEW]"), "question", is_optional=True),
        ),
        Command(
            "what would make",
            spellings("command", "what would make"),
            say("the fewest changes that make it the result"),
            claim,
        ),
        Command("back", spellings("command", "back, undo, go back, oops"), say("undo the last answer")),
        Command(
            "change",
            spellings("command", "change"),
            say("change one answer and keep the others"),
            Argument(word("argument", "[ANSWER-TO [= NEW]]"), "question", is_optional=True),
        ),
        Command("answers", spellings("command", "answers, my answers"), say("list the answers so far")),
        Command("assumptions", spellings("command", "assumptions"), say("list all that is assumed")),
        Command(
            "rule",
            spellings("command", "rule"),
            say("a rule in words, and as it is written"),
            Argument(word("argument", "NAME"), "rule"),
        ),
        Command(
            "show",
            spellings("command", "show"),
            say("a variable, with its terms or distribution"),
            Argument("X", "variable"),
        ),
        Command(
            "find",
            spellings("command", "find"),
            say("work out any expression or condition"),
            Argument(word("argument", "EXPRESSION"), "variable"),
        ),
        Command(
            "most probable",
            spellings("command", "most probable, most likely"),
            say("the likeliest values, taken together"),
            Argument("[X, Y]", "variable", is_optional=True),
        ),
        Command(
            "independent",
            spellings("command", "independent"),
            say("whether the tables link two variables"),
            Argument(word("argument", "X, Y [given Z]"), "variable"),
        ),
        Command("save", spellings("command", "save"), say("the answers, as a case file"), file),
        Command(
            "save test",
            spellings("command", "save test"),
            say("this consultation, as a test block"),
            Argument(word("argument", "[TITLE]"), "nothing", is_optional=True),
        ),
        Command(
            "report",
            spellings("command", "report"),
            say("the results and their reasons, as a web page"),
            file,
        ),
        Command(
            "document",
            spellings("command", "document"),
            say("a letter or a form that is offered with the results"),
            Argument(f"[{word('argument', 'NAME')}]", "variable", is_optional=True),
        ),
        Command("done", spellings("command", "done, results, that's all, i'm done"), say("the results now")),
        Command(
            "restart",
            spellings("command", "restart, start again, start over"),
            say("forget the answers and start again"),
        ),
        Command("reload", spellings("command", "reload"), say("read the file again and keep the answers")),
        Command(
            "?",
            ("?", *spellings("command", "what do you mean, options, i don't understand")),
            say("help with this question"),
        ),
        Command("help", spellings("command", "help, help me"), say("this list")),
        Command("quit", spellings("command", "quit, exit, bye, goodbye"), say("leave")),
    )


def _key(phrase: str) -> tuple[str, ...]:
    """Forgives case, accents and stray punctuation, but not what could be part of a name or a path."""
    words = (word.strip("?!.,;:…¿¡") for word in phrase.split())
    return tuple(
        word if re.search(r"[^\w'’-]", word) else "-".join(bare_words(word)) for word in words if word
    )


@cache
def _by_words(language: Language) -> dict[tuple[str, ...], Command]:
    return {
        _key(spelling): command
        for command in reversed(commands_in(language))
        for spelling in command.spellings
    }


@cache
def command_words(language: Language) -> frozenset[str]:
    """The words that are commands, or start the name of one."""
    commands = commands_in(language)
    lone = (spelling for command in commands for spelling in command.spellings if " " not in spelling)
    return frozenset([*lone, *(command.name.split()[0] for command in commands)])


def any_phrase(phrases: Iterable[str]) -> str:
    """A pattern for any of them, however its words are spaced."""
    return "(?:" + "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases) + ")"


def find_command(line: str, language: Language) -> tuple[Command, str] | None:
    """The command with the longest name that starts the line, and the rest of the line."""
    line, commands = line.strip().removeprefix(":").strip(), _by_words(language)
    if not line.strip("?¿! "):
        return (commands[()], "") if "?" in line else None
    polite = any_phrase(language.spellings("said with a command", "please"))
    line = re.sub(rf"(?i)^{polite}\b[\s,]*|\s{polite}[\s.!?]*$", "", line)
    for word in reversed(list(islice(re.finditer(r"\S+", line), _MOST_WORDS))):
        if _key(word[0]) and (command := commands.get(_key(line[: word.end()]))):
            rest = line[word.end() :].strip()
            is_path = command.argument is not None and command.argument.names == "file"
            return command, rest if is_path else rest.rstrip("?!.…, ")
    return None


def command_suggestion(line: str, language: Language, at_question: bool = False) -> str:
    """A sentence that offers the nearest command, or nothing."""
    words = line.strip(": ").split()
    names = [command.name for command in commands_in(language)]
    name = nearest(" ".join(words[:2]), names) or nearest("".join(words[:1]), names)
    # `black` is an answer, and no slip for `back`. A slip has the same letters, or all but the last.
    letters = set("".join(words).lower())
    if name and at_question and letters not in (set(name.replace(" ", "")), set(name[:-1].replace(" ", ""))):
        return ""
    return language.say("Did you mean the command `{name}`?", name=name) if name else ""


def help_view(model: Model) -> HelpView:
    """It fits a screen of 80 × 24, since the commands whose names say it all share a row."""
    language = model.language
    left_out = [
        "help",
        *["most probable", "independent"] * (not model.tables),
        *["document"] * (not model.documents),
    ]
    commands = [each for each in commands_in(language) if each.action not in left_out]
    plain = [
        each for each in commands if each.action in ("answers", "assumptions", "restart", "reload", "quit")
    ]
    return HelpView(
        [(each.usage, each.summary) for each in commands if each not in plain]
        + [(language.say("also"), ", ".join(each.name for each in plain))],
        language.say(
            "A colon, as in :back, tells a command from a value. Ctrl-C drops the line; Ctrl-D ends."
        ),
    )

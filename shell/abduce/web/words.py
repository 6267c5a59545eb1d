"""The fixed words of the pages. Templates are handed these, and hold none of their own for the reader."""

from functools import cache

from abduce.wording.language import Language
from abduce.wording.names import capitalised


def with_capital(words: str) -> str:
    """Unless the author has placed their own, as in mRNA."""
    return capitalised(words) if words.partition(" ")[0].islower() and len(words) > 1 else words


@cache
def page_words(language: Language) -> dict[str, str]:
    say, word = language.say, language.word
    return {
        "skip": say("Skip to the main content"),
        "start": word("button", "Start now"),
        "how_it_works": say("You will be asked one question at a time. You can change any answer later."),
        "privacy": say("Your answers are not stored on the server."),
        "resume": say("Continue from saved answers"),
        "resume_file": say("Choose the file that you saved"),
        "upload": word("button", "Open the file"),
        "back": word("button", "Back"),
        "cancel": word("button", "Keep my answer"),
        "continue": word("button", "Continue"),
        "unknown": word("button", "I don’t know"),
        "none": say("None of these"),
        "no_names": say("There are none"),
        "add": word("button", "Add another"),
        "remove": word("button", "Remove"),
        "problem": word("heading", "There is a problem"),
        "how_sure_of": say("How sure are you?"),
        "why_these": say("Why are these asked?"),
        "other_answers": word("heading", "Other answers"),
        "documents": word("heading", "Made from your answers"),
        "to_results": word("button", "Back to your results"),
        "download": word("button", "Download it"),
        "by_pages": say("You will be asked a few questions at a time. You can change any answer later."),
        "error": word("before a message", "Error:"),
        "how_sure": say("How sure are you? (optional)"),
        "terms": say("No exact figure? Choose the closest description."),
        "search": say("Search this list"),
        "no_match": say("Nothing in the list matches."),
        "why_asked": say("Why is this asked?"),
        "answers": word("heading", "Your answers"),
        "use_today": word("button", "Use today’s date"),
        "change": word("button", "Change"),
        "unused": say("Not counted at present"),
        "results_so_far": say("See the results so far"),
        "results": word("heading", "Your results"),
        "unfinished": say("More answers could change these results."),
        "go_on": word("button", "Answer the remaining questions"),
        "alert": word("heading", "Important"),
        "others": word("heading", "Other possibilities"),
        "cautions": word("heading", "Please note"),
        "assumptions": say("What was assumed?"),
        "more": word("heading", "Look closer"),
        "working": say("How was this worked out?"),
        "scale": say(
            "A figure between 0 and 1 says how strongly something holds: the nearer to 1, the stronger."
        ),
        "why_not": say("Why not something else?"),
        "what_would": say("What would change the result?"),
        "choose_other": say("Choose another result"),
        "show": word("button", "Show"),
        "apply": word("button", "Use these answers"),
        "keep": word("heading", "Keep a copy"),
        "report": word("button", "Download the report"),
        "save": word("button", "Save your answers"),
        "restart": word("button", "Start again"),
        "library": word("heading", "Choose a consultation"),
        "home": word("link", "Go to the start"),
    }


@cache
def sureness(language: Language) -> dict[float, str]:
    """The certainties that can be chosen. They are those of `almost certainly`, `probably` and `maybe`."""
    return {
        1.0: language.word("how sure", "certain"),
        0.8: language.word("how sure", "almost certain"),
        0.6: language.word("how sure", "fairly sure"),
        0.4: language.word("how sure", "not very sure"),
    }

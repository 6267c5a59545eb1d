"""The bundled catalogues' words to type, and how their messages meet their arguments."""

import datetime
import io
from itertools import combinations

import pytest

import abduce
from abduce.api.commands import commands_in
from abduce.api.conversation import Conversation
from abduce.model.vocabulary import loosely
from abduce.ui.terminal.screen import Screen
from abduce.wording.catalogues import LOCALES, read_catalogue
from abduce.wording.extraction import SOURCE, messages_in
from abduce.wording.language import Language

TAGS = ["fr", "es", "id"]
MEANINGS = {
    "typed for yes": True,
    "typed for no": False,
    "typed for unknown": None,
    "typed for cf 0.8": "yes 0.8",
    "typed for cf 0.6": "yes 0.6",
    "typed for cf 0.4": "yes 0.4",
    "typed for cf -0.6": "no 0.6",
    "typed for cf -0.8": "no 0.8",
}
REFUSED = "refused"


@pytest.fixture(scope="module")
def lists():
    return [each for each in messages_in(SOURCE) if (each.context or "").startswith("typed for")]


def understood(tag, declaration, typed):
    conversation = Conversation(abduce.loads(f"language {tag}\nask x: {declaration}\ngoal x").consult())
    conversation.take(typed)
    return conversation.consultation.outcome.answers.get("x", REFUSED)


@pytest.mark.parametrize("tag", TAGS)
def test_each_everyday_answer_means_what_its_list_says(tag, lists):
    meant = {
        word: MEANINGS[each.context]
        for each in lists
        if each.context in MEANINGS
        for word in Language(tag).spellings(each.context, each.id)
    }
    assert {word: understood(tag, "yes/no", word) for word in meant} == meant


@pytest.mark.parametrize("tag", TAGS)
def test_no_word_has_two_meanings(tag, lists):
    language = Language(tag)
    groups = [language.spellings(each.context, each.id) for each in lists]
    groups += [command.spellings for command in commands_in(language)]
    words = [
        word for group in groups for word in {loosely(form) for each in group for form in each.split("/")}
    ]
    assert {word for word in words if words.count(word) > 1} == set()


@pytest.mark.parametrize(
    ("tag", "declaration", "typed", "answer"),
    [
        ("es", "yes/no", "no 0,7", "no 0.7"),
        ("es", "yes/no", "si", True),
        ("es", "yes/no", "no se", None),
        ("es", "one of rojo, azul", "no", REFUSED),
        ("es", "number", "no", REFUSED),
        ("es", "number", "una", 1),
        ("id", "yes/no", "tid", False),
        ("id", "number", "tidak", REFUSED),
        ("id", "number", "dua belas", 12),
        ("id", 'number unit "kg"', "dua belas kg", 12),
        ("id", "number", "dua puluh", REFUSED),
        ("id", "any of a, b", "tidak ada", []),
        ("id", "text", "tidak", "tidak"),
        ("fr", "number", "une", 1),
        ("fr", "number", "à peu près 3,5", 3.5),
        ("fr", "one of neuf, ancien", "neuf", "neuf"),
        ("fr", "date", "le 1er août 2024", "2024-08-01"),
    ],
)
def test_words_that_begin_or_resemble_others(tag, declaration, typed, answer):
    assert understood(tag, declaration, typed) == answer


@pytest.mark.parametrize(
    ("tag", "text", "argument", "said"),
    [
        ("fr", "parce que {x}", "il pleut", "parce qu’il pleut"),
        ("fr", "parce que {x}", "le vent de le Mans", "parce que le vent de le Mans"),
        ("fr", "Si {x}", "il pleut", "S’il pleut"),
        ("fr", "si {x}", "elle vient", "si elle vient"),
        ("fr", "le nombre de {x}", "enfants", "le nombre d’enfants"),
        ("fr", "au-dessus de {x}", "le seuil", "au-dessus du seuil"),
        ("fr", "chaque {x}", "enfant", "chaque enfant"),
        ("fr", "avant le {x}", "la date limite", "avant la date limite"),
        ("fr-CA", "à {x}", "les {y}", "aux {y}"),
        ("es", "superior a {x}", "el límite", "superior al límite"),
        ("es", "de {x}", "El Salvador", "de El Salvador"),
        ("es", "padres y {x}", "hijos", "padres e hijos"),
        ("es", "agua y {x}", "hielo", "agua y hielo"),
        ("es", "siete o {x}", "ocho", "siete u ocho"),
        ("id", "de {x}", "el", "de el"),
    ],
)
def test_contractions(tag, text, argument, said):
    assert Language(tag).say(text, x=argument) == said


def test_the_first_of_a_french_month():
    days = [datetime.date(2024, 5, day) for day in (1, 11)]
    assert list(map(Language("fr").date, days)) == ["1er mai 2024", "11 mai 2024"]


def test_a_line_is_not_broken_at_a_no_break_space(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    screen = Screen(io.StringIO())
    screen.is_terminal = True
    screen.line("le prix est de 1\u202f500,00\xa0€")
    assert [row.rstrip() for row in screen.file.getvalue().splitlines()] == [
        "le prix est de",
        "1\u202f500,00\xa0€",
    ]


@pytest.mark.parametrize(("first", "second"), list(combinations(TAGS, 2)))
def test_no_catalogue_has_the_words_of_another(first, second):
    ours, theirs = (read_catalogue(LOCALES / f"{tag}.po") for tag in (first, second))
    shared = {
        each.string
        for each in ours
        if each.id and each.string != each.id and each.string == theirs.get(each.id, each.context).string
    }
    # French and Spanish both say these.
    assert shared <= {"si {claim}", "probable", "{percentage}\xa0%"}


@pytest.mark.parametrize("tag", TAGS)
def test_the_command_that_moves_a_case_to_today_can_be_typed_as_it_is_shown(tag):
    kb = abduce.loads(f"language {tag} ask born: date let age = days(born, today) goal age")
    conversation = Conversation(kb.consult({"born": datetime.date.today(), "today": "2020-01-01"}))
    conversation.take(kb.language.say("To move it to today, type: change today = today").rpartition(": ")[2])
    assert conversation.consultation.outcome["age"].value == 0

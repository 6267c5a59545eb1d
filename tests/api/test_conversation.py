from pathlib import Path

import pytest

import abduce
from abduce.api.commands import commands_in, find_command
from abduce.api.conversation import Conversation, Request
from abduce.views.certainty import Certainty
from abduce.views.comparison import GoalChange, Shift
from abduce.views.messages import ErrorView, MessageView
from abduce.views.questions import AnswerRow, AnswersView
from abduce.wording import catalogues
from abduce.wording.language import ENGLISH, Language

WEATHER = """
goal coat
ask sky: one of clear, dark "How is the sky?"
infer coat: one of mac, none-needed
rule: if sky is dark then coat is mac cf 0.7
rule: if sky is clear then coat is none-needed cf 0.9
"""


@pytest.fixture
def conversation():
    return Conversation(abduce.loads(WEATHER).consult())


def test_lines_become_views_and_nothing_is_printed_or_written(conversation, capsys, tmp_path):
    asked = conversation.news()
    assert (asked.question.text, asked.menu) == ("How is the sky?", ("clear", "dark"))
    assert conversation.news() is None
    assert conversation.take("2") == [MessageView("dark", "echo")]
    (line,) = conversation.news().goals[0].lines
    assert (line.value, line.certainty, line.is_result) == ("mac", Certainty(0.7, "0.7", "probable"), True)
    assert conversation.take("answers") == [AnswersView([AnswerRow("sky", "How is the sky?", "dark")])]
    assert conversation.take(f'save "{tmp_path}/a.json"') == [Request("save", f"{tmp_path}/a.json")]
    assert (capsys.readouterr(), list(tmp_path.glob("*.json"))) == (("", ""), [])


def test_what_if_compares_and_changes_nothing(conversation):
    conversation.take("dark")
    (comparison,) = conversation.take("what if sky is clear")
    shifts = [Shift("none-needed", "no support", "0.9"), Shift("mac", "0.7", "no support")]
    assert comparison.goals == [GoalChange("coat", "Coat", "mac (0.7)", "none-needed (0.9)", shifts, [])]
    assert conversation.consultation.answers == {"sky": "dark"}


def test_a_change_waits_for_a_good_answer(conversation):
    conversation.take("dark")
    conversation.take("change sky")
    assert isinstance(conversation.take("purple")[0], ErrorView)
    assert conversation.question.name == "sky"
    assert conversation.take("clear") == []
    assert (conversation.question, conversation.consultation.answers) == (None, {"sky": "clear"})


def test_an_interrupted_change_is_given_up(conversation):
    conversation.take("dark")
    conversation.take("change sky")
    conversation.interrupt()
    assert conversation.take("clear") == [ErrorView("`clear` is not a command. Type help for the list.")]


def test_a_catalogue_names_the_commands_and_english_still_works(tmp_path, monkeypatch):
    (tmp_path / "it.po").write_text(
        'msgctxt "command"\nmsgid "why not, why-not"\nmsgstr "perché no"', encoding="utf-8"
    )
    monkeypatch.setattr(catalogues, "LOCALES", tmp_path)
    try:
        for line in ("Perché  no coat?", "why not coat", ":why-not coat"):
            command, argument = find_command(line, Language("it-CH"))
            assert (command.action, command.name, argument) == ("why not", "perché no", "coat")
    finally:
        catalogues.catalogue_for.cache_clear()


@pytest.mark.parametrize("tag", ["en", *(path.stem for path in Path(str(catalogues.LOCALES)).glob("*.po"))])
def test_each_spelling_finds_its_command(tag):
    language = Language(tag)
    for command in commands_in(language):
        for spelling in command.spellings:
            assert find_command(spelling, language) == (command, ""), spelling


@pytest.mark.parametrize(
    ("line", "action", "argument"),
    [
        ("Why do you ask?!", "why", ""),
        ("why...", "why", ""),
        ("Go back, please.", "back", ""),
        ("please start over", "restart", ""),
        ("That’s all", "done", ""),
        ("??", "?", ""),
        ("what do you mean ?", "?", ""),
        ("why not coat?", "why not", "coat"),
        ("save ../case.json", "save", "../case.json"),
        ("save test.json", "save", "test.json"),
        ("save ./test", "save", "./test"),
        ("find -2 * x", "find", "-2 * x"),
        ("why not-ready", "why", "not-ready"),
    ],
)
def test_everyday_commands(line, action, argument):
    command, rest = find_command(line, ENGLISH)
    assert (command.action, rest) == (action, argument)


@pytest.mark.parametrize("subject", ["wind", "2", "the wind", "How fast is the wind?", "fast"])
def test_an_answer_can_be_changed_without_knowing_its_name(subject):
    conversation = Conversation(abduce.load("rain").consult({"sky": "dark", "wind": 48}))
    conversation.take(f"change {subject} = 5")
    assert conversation.consultation.answers == {"sky": "dark", "wind": 5}


def test_words_that_fit_two_questions_are_refused():
    (refusal,) = Conversation(abduce.load("trial").consult()).take("change defendant have")
    assert refusal.text.startswith("Which do you mean: whether the defendant has a motive or whether")


def test_find_and_most_probable():
    kb = abduce.loads(
        "ask a: yes/no\nask b: yes/no\ntable a: yes 0.3\ntable b given a\n when yes: yes 0.9\n when no: yes 0.2\ngoal a"
    )
    conversation = Conversation(kb.consult())
    # 0.3 × 0.9 + 0.7 × 0.2, and 0.7 × 0.8
    assert conversation.take("find probability(b)")[0].goals[0].lines[0].value == "0.41"
    line = conversation.take("most probable")[0].goals[0].lines[0]
    assert (line.value, line.certainty.number) == ("not a and not b", "0.56")
    assert kb.run({"b": True}).most_probable(["a"]) == ({"a": True}, pytest.approx(0.27 / 0.41))
    assert kb.run({"b": True}).find("1 - probability(a)").value == pytest.approx(0.14 / 0.41)


PARCEL = """
ask sender: text "Who is sending it?"
ask size: one of s, xl "How big is it, {sender}?"
    value s "small"
    value xl "very large" also "huge"
ask posted: date "When was it posted?"
goal sender, size, posted
"""


def test_at_a_text_question_a_command_stands_alone_or_follows_a_colon():
    conversation = Conversation(abduce.loads(PARCEL).consult())
    for line in ("why?", ":show size"):
        conversation.take(line)
        assert conversation.question.name == "sender"
    (remark,) = conversation.take("Change Ltd")
    assert "start with a colon" in remark.text
    assert conversation.consultation.answers == {"sender": "Change Ltd"}


def test_people_see_labels_and_dates_in_words():
    conversation = Conversation(abduce.loads(PARCEL).consult({"sender": "Ann"}))
    assert conversation.news().menu == ("small", "very large")
    assert conversation.question.choices == (("s", "small"), ("xl", "very large"))
    assert conversation.take("huge") == [MessageView("very large", "echo")]
    assert conversation.take("2024-04-06") == [MessageView("6 April 2024", "echo")]
    assert conversation.news().goals[1].lines[0].value == "very large"
    assert conversation.take("answers")[0].rows[1] == ("size", "How big is it, Ann?", "very large")
    (comparison,) = conversation.take("what if size = small")
    assert comparison.goals[1][2:4] == ("very large", "small")


def test_why_after_the_results_goes_deeper_each_time_until_an_answer_changes(conversation):
    conversation.take("dark")
    conversation.news()
    outcome = conversation.consultation.outcome
    levels = [str(outcome.why(level=level)) for level in range(2)]
    assert len(set(levels)) == 2
    for line in ("why", "why coat"):
        assert [str(conversation.take(line)[0]) for _ in levels] == levels
    conversation.take("change sky = clear")
    conversation.news()
    assert str(conversation.take("why coat")[0]) == str(conversation.consultation.outcome.why())


SIGNS = """
ask signs: any of salt, pepper, salt-and-vinegar, fish-and-chips
ask pair: any of left, right
ask sound: one of rapid-clicks, silence value rapid-clicks "rapid clicking" also "clicks"
ask health: one of healthy, ill
ask sure: yes/no
goal signs, pair, sound, health, sure
"""


def asking(goal):
    return Conversation(abduce.loads(SIGNS).consult(goals=[goal]))


@pytest.mark.parametrize(
    ("goal", "typed", "meant"),
    [
        ("signs", "salt and pepper", ["salt", "pepper"]),
        ("signs", "salt and vinegar", ["salt-and-vinegar"]),
        ("signs", "pepper, and fish and chips and salt", ["salt", "pepper", "fish-and-chips"]),
        *[("signs", each, []) for each in ("no", "neither")],
        *[("pair", each, ["left", "right"]) for each in ("all", "both")],
        *[("sure", each, True) for each in ("definitely", "certainly", "sure")],
        *[("sure", each, "yes 0.6") for each in ("likely", "I think so")],
        *[("sure", each, "no 0.6") for each in ("unlikely", "I don't think so")],
    ],
)
def test_answers_as_people_type_them(goal, typed, meant):
    (conversation := asking(goal)).take(typed)
    assert conversation.consultation.answers == {goal: meant}


@pytest.mark.parametrize(
    ("goal", "typed", "said", "unsaid"),
    [
        ("signs", "yes", "Which of them?", "command"),
        ("signs", "both", "not one of the values", "command"),
        ("sound", "it never clicks", "not one of the values", "Enter"),
        ("sound", "black", "not one of the values", "command"),
        ("sound", "bakc", "the command `back`", "Enter"),
        ("health", "unhealthy", "not one of the values", "Did you mean"),
    ],
)
def test_what_is_not_guessed_at(goal, typed, said, unsaid):
    (refusal,) = asking(goal).take(typed)
    assert said in refusal.text and unsaid not in refusal.text


def test_a_reply_that_holds_one_value_is_offered_back():
    conversation = asking("sound")
    assert conversation.take("it just clicks") == [MessageView("Rapid clicking? Enter to agree")]
    assert conversation.consultation.answers == {}
    conversation.take("")
    assert conversation.consultation.answers == {"sound": "rapid-clicks"}
    assert conversation.take("what if it gives silence")[0].text == "What if sound is silence? Enter to agree"
    assert conversation.take("")[0].goals[0].after == "silence"
    assert conversation.take("what if")[0].rows[0].name == "sound"


def test_a_file_gets_a_name_and_an_extension(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    conversation = Conversation(abduce.load("rain").consult())
    assert conversation.take("report monday") == [Request("report", "monday.html")]
    assert "rain.json" in conversation.take("save")[0].text
    assert conversation.take("") == [Request("save", "rain.json")]


@pytest.mark.parametrize("name", ["rain", "car-network"])
def test_help_fits_a_small_screen_and_has_network_commands_only_for_a_network(name, cli):
    shown = cli("consult", name, stdin="help\nquit\n").out.partition("> help\n")[2].partition("> quit")[0]
    assert sum(len(line) // 81 + 1 for line in shown.splitlines()) <= 22
    assert shown.startswith("why") and ("independent" in shown) == (name == "car-network")

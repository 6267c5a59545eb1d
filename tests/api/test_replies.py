"""However it got there, a consultation stands as a fresh one would with the same answers and replies."""

import json
import pickle
import pickletools
import random
from pathlib import Path

import pytest

import abduce
from abduce.api.conversation import Conversation
from abduce.model.answers import read_answer
from random_interviews import advisor, advisors, fresh_answers, random_answer, results_of


class Person:
    """Moves at random, and keeps their own record of all that they have said."""

    def __init__(self, kb, seed):
        self.kb, self.rng = kb, random.Random(seed)
        self.quick = self.rng.random() < 0.2
        self.consultation = kb.consult(quick=self.quick)
        self.volunteered, self.replies, self.reopened = {}, {}, set()
        self.questions = {}
        # What `back` may undo: the name that was changed, and the record before that.
        self.changes = []

    def move(self):
        moves = [self.answer, self.change, self.volunteer, self.back, self.keep, self.reopen, self.unpickle]
        try:
            self.rng.choices(moves, [10, 4, 1, 3, 2, 1, 0.3])[0]()
        except abduce.AnswerError:
            assert self.kb.model.requirements

    def answer(self):
        if question := self.consultation.question:
            self.questions[question.name] = question
            self.consultation.answer(answer := random_answer(self.rng, question))
            self._said(question.name, answer)

    def keep(self):
        question = self.consultation.question
        if question and question.name in self.replies:
            self.consultation.keep()
            self._said(question.name, self.replies[question.name])

    def _said(self, name, answer):
        self.replies[name] = answer
        self.reopened = set() if name in self.reopened else self.reopened

    def change(self):
        if self.replies:
            name = self.rng.choice(list(self.replies))
            self.consultation.change(name, answer := random_answer(self.rng, self.questions[name]))
            self._note_change(name)
            self._said(name, answer)

    def volunteer(self):
        put = self.consultation.question
        unasked = [
            each
            for name, each in self.kb.questions.items()
            if name not in self.replies and not each.variable.context and not (put and put.name == name)
        ]
        if unasked:
            question = self.rng.choice(unasked)
            self.questions[question.name] = question
            self.consultation.change(question.name, answer := random_answer(self.rng, question))
            self._note_change(question.name)
            self.volunteered[question.name] = answer

    def _note_change(self, name):
        self.changes.append((name, dict(self.volunteered), dict(self.replies), set(self.reopened)))

    def back(self):
        if not self.consultation.can_go_back:
            return
        name = self.consultation.back()
        if self.changes and self.changes[-1][0] == name:
            _, self.volunteered, replies, reopened = self.changes.pop()
            self.replies = {key: each for key, each in self.replies.items() if key not in self.volunteered}
            self.replies |= replies
            self.reopened = reopened | (self.reopened - replies.keys())
            return
        if name in self.volunteered:
            self.replies[name] = self.volunteered.pop(name)
        self.reopened.add(name)

    def reopen(self):
        saved = json.loads(json.dumps(self.consultation.saved_case))
        if self.rng.random() < 0.5:
            del saved["$case"]["checked"]
        self.consultation = self.kb.consult(quick=self.quick)
        assert self.consultation.resume(saved) == []
        self.changes = []

    def unpickle(self):
        self.consultation = pickle.loads(pickle.dumps(self.consultation))

    def check(self):
        kb, consultation = self.kb, self.consultation
        said = {**self.volunteered, **self.replies}
        held = {**consultation.answers, **consultation.set_aside}
        assert held.keys() - {"today"} == said.keys()
        for name, answer in said.items():
            assert stored(self.questions[name], answer) == held[name]
        waiting = {name: each for name, each in self.replies.items() if name not in self.reopened}
        fresh = fresh_answers(kb, self.volunteered, waiting, self.quick)
        if fresh is not None:
            assert consultation.answers == fresh
            assert results_of(kb.run(consultation.saved_case)) == results_of(consultation.outcome)
            assert results_of(kb.run(fresh)) == results_of(consultation.outcome)


def stored(question, answer):

    variable = question.variable
    return answer if answer is None else variable.type.to_json(variable, read_answer(variable, answer))


@pytest.mark.parametrize("name", advisors(40))
def test_after_any_moves_it_stands_as_a_fresh_consultation_would(name):
    kb = advisor(name)
    person = Person(kb, name)
    for turn in range(40):
        person.move()
        if turn % 4 == 3:
            person.check()


def test_a_reply_to_an_infer_question_gives_way_when_its_rules_can_speak():
    kb = abduce.loads("""
        ask sound: one of click, whirr
        infer cranks: yes/no "Does it crank?"
        rule: if sound is click then not cranks
        let flat = not cranks
        goal flat
    """)
    consultation = kb.consult()
    consultation.answer(None)
    consultation.answer(True)
    assert consultation.what_if({"sound": "click"})["flat"].value is True
    assert kb.run(consultation.saved_case | {"sound": "click"})["flat"].value is True
    consultation.change("sound", "click")
    assert (consultation.outcome["flat"].value, consultation.set_aside) == (True, {"cranks": True})
    assert "crank?" not in consultation.outcome.to_html()
    consultation.change("sound", "whirr")
    assert (consultation.question, consultation.outcome["flat"].value) == (None, False)
    assert kb.consult({"sound": "click", "cranks": True}).outcome["flat"].value is False


YEAR = abduce.loads("""
ask year: whole number "Which year?"
ask part: yes/no "Part of the year?"
ask started: date "When did it start?"
require year(started) = year "The date must be in {year}."
let n = year + (if part then month(started) else 0)
goal n
""")


def talk(kb, *lines):
    conversation = Conversation(kb.consult())
    for line in lines:
        conversation.news()
        conversation.take(line)
    return conversation


def test_a_require_never_blocks_a_change_on_account_of_a_later_reply():
    conversation = talk(YEAR, "2024", "yes", "2024-11-28", "change year = 2025")
    view = conversation.news()
    assert view.question.name == "started"
    assert [note.text for note in view.notes] == [
        "You answered: 28 November 2024",
        "The date must be in 2025.",
    ]
    assert conversation.take("")[0].text == "The date must be in 2025."
    conversation.take("change part = no")
    assert conversation.consultation.outcome["n"].value == 2025
    assert "does not count" in conversation.take("change started = 2025-01-01")[-1].text


def test_enter_keeps_a_reply_and_all_that_followed():
    conversation = talk(YEAR, "2024", "yes", "2024-11-28", "back", "back", "back")
    assert conversation.consultation.answers == {}
    assert conversation.news().notes[0].text == "You answered: 2024. Press Enter to keep that."
    conversation.take("")
    assert conversation.consultation.outcome["n"].value == 2035
    conversation.take("restart")
    assert conversation.consultation.set_aside == {}


ROOMS = abduce.loads("context room\nask area of room: number\nlet total = sum room (area)\ngoal total")


@pytest.mark.parametrize("volunteered", [False, True])
def test_instances_past_a_lowered_count_come_back(volunteered):
    consultation = ROOMS.consult({"room": [{"area": 3}, {"area": 4}]} if volunteered else {})
    for answer in () if volunteered else (2, 3, 4):
        consultation.answer(answer)
    for count, total in [(1, 3), (2, 7), (0, 0), (2, 7), (None, None)]:
        consultation.change("room", count)
        assert (consultation.question, consultation.outcome["total"].value) == (None, total)


def test_an_answer_volunteered_for_an_instance_does_not_change_their_number():
    consultation = ROOMS.consult()
    consultation.answer(3)
    consultation.change("room[2].area", 5)
    consultation.answer(1)
    assert consultation.question.name == "room[3].area"


def test_an_alert_beyond_the_open_question_is_not_lost():
    kb = abduce.loads("""
        ask a: yes/no
        ask b: yes/no
        ask fits: yes/no alert yes "Get help."
        let both = a and b
        goal both, fits
    """)
    consultation = talk(kb, "no", "yes", "change a = yes").consultation
    assert (consultation.question.name, consultation.alerts) == ("b", ["Get help."])
    assert consultation.done().alerts == ["Get help."]


def test_a_pickle_names_only_public_classes_and_needs_no_file(tmp_path):
    files = {
        "main.kb": 'include "more.kb"\ninfer fee: number\ndecide fee from "fees.csv"\ngoal fee',
        "more.kb": "ask size: one of small, large\nask gift: yes/no",
        "fees.csv": "size,gift,fee\nsmall,no,3\nlarge,no,5\n-,yes,0",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    consultation = abduce.load(tmp_path / "main.kb").consult()
    consultation.answer("small")
    consultation.change("size", "large")
    pickled = pickle.dumps(consultation, 2)
    for name in files:
        (tmp_path / name).unlink()
    named = {argument for code, argument, _ in pickletools.genops(pickled) if code.name == "GLOBAL"}
    assert named == {"abduce Consultation", "abduce KnowledgeBase"}
    restored = pickle.loads(pickled)
    assert (restored.kb.revision, restored.kb.files) == (consultation.kb.revision, consultation.kb.files)
    restored.answer(False)
    assert restored.outcome["fee"].value == 5
    assert [restored.back(), restored.back(), restored.answers] == ["gift", "size", {"size": "small"}]


class TestCaseFiles:
    WEIGHT = 'ask weight: number unit "{}"\nlet heavy = weight > 100\ngoal heavy\n'

    @pytest.fixture(autouse=True)
    def folder(self, tmp_path, monkeypatch, cli):
        monkeypatch.chdir(tmp_path)
        Path("a.kb").write_text(self.WEIGHT.format("kg"))
        cli("consult", "a.kb", stdin="90\nsave case.json\n")

    def test_a_number_in_another_unit_no_longer_fits(self, cli):
        Path("a.kb").write_text(self.WEIGHT.format("lb"))
        done = cli("run", "a.kb", "--case", "case.json")
        assert (done.status, "given in kg, and is now asked for in lb" in done.err) == (2, True)
        assert "What is weight?" in cli("consult", "a.kb", "--case", "case.json").out
        assert cli("run", "a.kb", "--case", "case.json", "weight=198").status == 0

    def test_a_unit_that_is_only_spelt_another_way_fits(self, cli):
        Path("a.kb").write_text(self.WEIGHT.format('kilograms" also "kg'))
        assert cli("run", "a.kb", "--case", "case.json").status == 0

    def test_a_run_remarks_only_on_results_that_have_changed(self, cli):
        assert cli("run", "a.kb", "--case", "case.json").err == ""
        for limit, is_different in [(95, False), (80, True)]:
            Path("a.kb").write_text(self.WEIGHT.format("kg").replace("100", str(limit)))
            assert ("now different" in cli("run", "a.kb", "--case", "case.json").err) == is_different

    @pytest.mark.parametrize("command", ["run", "consult"])
    def test_another_advisors_file_gets_one_sentence(self, cli, command):
        done = cli(command, "rain", "--case", "case.json")
        assert (done.status, done.err) == (
            2,
            "case.json: These answers were saved from another advisor, a.\n",
        )

    def test_a_consultation_says_which_day_it_is_judged_on(self, cli):
        Path("a.kb").write_text("ask moved: date 1900-01-01 to today\ngoal moved")
        Path("case.json").write_text('{"$case": {"today": "2020-09-01"}}')
        typed = "2021-01-01\nchange today = today\n2021-01-01\n"
        done = cli("consult", "a.kb", "--case", "case.json", "--json", stdin=typed)
        assert "judged as of 1 September 2020" in done.err
        assert json.loads(done.out)["results"]["moved"]["value"] == "2021-01-01"

    def test_a_later_format_is_refused(self):
        with pytest.raises(abduce.AnswerError, match="later version"):
            abduce.load("a.kb").run({"$case": {"format": 4}})

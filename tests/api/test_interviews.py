"""Pages, lists of names, advice, documents and scales, as a program meets them."""

import pickle
import random
import re
from html import unescape

import pytest

import abduce
from abduce.api.conversation import Conversation
from random_interviews import random_answer, random_rules, results_of

HEATING = abduce.load("heating")
HOME = {"pays-for-heating": True, "fuel": "gas"}


def person(rng):
    return {
        "age": rng.choice([3, 17, 40, 80]),
        "needs-care": rng.random() < 0.4,
        "wages": rng.choice([0, 500]),
        "other-income": rng.choice([0, 300]),
    }


def answer_for(people, question, names):
    if question.name == "person":
        return names
    found = re.fullmatch(r"person\[(\d+)\]\.(.*)", question.name)
    return people[names[int(found[1]) - 1]][found[2]] if found else HOME[question.name]


def finished(people, names, consultation=None):
    """Also gives the questions that were put."""
    consultation, put = consultation or HEATING.consult(), []
    while question := consultation.question:
        put.append(question.text)
        consultation.answer(answer_for(people, question, names))
    return consultation, put


def with_random_pages(text, rng):
    model, pages = abduce.loads(text).model, []
    for context in ("", *model.contexts):
        names = [
            name
            for name, each in model.variables.items()
            if each.askable and each.context == context and not (name in model.goals and name in model.tabled)
        ]
        rng.shuffle(names)
        while names and rng.random() < 0.85:
            size = rng.randint(1, 4)
            pages.append(f'page "P{len(pages)}" {", ".join(names[:size])}')
            names = names[size:]
    rng.shuffle(pages)
    return "\n".join([text, *pages])


@pytest.mark.parametrize("seed", range(120))
def test_pages_change_no_result(seed):
    rng, text, sheet = random.Random(seed), random_rules(seed, requires=False), {}

    def reply(question):
        return sheet.setdefault(question.name, random_answer(rng, question))

    plain, paged = abduce.loads(text).consult(), abduce.loads(with_random_pages(text, rng))
    singly, by_forms = paged.consult(), paged.consult()
    for consultation in (plain, singly):
        while question := consultation.question:
            consultation.answer(reply(question))
    while question := by_forms.question:
        questions = by_forms.page.questions if by_forms.page else [question]
        assert questions[0] == question
        by_forms.answer_page({each.name: reply(each) for each in questions})
    assert results_of(singly.outcome) == results_of(by_forms.outcome) == results_of(plain.outcome)
    assert by_forms.answers == singly.answers


@pytest.mark.parametrize("seed", range(40))
def test_a_changed_list_gives_what_a_fresh_case_gives(seed):
    rng = random.Random(seed)
    people = {name: person(rng) for name in ("Ann", "Bob", "Cy", "Di", "Ed")}
    first, then = (rng.sample(list(people), rng.randint(1, 4)) for _ in range(2))
    consultation, asked = finished(people, first)
    before = results_of(consultation.outcome)
    if seed % 2:
        consultation = HEATING.consult(consultation.saved_case)
    consultation.change("person", then)
    if seed % 3 == 0:
        consultation = pickle.loads(pickle.dumps(consultation))
    _, put = finished(people, then, consultation)
    fresh, _ = finished(people, then)
    assert consultation.answers == fresh.answers
    assert results_of(consultation.outcome) == results_of(fresh.outcome)
    assert not set(put) & set(asked)
    consultation = HEATING.consult(consultation.saved_case)
    consultation.change("person", first)
    assert (consultation.question, results_of(consultation.outcome)) == (None, before)


@pytest.fixture
def family():
    adult = {"age": 40, "needs-care": False, "wages": 500, "other-income": 0}
    return finished({"Ann": adult, "Bob": adult | {"age": 80}}, ["Ann", "Bob"])[0]


def test_a_removed_persons_answers_pass_to_nobody(family):
    family.change("person", "Ann and Cy")
    assert family.question.text == "How old is Cy?"
    assert family.set_aside['person["Bob"].age'] == 80
    assert family.back() == "person"
    assert (family.question, family.answers["person[2].age"]) == (None, 80)


def test_what_if_moves_answers_with_their_names(family):
    for outcome in (family.outcome, HEATING.run(family.answers)):
        assert outcome.what_if({"person": ["Bob"]})["grant"].value == 150 + 60
        assert outcome.what_if({"person": ["Ann"]})["grant"].value == 150


def test_renaming_keeps_the_answers(family):
    family.change("person[2].name", "Robert")
    assert family.question is None
    assert "- £60 for Robert, who is at risk from the cold" in family.outcome["grant"].advice


@pytest.mark.parametrize(("name", "answer"), [("person", "Ann, ann"), ("person[2].name", "ANN")])
def test_the_same_name_twice_is_refused(family, name, answer):
    with pytest.raises(abduce.AnswerError, match="is in the list twice"):
        family.change(name, answer)


def test_a_count_is_followed_by_each_name_and_back_reopens_the_list():
    consultation = HEATING.consult(HOME)
    consultation.answer(2)
    assert consultation.question.text == "Person 1: What is their first name?"
    consultation.answer("Ann")
    consultation.answer("Bob")
    assert consultation.page.title == "About Ann"
    assert consultation.back() == "person"
    consultation.keep()
    assert consultation.page.title == "About Ann"


def test_nothing_calls_a_named_instance_by_its_number(family):
    outcome = family.outcome
    told = [outcome.why(level=9), outcome.how(), outcome.why_not("not qualifies"), outcome.to_html()]
    told += [outcome.what_would_make("grant = 150"), outcome.how("person[1].carer")]
    for text in map(str, told):
        assert not re.search(r"(?i)person \d|\{person\}", text), text


def test_a_required_question_refuses_unknown_but_a_run_does_not():
    consultation = HEATING.consult(HOME | {"person": ["Ann"]})
    for refused in (lambda: consultation.answer(None), lambda: consultation.change("person[1].age", None)):
        with pytest.raises(abduce.AnswerError, match="needs an answer"):
            refused()
    assert HEATING.run(HOME | {"person": ["Ann"], "person[1].age": None})["qualifies"].value is None


FORM = """
ask rents: yes/no  ask rent: number 0 to 900  ask rooms: whole number  ask name: text  ask sure: yes/no "Sure, {name}?"
page "Home" "In **full**." rents, rent, rooms
page "You" name, sure
let help = (if rents then rent else 0) + rooms
goal help, sure
"""


def test_a_form_has_all_its_errors_at_once_and_none_for_a_needless_field():
    consultation = abduce.loads(FORM).consult()
    assert (consultation.page.title, consultation.page.introduction) == ("Home", "In **full**.")
    with pytest.raises(abduce.AnswerError) as refused:
        consultation.answer_page({"rents": True, "rent": 901, "rooms": "many"})
    assert [each.name for each in refused.value.refusals] == ["rent", "rooms"]
    assert consultation.answers == {}
    consultation.answer_page({"rooms": 2, "rent": 901, "rents": False})
    assert consultation.answers == {"rents": False, "rooms": 2}


def test_a_needless_field_is_set_aside_and_a_question_waits_for_the_name_that_it_shows():
    consultation = abduce.loads(FORM).consult()
    consultation.answer_page({"rents": False, "rent": 500, "rooms": 2})
    assert consultation.set_aside == {"rent": 500}
    assert [each.name for each in consultation.page.questions] == ["name"]
    consultation.answer("Jo")
    assert [each.text for each in consultation.page.questions] == ["Sure, Jo?"]
    assert abduce.loads(FORM).consult(quick=True).page is None


def test_a_document_is_offered_and_only_then_asks(family):
    assert (family.question, family.outcome.documents) == (None, {"letter": "A letter to claim the grant"})
    family.open_document("letter")
    family.answer_page({"claimant": "Ann Lee", "address": "1 High St"})
    letter = family.outcome.document("letter")
    assert "- Bob, aged 80" in letter["letter"].advice
    assert "Results" not in letter.to_html()
    assert HEATING.run(family.saved_case, goals=["letter"])["letter"].advice == letter["letter"].advice
    family.restart()
    assert list(family.outcome) == ["qualifies", "grant"]


def test_the_prompt_shows_a_document_by_itself(family):
    conversation = Conversation(family)
    for line in ("document", "Ann Lee", "1 High St"):
        conversation.news()
        conversation.take(line)
    assert conversation.news().is_documents_alone


ADVICE = """
ask pay: number  ask taxed: yes/no
let due = pay * 2
    say "Always."
    say "Taxed." if taxed
    say unknown "Ring us."
goal due
"""


def test_advice_asks_what_its_condition_needs_and_says_when_it_is_left_out():
    kb = abduce.loads(ADVICE)
    assert kb.consult({"pay": 1}).question.name == "taxed"
    assert kb.consult({"pay": None}).question is None
    assert kb.run({"pay": 1, "taxed": True})["due"].advice == ("Always.", "Taxed.")
    assert (kb.run({"pay": 1, "taxed": False})["due"].advice, kb.run()["due"].advice) == (
        ("Always.",),
        ("Ring us.",),
    )
    assert [notice.kind for notice in kb.run({"pay": 1}).notices] == ["incomplete"]


def test_a_saved_answer_follows_its_question_to_a_new_name():
    old = abduce.loads('ask pay: number unit "£" goal pay').consult()
    old.answer(5)
    new = abduce.loads('ask wages: number unit "£" was pay goal wages')
    assert new.consult(old.saved_case).answers == new.run({"pay": 5}).answers == {"wages": 5}
    with pytest.raises(abduce.AnswerError, match="given in £"):
        abduce.loads('ask wages: number unit "€" was pay goal wages').run(old.saved_case)


SCALE = """
scale "sangat yakin" 1, "yakin" 0.8, "maybe" 0.3, "tidak tahu" 0
ask spots: yes/no  ask leaf: one of wilting, green  ask adult: yes/no
infer blast: yes/no
rule: if spots then blast cf 0.5
rule: if leaf is wilting then blast cf 0.5
goal blast, adult
"""


@pytest.mark.parametrize(
    ("answers", "cf"),
    [({"spots": "Yakin"}, 0.4), ({"spots": "maybe"}, 0.15), ({"spots": "tidak tahu"}, 0), ({"spots": 0.6}, 0.3),
     ({"leaf": "wilting yakin"}, 0.4), ({"leaf": "wilting sangat yakin"}, 0.5)],
)  # fmt: skip
def test_the_words_of_a_scale_are_answers(answers, cf):
    assert abduce.loads(SCALE).run(answers)["blast"].beliefs.get("yes", 0) == pytest.approx(cf)


def test_a_scale_is_offered_only_where_certainty_can_matter():
    questions = abduce.loads(SCALE).questions
    assert questions["spots"].values == ("sangat yakin", "yakin", "maybe", "tidak tahu", "no")
    assert questions["adult"].values == ("yes", "no")


PIECES = [
    *"*_`[]()<>#!&\\-+=~|:.", "**", "1.", "2)", " ", "a", "b", "http://x.org", "www.x.org", "mailto:a@b.c", "&amp;",
    "<b>", "[x](http://e.org)", "{t}", "---", "```", "[bold]", "    ", "é",
]  # fmt: skip
TEMPLATES = [
    "{t}",
    "Dear {t},",
    "**To {t} now**",
    "- {t}",
    "Here`s {t}",
    "\\\\` {t} and ``a`b`` {t}",
    "# On {t} now",
    "a\\n{t}\\nb",
    "[see {t} here](https://example.org)",
]


def tags_in(html):
    return re.findall(r"<(\w+)", re.search(r'<div class="prose advice">.*?</div>', html, re.DOTALL)[0])


@pytest.mark.parametrize("template", TEMPLATES)
def test_what_a_person_typed_stays_text(template, tmp_path, cli):
    (path := tmp_path / "t.kb").write_text(
        f'ask t: text\nlet x = t is known say "{template}"\ngoal x', encoding="utf-8"
    )
    kb, rng = abduce.load(path), random.Random(template)
    plain = tags_in(kb.run({"t": "word"}).to_html())
    for turn in range(150):
        outcome = kb.run({"t": "".join(rng.choices(PIECES, k=rng.randint(1, 5))) + rng.choice(["", "z"])})
        if not (typed := " ".join((outcome["t"].value or "").split())):
            continue
        html = outcome.to_html()
        assert tags_in(html) == plain, typed
        advice = re.search(r'<div class="prose advice">.*?</div>', html, re.DOTALL)[0]
        assert typed in unescape(re.sub("<[^>]*>", "", advice)), typed
        if turn < 15:
            shown = cli("run", path, f"t={typed}").out.partition("Why")[0]
            assert typed in " ".join(shown.split()), typed


def test_too_many_pairs_are_refused():
    kb = abduce.loads("context p ask a of p: number let n of p = count other p (a > this a) goal n")
    assert kb.run({"p": [{"a": at} for at in range(100)]})["p[1].n"].value == 99
    with pytest.raises(abduce.AbduceError, match="pairs of instances"):
        kb.run({"p": 5000})


CROWD = """
context p  ask a of p: whole number 0 to 3  ask ill of p: yes/no  ask b of p: number 0 to 9 default 2
let place of p = count other p (a > this a) + count earlier p (b = this b)
let carer of p = not ill and some other p (ill and a >= this a)
infer paid of p: yes/no default no
rule: if ill unless place > 1 then paid
rule: if a > 1 unless carer then paid
goal paid, place
"""


@pytest.mark.parametrize("seed", range(40))
def test_a_crowd_is_asked_more_roughly_but_gets_the_same_results(seed, monkeypatch):
    rng = random.Random(seed)
    choices = {"a": [0, 1, 3, None], "ill": [True, False, None], "b": [2, 5, None]}
    sheet = {f"p[{at}].{name}": rng.choice(each) for at in (1, 2, 3) for name, each in choices.items()} | {
        "p": 3
    }
    expected = results_of(abduce.loads(CROWD).run(sheet))
    monkeypatch.setattr("abduce.engine.lets._MOST_SIBLINGS_WEIGHED", 0)
    consultation = (kb := abduce.loads(CROWD)).consult()
    while question := consultation.question:
        consultation.answer(sheet[question.name])
    assert results_of(consultation.outcome) == results_of(kb.run(sheet)) == expected


def test_reasons_give_each_answer_in_the_words_that_it_was_given_in():
    kb = abduce.loads("""scale "sure" 0.8, "a little" 0.4
        ask signs: any of spots, wilt label "the signs"  infer ill: yes/no  goal ill
        rule: if signs is spots then ill cf 0.5
        rule: if signs is wilt then ill cf 0.5""")
    assert "spots (sure) and wilt (a little)" in str(kb.run({"signs": "spots sure, wilt a little"}).why())


def test_the_working_names_both_of_two_instances_and_a_reason_names_a_list():
    kb = abduce.loads("""context kid named by name "Who?"  ask name of kid: text  ask age of kid: number
        let rank of kid = count other kid (age > this age)  let many = count kid > 1  goal many""")
    outcome = kb.run({"kid": [{"name": "Ann", "age": 6}, {"name": "Bob", "age": 9}]})
    assert "age (Bob) is above age (Ann)" in str(outcome.how("kid[1].rank"))
    assert "Who? Ann and Bob" in str(outcome.why(level=1))


AGES = abduce.loads("""context person 0 to 6 named by name "Who?"
    ask name of person: text  ask age of person: whole number  ask school of person: text
    let total = sum person (age)  let eldest of person = not some other person (age > this age)
    document slip of person "Slip for {person}" say "{school}"
    goal total, eldest""")


def aged(*answers, **options):
    consultation = AGES.consult(**options)
    for answer in answers:
        consultation.answer(answer)
    return consultation


def test_replies_follow_the_names_that_a_source_gives():
    consultation = aged(40, 8, sources={"person": lambda _: ["Ann", "Bob"]})
    assert (consultation.outcome["total"].value, consultation.set_aside) == (48, {})
    for listed in (["Bob"], [{"name": "Bob"}]):
        assert (
            AGES.run(consultation.saved_case, sources={"person": lambda _, now=listed: now})["total"].value
            == 8
        )


@pytest.mark.parametrize("first", [["Ann, Bob"], [2, "Ann", "Bob"]])
def test_a_new_list_beside_a_saved_case_takes_the_answers_of_its_names(first, cli, tmp_path):
    consultation = aged(*first, 40, 8)
    saved = consultation.saved_case
    assert AGES.run(saved | {"person": ["Bob"]})["total"].value == 8
    assert AGES.run(saved | {"person": "Bob, Ann"})["person[2].eldest"].value is True
    assert AGES.run(saved | {"person": 0})["total"].value == 0
    with pytest.raises(abduce.AnswerError, match=r"person\[1\].name is answered twice"):
        AGES.run(consultation.answers | {"person": ["Bob", "Ann"]})
    consultation.resume({"person": ["Bob"]})
    assert consultation.outcome["total"].value == 8
    consultation.resume(aged("Cy").saved_case)
    assert consultation.outcome["total"].value is None


def test_what_if_compares_each_person_with_themselves():
    (view,) = Conversation(aged("Ann, Bob", 40, 8)).take("what if person = Bob")[-1:]
    assert [(each.heading, each.before, each.after) for each in view.goals[1:]] == [
        ("Eldest (Ann)", "yes", "not there"),
        ("Eldest (Bob)", "no", "yes"),
    ]


def test_someone_who_returns_by_a_count_has_their_answers_and_no_name_comes_twice():
    consultation = aged("Ann, Bob, Cy", 40, 8, 1)
    consultation.change("person", "Ann, Cy")
    consultation.change("person", 3)
    consultation.answer("bob")
    assert (consultation.question, consultation.outcome["total"].value) == (None, 49)
    consultation.change("person", 2)
    consultation.change("person[2].name", "Bob")
    consultation.change("person", 3)
    assert (consultation.question.name, "twice" in consultation.refusal) == ("person[3].name", True)


def test_one_persons_document_asks_only_their_questions_and_never_becomes_anothers():
    consultation = aged("Ann, Bob", 40, 8)
    consultation.open_document("person[2].slip")
    assert consultation.question.name == "person[2].school"
    consultation.change("person", "Bob")
    assert consultation.question is None
    with pytest.raises(abduce.LoadError, match="title cannot show a variable"):
        abduce.loads('ask to: text document letter "To {to}" say "Hello." goal to')

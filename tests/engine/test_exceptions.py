"""`unless`, `assuming` and defaults: nothing is assumed in silence."""

import random
import re
from itertools import product

import pytest

import abduce
from random_kbs import ANSWERS, random_kb

FIRM = {
    "yes/no": [True, False],
    "one": ["red", "green", "blue"],
    "any": ["none", "red", "green", "blue", "red, green", "red, blue", "green, blue", "red, green, blue"],
    "number": [0, 1, 2, 3, 4, 5, 6, 7, 8, 10],
}
DRUG = """
ask infected: yes/no ask allergic: yes/no infer give: yes/no default no goal give
rule drug: if infected {clause} then give
"""


def completions(made, case, most=60):
    open_ = [name for name in made.questions if case.get(name) is None]
    choices = [ANSWERS[made.kinds[name]] + FIRM[made.kinds[name]] for name in open_]
    return [case | dict(zip(open_, map(made.rng.choice, choices), strict=True)) for _ in range(most)]


def without_defaults(made):
    made.declarations = [re.sub(r" default \w+ cf [\d.]+", "", each) for each in made.declarations]


@pytest.mark.parametrize("seed", range(150))
def test_no_answers_make_an_exception_hold_that_a_rule_went_past(seed):
    made = random_kb(seed)
    without_defaults(made)
    exceptions = [made.condition(1) for _ in range(4)]
    for index, exception in enumerate(exceptions):
        made.declarations += [f"infer went{index}: yes/no", f"let held{index} = count({exception})"]
        made.rules.append(f"rule: if 1 = 1 unless {exception} then went{index}")
    kb = abduce.loads(made.text)
    for _ in range(4):
        case = made.case(0.7)
        passed = [index for index in range(4) if kb.run(case)[f"went{index}"].value]
        for fuller in completions(made, case, 15) if passed else ():
            assert all(kb.run(fuller)[f"held{index}"].value != 1 for index in passed), (case, fuller)


@pytest.mark.parametrize("seed", range(150))
def test_a_default_whose_answer_changes_a_result_is_listed(seed):
    made = random_kb(seed)
    for index in range(5):
        if "default" not in made.declarations[-10 + index]:
            made.declarations[-10 + index] += made.default(made.kinds[f"q{index}"], 0.6)
    kb = abduce.loads(made.text)
    for _ in range(4):
        case = made.case(0.5)
        outcome = kb.run(case)
        for name in (f"q{index}" for index in range(5)):
            if kb.model.variables[name].default and case.get(name) is None and name not in outcome.assumed:
                for answer in FIRM[made.kinds[name]]:
                    other = kb.run(case | {name: answer})
                    assert [(each.value, round(each.cf, 7)) for each in other.values()] == [
                        (each.value, round(each.cf, 7)) for each in outcome.values()
                    ], (case, name, answer)


@pytest.mark.parametrize("seed", range(100))
def test_no_answers_would_is_said_only_where_enumeration_agrees(seed):
    made = random_kb(seed, questions=3, inferred=3)
    kb, rng = abduce.loads(made.text), random.Random(seed)
    goal, case = made.goals[0], made.case(0.8)
    claims = {"yes/no": [goal, f"not {goal}"], "number": []}.get(made.kinds[goal], [f"{goal} is red"])
    for claim in claims:
        suggestions = kb.run(case).what_would_make(claim)
        if suggestions.fewest and not suggestions.changes:
            cases = list(product(*(FIRM[made.kinds[name]] for name in made.questions)))
            for answers in rng.sample(cases, min(len(cases), 150)):
                value = kb.run(dict(zip(made.questions, answers, strict=True)))[goal].value
                if made.kinds[goal] == "yes/no":
                    assert value is not (claim == goal), answers
                else:
                    assert value != "red" and "red" not in (value or ()), answers


def test_an_open_exception_gives_a_notice_and_keeps_the_default_out():
    outcome = abduce.loads(DRUG.format(clause="unless allergic")).run({"infected": True, "allergic": None})
    (notice,) = outcome.notices
    assert (outcome["give"].value, outcome.assumed, notice.kind) == (None, [], "incomplete")
    assert "rule drug" in notice.message
    assert "answer for allergic" in notice.message


@pytest.mark.parametrize(
    ("allergic", "give", "assumed"),
    [(None, True, ["allergic"]), (0.1, True, ["allergic"]), (False, True, []), (True, False, ["give"])],
)
def test_assuming_goes_ahead_and_says_so(allergic, give, assumed):
    kb = abduce.loads(DRUG.format(clause="assuming not allergic"))
    outcome = kb.run({"infected": True, "allergic": allergic})
    assert (outcome["give"].value, outcome.assumed, outcome.notices) == (give, assumed, [])


@pytest.mark.parametrize("clauses", ["unless b assuming c", "assuming c unless b"])
def test_a_rule_may_have_both_clauses(clauses):
    kb = abduce.loads(f"ask b: yes/no ask c: yes/no infer x: yes/no goal x rule: if 1 = 1 {clauses} then x")
    cases = [{"b": False}, {"b": False, "c": False}, {"c": True}]
    assert [kb.run(case)["x"].value for case in cases] == [True, None, None]


def test_a_question_is_asked_that_can_only_rule_an_exception_out():
    consultation = abduce.loads("""
        ask a: yes/no ask b: yes/no infer severe: yes/no infer home: yes/no goal home
        rule: if a and b then severe
        rule: if 1 = 1 unless severe then home
    """).consult({"a": None})
    assert consultation.question.name == "b"
    assert "severe" in str(consultation.why())
    consultation.answer(False)
    assert consultation.outcome["home"].value is True


@pytest.mark.parametrize(
    ("exception", "case", "goes_ahead"),
    [
        ("score >= 5", {"a": False}, True),
        ("score >= 5", {"a": True}, None),
        ("count(a, b) = 2", {"a": False}, True),
        ("1 / n > 5", {"n": 0}, None),
        ("n > 9", {"n": "high"}, None),
        ("n < 5", {"n": "high"}, True),
        ("n < 5", {"n": "7 cf 0.1"}, None),
        ("clash", {"a": True, "b": True}, None),
        ("not cleared", {"a": True}, True),
        ("uncleared", {"a": False, "b": False}, None),
        ("band is top", {"a": False}, True),
        ("band is low", {"a": True}, True),
        ("band is low", {"b": False}, True),
        ("band is low", {"b": True}, None),
    ],
)
def test_what_is_ruled_out(exception, case, goes_ahead):
    kb = abduce.loads(f"""
        ask a: yes/no ask b: yes/no ask n: number 0 to 10 term high = rise(6, 8)
        infer score: number by sum rule: if a then score = 3 rule: if b then score = 2
        infer clash: yes/no rule: if a then clash rule: if b then not clash
        infer cleared: yes/no rule: if a or b then cleared
        let uncleared = not cleared
        infer band: one of top, low by first rule: if a then band is top rule: if b then band is low
        infer x: yes/no goal x rule: if 1 = 1 unless {exception} then x
    """)
    assert kb.run(case)["x"].value is goes_ahead


@pytest.mark.parametrize("exception", ["at least 2 of (hint, b, n is high)", "named"])
def test_parts_that_could_hold_only_together_are_not_ruled_out(exception):
    """With b, the degree for is the second highest of 0.15, 1 and 0.25, and against it -0.15."""
    kb = abduce.loads(f"""
        ask b: yes/no ask n: number term high = rise(4, 8)
        infer hint: yes/no rule: if 1 = 1 then hint cf 0.15
        let named = at least 2 of (hint, b, n is high)
        infer x: yes/no goal x rule: if 1 = 1 unless {exception} then x
    """)
    assert [kb.run({"n": 5, "b": b})["x"].value for b in (None, True, False)] == [None, None, True]
    assert kb.run({"n": 5}).missing == ["b"]


GRADED = {
    "odds": "infer p: yes/no by odds prior 0.4 rule: if not go then p ls 2",
    "table": "infer p: yes/no table p: yes 0.4",
    "term": "let t = 4 term big = rise(0, 10) let p = t is big",
}
EITHER = """
ask go: yes/no ask w: yes/no ask z: yes/no infer r: yes/no infer g: yes/no goal g
rule: if w then not r cf 0.9
rule: if z then r cf 0.85
"""


@pytest.mark.parametrize("graded", GRADED.values(), ids=GRADED)
def test_a_weak_alternative_can_still_lift_a_probable_one(graded):
    """With z, r is -1/3. The degree for `p or r` is then 0.4, and against it the lower of 0.6 and 1/3."""
    kb = abduce.loads(f"{EITHER} {graded} rule: if go unless p or r then g")
    case = {"go": True, "w": True}
    assert [kb.run(case | {"z": z})["g"].value for z in (None, True, False)] == [None, None, True]
    assert kb.run(case).missing == ["z"]
    assert "answer for z" in kb.run(case).notices[0].message
    trusting = abduce.loads(f"{EITHER} {graded} rule: if go assuming not p and not r then g")
    assert ["r" in trusting.run(case | {"z": z}).assumed for z in (None, False)] == [True, False]


def graded_kb(rng):
    """Conditions on what is partly true, beside cfs that answers can move without making them hold."""
    lines = [f"ask {name}: yes/no" for name in "abcd"]
    for name in "pq":
        chance, sign = rng.choice([0.3, 0.4, 0.6, 0.7]), rng.choice("abcd")
        forms = [
            f"infer {name}: yes/no by odds prior {chance} rule: if {sign} then {name} ls 1.2",
            f"infer {name}: yes/no table {name}: yes {chance}",
            f"let {name}-size = {chance} term big = rise(0, 1) let {name} = {name}-size is big",
        ]
        lines.append(rng.choice(forms))
    for name in "rs":
        sign, (first, second) = rng.choice([1, -1]), rng.sample("abcd", 2)
        lines.append(f"infer {name}: yes/no rule: if {first} then {name} cf {0.9 * sign}")
        lines.append(f"rule: if {second} then {name} cf {rng.choice([-0.85, -0.87, -0.95]) * sign}")

    def condition(names, depth):
        if not depth:
            return rng.choice(["", "not "]) + rng.choice(names)
        parts = [condition(names, rng.randrange(depth)) for _ in range(3)]
        return rng.choice(
            ["({} or {})", "({} and {})", "not ({} and {})", "at least 2 of ({}, {}, {})"]
        ).format(*parts)

    lines += [f"let {name} = not not {condition('pqrs', 1)}" for name in "mn"]
    for index in range(8):
        exception = condition("pqrsrsmna", 2)
        lines.append(
            f"infer went{index}: yes/no goal went{index} rule: if 1 = 1 unless {exception} then went{index}"
        )
    return abduce.loads("\n".join(lines))


@pytest.mark.parametrize("seed", range(40))
def test_a_rule_that_passes_an_unless_is_never_stopped_by_further_answers(seed):
    kb = graded_kb(random.Random(seed))
    passed = {}
    for answers in product([None, True, False], repeat=4):
        outcome = kb.run(dict(zip("abcd", answers, strict=True)))
        passed[answers] = {name for name, result in outcome.items() if result.value}
    for answers, rules in passed.items():
        for fuller in product(*([True, False] if each is None else [each] for each in answers)):
            assert rules <= passed[fuller], (answers, fuller)


@pytest.mark.parametrize(
    ("exception", "asked"),
    [
        ("net > 50", []),
        ("net > limit", []),
        ("net - limit > 0", []),
        ("due", []),
        ("amount * count(has, has) > 50", []),
        ("first-net > 50", []),
        ("assumed-net > 50", []),
        ("first-net is known", []),
        ("net > limit or b", ["b"]),
        ("due-or-b", ["b"]),
        ("severe", []),
        ("mild", ["b"]),
        ("score > 5", ["b"]),
    ],
)
def test_nothing_is_asked_for_what_an_unknown_has_left_unsettled_for_good(exception, asked):
    text = f"""
        ask has: yes/no ask amount: number ask limit: number ask b: yes/no
        let net = 100 - (if has then amount else 0) let due = net > 50 let due-or-b = net > limit or b
        infer first-net: number by first default 0 rule: if has then first-net = amount
        infer assumed-net: number default 0 rule: if has then assumed-net = amount
        infer severe: yes/no rule: if has and b then severe rule: if has then severe cf 0.5
        infer mild: yes/no rule: if has and b then mild
        infer score: number by sum rule: if has then score = 3 rule: if b then score = 3
        infer x: yes/no goal x rule: if 1 = 1 unless {exception} then x
        let bill = 1 goal bill if {exception}
    """
    assert abduce.loads(text).run({"has": None}).missing == asked


@pytest.mark.parametrize("seed", range(60))
def test_every_question_that_could_settle_an_exception_is_asked(seed):
    made = random_kb(seed, inferred=3)
    made.declarations += ["infer went: yes/no", f"let due = 1 goal due if {made.condition(1)}"]
    made.rules.append(f"rule: if 1 = 1 unless {made.condition(1)} then went")
    made.goals = ["went"]
    kb = abduce.loads(made.text)
    for _ in range(3):
        case, consultation = made.case(0.7), kb.consult()
        while question := consultation.question:
            consultation.answer(case.get(question.name))
        assert consultation.outcome.to_dict()["results"] == kb.run(case).to_dict()["results"], case


def test_two_defaults_that_deny_each_other_conflict():
    outcome = abduce.loads("""
        ask quaker: yes/no ask republican: yes/no infer pacifist: yes/no goal pacifist
        rule q: if quaker unless not pacifist then pacifist
        rule r: if republican unless pacifist then not pacifist
    """).run({"quaker": True, "republican": True})
    assert [notice.kind for notice in outcome.notices] == ["contradiction"]


HIDDEN = """
ask infected: yes/no ask pregnant: yes/no default no ask allergic: yes/no infer give: yes/no goal give
rule: if infected then give cf 0.8
rule: if pregnant or allergic then not give
"""


def test_a_default_is_listed_where_it_could_matter_and_only_there():
    kb = abduce.loads(HIDDEN)
    assert kb.run({"infected": True}).assumed == ["pregnant"]
    assert kb.run({"infected": True, "allergic": True}).assumed == []


def test_a_result_that_rests_on_an_assumption_is_not_called_certain():
    outcome = abduce.loads(DRUG.format(clause="assuming not allergic")).run({"infected": True})
    assert outcome["give"].cf == 1
    assert "1 certain" not in outcome.to_html()


ADVICE = """
ask pneumonia: yes/no ask weight: number {default} let dose = weight * 40
infer treat: yes/no say "Give {{dose}} mg." goal treat rule: if pneumonia then treat
"""


def test_advice_with_a_gap_gives_way_to_a_notice():
    outcome = abduce.loads(ADVICE.format(default="")).run({"pneumonia": True})
    (notice,) = outcome.notices
    assert (outcome["treat"].advice, notice.kind) == ((), "incomplete")
    assert "dose" in notice.message
    assert "weight" in notice.message


def test_a_default_behind_a_figure_in_advice_is_listed():
    outcome = abduce.loads(ADVICE.format(default="default 70")).run({"pneumonia": True})
    assert (outcome["treat"].advice, outcome.assumed) == (("Give 2800 mg.",), ["weight"])


def test_a_denial_that_comes_first_can_be_reached():
    kb = abduce.loads(
        "ask debt: yes/no infer approve: yes/no by first goal approve rule: if debt then not approve"
    )
    assert kb.run({"debt": False}).what_would_make("not approve").changes == [{"debt": True}]


@pytest.mark.parametrize(
    ("type_", "first", "second"), [("yes/no", "x", "not x"), ("one of p, q", "x is p", "x is q")]
)
def test_a_quick_consultation_tries_what_would_rule_the_leader_out(type_, first, second):
    kb = abduce.loads(
        f"ask a: yes/no ask b: yes/no infer x: {type_} goal x rule: if a then {first} rule: if b then {second}"
    )
    assert kb.consult({"a": True}, quick=True).question.name == "b"


def test_masses_above_1_are_refused():
    with pytest.raises(abduce.LoadError, match=r"add up to 1\.1"):
        abduce.loads("""
            ask w: yes/no infer who: one of a, b by dempster-shafer goal who
            rule: if w then who is a cf 0.8 and who is b cf 0.3
        """)


def test_a_term_leaves_out_the_foot_of_its_slope():
    kb = abduce.loads(
        "ask t: number term high = rise(38, 40) let above = t > 38 let at = t = 38 goal above, at"
    )
    assert [result.value for result in kb.run({"t": "high"}).values()] == [True, False]

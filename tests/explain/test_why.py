import pytest

import abduce

KB = abduce.loads("""
    ask feathers: yes/no label "it has feathers"
    ask swims: yes/no label "it swims"
    ask size: one of small, large
    ask weight: number unit "kg"
    ask caged: yes/no
    let heavy = weight > 20
    infer bird: yes/no
    infer wader: yes/no
    infer animal: one of penguin, duck, emu, bat
    goal animal

    rule feathered: if feathers then bird
    rule wet: if bird and swims and not heavy then wader cf 0.9 because "Swimmers live by water."
    rule p: if wader and size is large then animal is penguin cf 0.8
    rule d: if wader unless caged then animal is duck cf 0.5
    rule e: if bird and weight > 30 then animal is emu cf 0.7
""")


def test_why_climbs_one_step_each_time_and_starts_again_at_the_next_question():
    consultation = KB.consult({"feathers": 0.8})
    assert str(consultation.why()).splitlines() == [
        "Knowing whether it swims helps to find out whether “wader” is true.",
        "└─ Rule wet",
        "   ├─ known: bird (0.8)",
        "   ├─ being asked: it swims",
        "   ├─ still to find: not heavy",
        "   ├─ then wader (cf 0.9)",
        "   └─ “Swimmers live by water.”",
    ]
    second = consultation.why()
    assert second.to_list()[0]["rule"] == "p"
    assert str(second).endswith("animal is a goal of this consultation.")
    consultation.answer("yes")
    assert "being asked: weight is above 20 kg" in str(consultation.why())


BIRD = {"feathers": True, "swims": True, "weight": 5, "size": "large", "caged": False}


@pytest.mark.parametrize(
    ("changes", "subject", "ending"),
    [
        ({"feathers": False}, "animal is penguin", ["That requires", "It has feathers"]),
        ({"swims": None}, "penguin", ["That requires", "It swims (not known)"]),
        ({"weight": 25}, "wader", ["That requires", "Weight: at most 20 kg (now 25 kg)"]),
        ({}, "animal is duck", ["For it, but not enough", "It has feathers"]),
        ({"caged": True}, "animal = duck", ["One way", "Caged: no (now yes)"]),
        ({}, "animal is bat", ["No rule concludes this."]),
        (
            {"swims": 0.1},
            "wader",
            ["This is because the evidence comes to only 0.1, and it takes more than 0.2."],
        ),
    ],
)
def test_why_not_follows_each_rule_down_to_what_it_lacks(changes, subject, ending):
    head, *shown = (line.step.text for line in KB.run(BIRD | changes).why_not(subject).lines())
    assert head.startswith("Why not")
    assert "\n".join(ending) in "\n".join(shown)


def test_nothing_is_required_where_there_is_another_way():
    kb = abduce.loads("""
        ask age: number ask income: number ask net: number
        let passes = age >= 60 or income < 100 let eligible = passes and net < 50 goal eligible
    """)
    lines = kb.run({"age": 70, "income": 10, "net": 10}).why_not("not eligible").lines()
    assert [line.step.text for line in lines][-5:] == [
        "One way",
        "Age: below 60 (now 70)",
        "Income: at least 100 (now 10)",
        "Another way",
        "Net: at least 50 (now 10)",
    ]


def test_a_value_that_is_only_quoted_is_not_said_to_help():
    kb = abduce.loads(
        'ask left: date ask age: number "How old were you on {left}?" label "your age" goal age'
    )
    assert str(kb.consult().why()).startswith("The question about your age mentions left")


def test_why_not_of_the_result_says_that_it_is():
    assert str(KB.run(BIRD).why_not("animal is penguin")).startswith("That is the result.")


def test_a_rule_in_english():
    assert [line[3:] for line in str(KB.rule("D")).splitlines()[1:]] == [
        "if wader",
        "unless caged",
        "then animal is duck (cf 0.5)",
    ]
    with pytest.raises(abduce.AbduceError, match="Did you mean `feathered`"):
        KB.rule("feather")


def test_why_not_a_number_follows_only_the_rules_that_would_give_it():
    kb = abduce.loads("""
        ask a: number infer b: number goal b
        rule one: if a = 1 then b = 10
        rule two: if a = 2 then b = 20
        rule three: if a = 3 then b = 30
    """)
    nodes = kb.run({"a": 1}).why_not("b > 25").to_list()
    assert [(node["rule"], node["status"]) for node in nodes if "rule" in node] == [("three", "failed")]


def test_a_part_of_a_formula_is_no_step_to_the_reader():
    kb = abduce.loads("ask worth: number let fee = 2 + (if worth > 50 then 1 else 0) goal fee")
    assert str(kb.consult().why()).startswith("Knowing worth helps to find out fee.")

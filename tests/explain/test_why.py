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
        "Whether it swims helps to find out wader, by rule wet:",
        "├─ if bird (met: 0.8)",
        "├─ and it swims ← now",
        "├─ and not heavy (still open)",
        "├─ then wader (cf 0.9)",
        "└─ “Swimmers live by water.”",
    ]
    second = str(consultation.why())
    assert "by rule p:" in second
    assert second.endswith("animal is a goal of this consultation.")
    consultation.answer("yes")
    assert "weight is above 20 kg ← now" in str(consultation.why())


BIRD = {"feathers": True, "swims": True, "weight": 5, "size": "large", "caged": False}


@pytest.mark.parametrize(
    ("changes", "subject", "lines"),
    [
        (
            {"feathers": False},
            "animal is penguin",
            [
                "Rule p needs: wader",
                "Rule wet needs: bird",
                "Rule feathered needs: it has feathers",
                "feathers was answered no",
            ],
        ),
        (
            {"swims": None},
            "penguin",
            ["Rule p needs: wader", "Rule wet needs: it swims", "swims was answered unknown"],
        ),
        ({"swims": 0.1}, "wader", ["0.1 does not pass the threshold 0.2", "swims was answered yes 0.1"]),
        (
            {"weight": 25},
            "wader",
            ["Rule wet needs: not heavy", "weight is at most 20 kg", "weight was answered 25 kg"],
        ),
        ({}, "animal is duck", ["outranked: animal is penguin (0.72)", "For: 0.45"]),
        (
            {"caged": True},
            "animal = duck",
            ["Instead, animal is penguin", "Rule d is blocked, since caged", "caged was answered yes"],
        ),
        ({}, "animal is bat", ["Instead", "No rule concludes this."]),
    ],
)
def test_why_not_follows_each_rule_down_to_its_cause(changes, subject, lines):
    head, *shown = str(KB.run(BIRD | changes).why_not(subject)).splitlines()
    assert head.startswith("Why not")
    assert len(shown) == len(lines)
    assert all(words in line for words, line in zip(lines, shown, strict=True))


def test_why_not_of_the_result_says_that_it_is():
    assert str(KB.run(BIRD).why_not("animal is penguin")).startswith("It is so")


def test_a_rule_in_english():
    assert [line[3:] for line in str(KB.rule("D")).splitlines()[1:]] == [
        "if wader",
        "unless caged",
        "then animal is duck (cf 0.5)",
    ]
    with pytest.raises(abduce.AbduceError, match="Did you mean `feathered`"):
        KB.rule("feather")

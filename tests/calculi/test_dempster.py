import pytest
from pytest import approx

import abduce

DOCTORS = """
ask first: yes/no  ask second: yes/no  ask scan: yes/no
infer illness: one of meningitis, concussion, tumour by dempster-shafer
rule a: if first then illness is tumour cf 0.01 and illness is meningitis cf 0.99
rule b: if second then illness is tumour cf 0.01 and illness is concussion cf 0.99
rule c: if scan then illness is not tumour
goal illness
"""


def test_zadehs_example_says_that_the_conflict_is_high():
    outcome = abduce.loads(DOCTORS).run({"first": True, "second": True})
    result = outcome["illness"]
    assert (result.value, result.cf, result.conflict) == ("tumour", 1, approx(0.9999))
    assert "high conflict (0.9999)" in outcome.notices[0].message
    assert "conflicts sharply" in str(outcome.why("illness"))


def test_total_conflict_is_a_contradiction():
    outcome = abduce.loads(DOCTORS).run({"first": True, "second": True, "scan": True})
    assert (outcome["illness"].value, outcome["illness"].conflict) == (None, 1)
    (notice,) = outcome.notices
    assert notice.kind == "contradiction"
    assert notice.message.endswith("no value fits rule a, rule b and rule c")


def test_a_doubtful_premise_scales_the_mass_and_a_weak_one_gives_none():
    kb = abduce.loads(DOCTORS)
    assert kb.run({"scan": 0.5})["illness"].plausibility == {"meningitis": 1, "concussion": 1, "tumour": 0.5}
    assert kb.run({"scan": 0.2})["illness"].plausibility["tumour"] == 1


def test_a_default_does_not_apply_to_a_disbelieved_value():
    kb = abduce.loads(DOCTORS.replace("by dempster-shafer", "by dempster-shafer default tumour"))
    assert kb.run().assumed == ["illness"]
    assert "Assumed by default" in str(kb.run().how())
    assert kb.run({"scan": 0.5})["illness"].value is None


def test_every_live_rule_is_asked_about():
    assert abduce.loads(DOCTORS).run({"second": False}).missing == ["first", "scan"]


def test_explanations(cases):
    kb = abduce.load(cases / "probability/dempster-shafer.kb")
    outcome = kb.run({"fever": True, "nausea": True, "culture-positive": True})
    assert outcome.notices == []
    proof = str(outcome.how("illness"))
    for line in "Conflict: 0.56", "{cold, flu}: 0.1909", "meningitis: 0.5455 to 0.6818":
        assert line in proof
    assert "Against it\n│  └─ Culture positive: yes" in str(outcome.why_not("illness is cold"))
    assert "cold: 0 to 0.4545" in str(outcome.show("illness"))
    assert "points to cold or flu" in kb.run({"fever": True, "nausea": True}).reason("illness")


def test_too_many_focal_sets_are_refused():
    values = [f"v{n}" for n in range(14)]
    rules = "".join(f"rule: if a then x is not {value} cf 0.5\n" for value in values)
    kb = abduce.loads(f"ask a: yes/no infer x: one of {', '.join(values)} by dempster-shafer {rules} goal x")
    with pytest.raises(
        abduce.AbduceError, match="for `x`, the evidence divides belief among more than 4,096"
    ):
        kb.run({"a": True})


def test_the_working_has_each_intersection_and_the_results_the_heaviest_set():
    proof = str(abduce.load("aircraft").run({"silent": True, "heavy": True, "windows": True}).how())
    assert "{a bomber, a fighter} ∩ {a bomber} = {a bomber}: 0.7 × 0.9 = 0.63" in proof
    assert "{a bomber} ∩ {an airliner} = ∅, a conflict: 0.9 × 0.95 = 0.855" in proof
    outcome = abduce.load("aircraft").run({"silent": True, "heavy": 0.3})
    # 0.7 × (1 − 0.27)
    assert "The most weight, 0.511, is on a bomber or a fighter" in str(outcome.why())

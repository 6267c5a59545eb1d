"""Each kind of claim that an explanation makes, checked by running the engine.

`ABDUCE_ADVISORS` may name a folder of further knowledge bases to hold to the same tests.
"""

import itertools
import math
import os
import random
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

import abduce
from abduce.api.files import bundled
from abduce.cases.claims import having_state
from abduce.engine.method import RuleMethod
from abduce.engine.results import is_result
from abduce.explain.basis import aim_at, fired
from abduce.explain.ways import WayFinder
from abduce.model.formulas import leaves
from abduce.model.instances import declared_name
from abduce.model.model import reachable
from abduce.web.alternatives import alternatives
from random_calculi import random_calculus
from random_interviews import random_advisor, random_answer

OTHERS = sorted(Path(os.environ["ABDUCE_ADVISORS"]).glob("*.kb")) if "ABDUCE_ADVISORS" in os.environ else []
SEEDS = int(os.environ.get("ABDUCE_SEEDS", "25"))
SUBJECTS = [*bundled(), *map(str, OTHERS), *range(SEEDS), *(f"calculus {seed}" for seed in range(SEEDS))]
on_every_kb = pytest.mark.parametrize("subject", SUBJECTS)


@cache
def load(subject):
    if isinstance(subject, int):
        return random_advisor(subject)
    return (
        abduce.loads(random_calculus(int(subject[9:])))
        if subject[:9] == "calculus "
        else abduce.load(subject)
    )


def random_reply(question, rng, is_sure):
    answer = random_answer(rng, question)
    while is_sure and answer is None:
        answer = random_answer(rng, question)
    is_doubtful = not is_sure and question.kind in ("yes/no", "one of") and answer and rng.random() < 0.25
    return (answer, rng.choice([0.1, 0.5, 0.8])) if is_doubtful else answer


def finished(consultation, rng, most=200, is_sure=False):
    for _ in range(most):
        if not (question := consultation.question):
            break
        with suppress(abduce.AnswerError):
            consultation.answer(random_reply(question, rng, is_sure))
    return consultation


@cache
def outcomes(subject, count=6):
    """Some are cut short, so that answers are missing."""
    kb, rng, found = load(subject), random.Random(subject), []
    for turn in range(count):
        consultation = finished(kb.consult(), rng, rng.choice([2, 200, 200]), is_sure=turn % 2)
        consultation.done()
        with suppress(abduce.AnswerError):
            found.append(kb.run(consultation.outcome.answers))
    return found


def tree(explanation):
    nodes = explanation.to_list()
    return nodes, [nodes[at] for at in range(len(explanation.roots))]


def children(nodes, node, *kinds):
    return [nodes[at] for at in node["children"] if nodes[at]["kind"] in kinds]


def rules_fired(outcome, goal):
    return {
        (node["line"], node["rule"]) for node in outcome.how(goal).to_list() if node.get("status") == "fired"
    }


def all_fired(case):
    methods = (each for each in case.program.methods.values() if isinstance(each, RuleMethod))
    return {
        (trial.rule.place.line, trial.rule.name or None)
        for each in methods
        for trial in fired(case.trials(each))
    }


@on_every_kb
def test_grounds_give_the_same_result_by_no_other_rule_and_assume_no_more(subject):
    kb = load(subject)
    for outcome in outcomes(subject):
        today = {"today": outcome.answers["today"]} if "today" in outcome.answers else {}
        for goal, result in itertools.islice(outcome.items(), 6):
            grounds = outcome.grounds(goal)
            again, alone = kb.run(grounds | today, [goal]), kb.run(outcome.answers, [goal])
            assert (again[goal].value, again[goal].applies) == (result.value, result.applies)
            assert again[goal].cf == pytest.approx(result.cf)
            assert set(again.assumed) <= set(alone.assumed)
            if result.value is not None:
                assert rules_fired(again, goal) <= all_fired(outcome.case)
                told = {
                    name
                    for node in outcome.why(goal).to_list()
                    if node["kind"] in ("for", "against")
                    for name in node["variables"]
                }
                given = {name for name, answer in outcome.answers.items() if answer is not None} - {"today"}
                assert told & given <= set(grounds)
            reads = {
                name
                for each in (goal, *kb.model.requirements)
                for name in kb.programs.behind(declared_name(each))
            }
            reads |= {name for gate in kb.model.gates.values() for name in kb.programs.behind(gate.variable)}
            assert set(map(declared_name, grounds)) <= reads | set(kb.model.contexts)


def test_of_two_true_alternatives_one_is_enough():
    kb = abduce.loads("ask a: yes/no ask b: yes/no ask c: yes/no let x = (a or b) and c goal x")
    assert kb.run({"a": True, "b": True, "c": True}).grounds("x") == {"a": True, "c": True}


def test_an_answer_that_only_secures_the_result_is_no_reason():
    kb = abduce.loads(
        'ask age: number ask limit: number default 5 let adult = age >= 18 goal adult require age <= limit "No."'
    )
    outcome = kb.run({"age": 30, "limit": 99})
    assert outcome.grounds("adult") == {"age": 30, "limit": 99}
    assert "limit" not in str(outcome.why(level=0)).lower()
    assert outcome.to_dict(why=True)["results"]["adult"]["grounds"] == {"age": 30, "limit": 99}


def chance_of(outcome, aim):
    belief = outcome.case.belief(aim.key)
    return (belief.con if aim.negated else belief.pro)[outcome.case.method(aim.key).values.index(aim.value)]


@on_every_kb
def test_what_speaks_for_or_against_does_so_for_the_headline(subject):
    kb = load(subject)
    for outcome in outcomes(subject):
        case, answers = outcome.case, outcome.answers
        for goal, result in itertools.islice(outcome.items(), 6):
            if result.value in (None, []) or not (aim := aim_at(case, goal)).value:
                continue
            nodes, (root, *_) = tree(outcome.why(goal))
            items, method = children(nodes, root, "for", "against"), case.method(goal)
            assert len(items) <= 5
            if isinstance(method, RuleMethod) and not method.is_ordered:
                sides = sides_by_rules(case, method, aim)
                assert all((item["variables"][0], item["kind"]) in sides for item in items if sides)
            elif goal in case.model.tabled and not kb.model.rules and not kb.model.can_assume:
                prior = chance_of(kb.run({}, [goal]), aim)
                assert all(node["prior"] == pytest.approx(prior) for node in nodes if "prior" in node)
                for (name,), kind in ((item["variables"], item["kind"]) for item in items):
                    without = kb.run({key: each for key, each in answers.items() if key != name}, [goal])
                    change = chance_of(outcome, aim) - chance_of(without, aim)
                    if abs(change) < 1e-13:
                        change = chance_of(kb.run({name: answers[name]}, [goal]), aim) - prior
                    assert (change > 0) == (kind == "for") or math.isclose(chance_of(outcome, aim), 1), name


def sides_by_rules(case, method, aim):
    """For each fired rule, all that lies behind it. A step that is left out may hide evidence on either side."""
    sides, model = set(), case.model
    for trial in fired(case.trials(method)):
        then = trial.conclusion
        if aim.value not in then.values and not method.variable.combination.concludes_sets:
            continue
        is_for = ((trial.contribution > 0) == (aim.value in then.values)) != aim.negated
        read = (leaf.variable for leaf in leaves(*trial.rule.conditions))
        for name in (*read, *model.counts_gathered(method.variable)):
            sides.add((name, "for" if is_for else "against"))
            if model.reads[name] and (not model.variables[name].label or name == aim.key):
                sides |= set(itertools.product(reachable(model.reads, model.reads[name]), ("for", "against")))
    is_all_direct = any(side == "for" for _, side in sides) and not model.contexts
    return sides if is_all_direct and len(case.trials(method)) == len(model.clauses[aim.key]) else set()


@on_every_kb
def test_what_is_blamed_for_an_unknown_result_is_the_cause(subject):
    kb, rng = load(subject), random.Random(subject)
    for outcome in outcomes(subject):
        known = {name: answer for name, answer in outcome.answers.items() if answer is not None}
        for goal in [goal for goal, result in outcome.items() if result.applies and result.value is None][:4]:
            nodes, (root,) = tree(outcome.why(goal))
            said = " ".join(node["text"] for node in children(nodes, root, "note"))
            named = [name for node in children(nodes, root, "unknown") for name in node["variables"]]
            if "because the evidence contradicts itself" in said:
                assert "contradiction" in [each.kind for each in kb.run(outcome.answers, [goal]).notices]
            if weak := re.search(r"because the evidence comes to only ([\d.]+)", said):
                assert 0 < float(weak[1]) <= kb.model.threshold + 1e-9
            if kb.model.requirements or kb.model.contexts or not kb.model.reads[goal]:
                continue
            assert set(named) <= set(kb.run(known, [goal]).missing)
            for _ in range(0 if named else 3):
                assert finished(kb.consult(known), rng).outcome[goal].value is None


def test_a_question_that_cannot_matter_is_not_blamed():
    kb = abduce.loads("""
        ask light: yes/no ask plugged: yes/no ask spill: yes/no infer dead: yes/no
        infer fault: one of battery, board goal fault
        rule: if not light then dead
        rule: if dead and not plugged then fault is battery
        rule: if spill then fault is board
    """)
    outcome = kb.run({"light": True})
    assert [node["variables"] for node in outcome.why().to_list() if node["kind"] == "unknown"] == [["spill"]]
    assert "plugged" not in outcome.reason("fault")


@on_every_kb
def test_what_is_required_holds_wherever_the_result_does(subject):
    kb, everyone = load(subject), outcomes(subject, 30)
    goals = [goal for goal in kb.goals if not kb.model.variables[goal].context]
    for outcome, goal in itertools.product(everyone[:4], goals):
        variable = kb.model.variables[goal]
        if variable.type.is_quantity and outcome[goal].applies and isinstance(outcome[goal].value, float):
            said = (
                str(outcome.why_not(f"{goal} > {outcome[goal].value:f}"))
                if variable.high > outcome[goal].value + 1
                else ""
            )
            assert "No rule concludes" not in said and "requires" not in said
        for state in variable.states[:8] if outcome[goal].applies and not kb.model.contexts else ():
            claim = having_state(goal, variable, state)
            nodes = outcome.why_not(claim).to_list()
            reached = [
                each.case for each in everyone if goal not in each.answers and is_result(each.case, claim)
            ]
            if any(node["text"] == "No rule concludes this." for node in nodes):
                assert not reached
            if any(node.get("required") for node in nodes):
                (way,) = WayFinder(outcome.case).to(claim.condition).ways
                assert all(case.degree(lack) > 0 for case in reached for lack in way.lacks)


@on_every_kb
def test_a_change_that_would_give_a_result_does_whatever_else_is_answered(subject):
    kb, rng = load(subject), random.Random(subject)
    for outcome in outcomes(subject)[:3]:
        others = [each for _, group in alternatives(outcome, list(outcome)[:3]) for each in group]
        for other in rng.sample(others, min(2, len(others))):
            found, goal = outcome.what_would_make(other.claim, 60), other.claim.variable
            lefts = [way.facts["depends_on"] for way in found.roots[0].children]
            assert list(map(bool, lefts)) == sorted(map(bool, lefts))
            for changes in [changes for changes, left in zip(found.changes, lefts, strict=False) if not left][
                :2
            ]:
                then = finished(kb.consult(outcome.what_if(changes).answers), rng).outcome
                assert then[goal].applies and is_result(then.case, other.claim)
                variable = kb.model.variables[declared_name(goal)]
                if variable.type.is_quantity and then[goal].value is not None:
                    assert variable.type.show(variable, then[goal].value) != variable.type.show(
                        variable, outcome[goal].value
                    )


def test_an_amount_that_moves_steadily_is_solved_for():
    kb = abduce.loads('ask gross: number 0 to 100000 unit "£" let net = gross * 0.78 - 10 unit "£" goal net')
    # 2410 / 0.78 is 3089.7436.
    assert kb.run({"gross": 1000}).what_would_make("net = 2400").changes == [{"gross": 3089.74}]


@on_every_kb
def test_the_rule_that_a_question_is_asked_for_is_alive_and_reads_it(subject):
    consultation, rng = load(subject).consult(), random.Random(subject)
    for _ in range(15):
        if not consultation.question:
            break
        case = consultation.bounds.case
        for root in consultation.why(0).roots:
            if "line" in root.facts and root.facts["needs"] == consultation.question.name:
                rules = [
                    rule
                    for rule, _ in case.model.clauses[root.facts["variable"]]
                    if rule.place.line == root.facts["line"]
                ]
                behind = reachable(
                    case.model.reads,
                    (
                        leaf.variable
                        for rule in rules
                        for leaf in leaves(*rule.conditions, *(then.expression for then in rule.conclusions))
                    ),
                )
                assert consultation.question.name in behind
                is_weighed = (
                    case.model.variables[root.facts["variable"]].combination.is_fuzzy
                    or case.model.signed
                    or any(then.ratios for rule in rules for then in rule.conclusions)
                )
                assert is_weighed or not all(
                    consultation.bounds.prospect(rule.condition, rule.guard).must_fail for rule in rules
                )
        finished(consultation, rng, 1)


def test_of_the_rules_that_read_a_question_the_strongest_that_it_could_fire_is_shown():
    kb = abduce.loads("""
        ask lights: yes/no infer weak: yes/no goal weak
        rule blind: if lights is unknown then weak cf 0.9
        rule hint: if not lights then weak cf 0.3
        rule sign: if not lights then weak cf 0.8
    """)
    assert kb.consult().why().to_list()[0]["rule"] == "sign"


@pytest.mark.parametrize("seed", range(20))
def test_independence_in_a_joint_table_goes_by_its_figures(seed):
    rng = random.Random(seed)
    given, a, b = rng.choice([2, 5]), [rng.randint(1, 9) for _ in "xy"], [rng.randint(1, 9) for _ in "xy"]
    cells = {
        (g, x, y): (given if g else 10 - given) * (a[g] if x else 10 - a[g]) * (b[g] if y else 10 - b[g])
        for g, x, y in itertools.product((0, 1), repeat=3)
    }
    if is_linked := seed % 2:
        cells[1, 1, 1], cells[1, 1, 0] = cells[1, 1, 1] + 1, cells[1, 1, 0] - 1
    rows = (
        f"when {', '.join(('no', 'yes')[at] for at in key)}: {count}/1000" for key, count in cells.items()
    )
    outcome = abduce.loads(
        f"ask g: yes/no ask x: yes/no ask y: yes/no goal x joint g, x, y {' '.join(rows)}"
    ).run()
    verdict = outcome.independent("x", "y", ["g"])
    assert bool(verdict) != is_linked and "By the figures" in str(verdict)
    assert is_linked or bool(outcome.independent("x", "y")) == (a[0] == a[1] or b[0] == b[1])


@pytest.mark.parametrize(
    ("slip", "hint", "mended"),
    [
        ("R1: IF fever THEN flu", "`rule R1: if …`", "rule R1: IF fever THEN flu"),
        (
            'rule: if fever then flu say "Rest."',
            'infer NAME: yes/no say "Advice."',
            'infer ill: yes/no say "Rest."',
        ),
        (
            "term high = rise(38, 40)",
            "ask NAME: number term high",
            "ask heat: number term high = rise(38, 40)",
        ),
        ("rule: if temp is greater than 38 then flu", "`x > 5`", "rule: if temp > 38 then flu"),
        ("rule: if temp is below 36 then flu", "`x < 5`", "rule: if temp < 36 then flu"),
        ("rule: if temp less than or equal to 36 then flu", "`x <= 5`", "rule: if temp <= 36 then flu"),
        ("rule: if fever | temp > 38 then flu", "`or`", "rule: if fever or temp > 38 then flu"),
    ],
)
def test_a_hint_leads_to_what_was_meant(slip, hint, mended):
    head = "ask fever: yes/no\nask temp: number\ninfer flu: yes/no\ngoal flu\n"
    with pytest.raises(abduce.LoadError) as refusal:
        abduce.loads(head + slip)
    assert hint in refusal.value.problems[0].hint
    abduce.loads(head + mended)

"""`why not`: for each rule that could have given a result, what stopped it, followed down to its cause."""

import math
from dataclasses import replace
from itertools import pairwise

from abduce.cases.claims import Claim
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.engine.lets import NamedCondition
from abduce.engine.method import Method, RuleMethod
from abduce.engine.results import is_result, leading
from abduce.explain.basis import failures, fired, ground_of
from abduce.explain.explainers import explainer_of
from abduce.explain.misses import are_rows, nearest_first, stopper
from abduce.explain.plain import PlainPhrases
from abduce.explain.proof import rule_facts
from abduce.explain.reasons import facts_behind, inapplicable, main_reason, reason_for
from abduce.explain.statements import source_of, statement_of, sureness
from abduce.explain.tracing import Aim, Fact, Trace
from abduce.explain.tree import Explanation, Step
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS
from abduce.model.beliefs import Degrees
from abduce.model.formulas import AtLeast, Atom, Compare, Condition, Fuzzy, Is, Number, leaves
from abduce.model.keys import key_of
from abduce.phrasing.phrases import Phrases
from abduce.wording.names import capitalised

_RULES_SHOWN = 8
_LINKS_SHOWN = 5


def why_not(case: Case, claim: Claim) -> Explanation:
    name, say = claim.variable, case.model.language.say
    method, wish = case.method(name), Aim(name, claim.value, claim.negated)
    if step := inapplicable(case, name):
        return Explanation(step)
    if is_result(case, claim):
        reason = main_reason(case, name, "" if claim.negated or not method.values else claim.value)
        text = say("It is so: {claim}, because {reason}.", claim=_result(case, name), reason=reason)
        return Explanation(Step("belief", text))
    if source_of(case, method):
        steps = _trace(case, wish)
    else:
        steps = _instead(case, claim)
        if isinstance(method, RuleMethod):
            steps += _rules(case, method, wish, claim.condition)
        steps += explainer_of(method).why_not(case, method, claim.value, claim.negated)
    head = say("Why not “{claim}”?", claim=Phrases(case.model).condition(claim.condition))
    return Explanation(Step("belief", head, steps or _trace(case, wish), {"variable": name}))


def _result(case: Case, name: str) -> str:
    phrases, (found, cf) = PlainPhrases(case.model), leading(case, name)
    is_graded = found is not None and not isinstance(found, list)
    return phrases.noted(statement_of(case, name, phrases), sureness(case, name, cf) if is_graded else "")


def _instead(case: Case, claim: Claim) -> list[Step]:
    name, say = claim.variable, case.model.language.say
    type_ = case.model.variables[name].type
    has_rival = type_.is_quantity or (type_.values_are_rivals and not claim.negated)
    if not has_rival or leading(case, name)[0] is None:
        return []
    result, reason = _result(case, name), main_reason(case, name)
    if case.holds(claim.condition):
        return [
            Step("against", say("It is outranked: {claim}, because {reason}.", claim=result, reason=reason))
        ]
    return [Step("against", say("Instead, {claim}, because {reason}.", claim=result, reason=reason))]


def _side(trial: RuleTrial, wish: Aim) -> int:
    """1 if a rule would grant the wish, -1 if it works against it, and 0 if it is about something else."""
    conclusion = trial.conclusion
    if not wish.value or conclusion.expression is not None:
        return 1
    if wish.value not in conclusion.values:
        return 0
    strength = trial.contribution if trial.status is Status.FIRED else conclusion.cf
    return 1 if (strength < 0 or conclusion.negated) == wish.negated else -1


def _would_meet(case: Case, trial: RuleTrial, wanted: Condition) -> bool:
    """Whether the number that a rule gives could be the one that is wanted."""
    then = trial.conclusion
    if then.expression is None or not isinstance(wanted, Compare):
        return True
    amount, combination = case.amount(then.expression).value, case.model.variables[then.variable].combination
    if math.isnan(amount) or combination.adds or combination.is_fuzzy:
        return True
    return case.holds(replace(wanted, left=Number(amount)))


def _rules(case: Case, method: RuleMethod, wish: Aim, wanted: Condition) -> list[Step]:
    trials, language = case.trials(method), case.model.language
    hopeful = [each for each in trials if each.status is not Status.FIRED and _side(each, wish) > 0]
    hopeful = [each for each in hopeful if _would_meet(case, each, wanted)]
    acting = [each for each in fired(trials) if _side(each, wish)]
    is_known = leading(case, method.variable.name)[0] is not None
    if not method.values and is_known:
        # What gave the number has been said already, and no one rule gives a score.
        acting = []
        if method.variable.combination.adds:
            return []
    if trials and are_rows(trials) and all(each.status is Status.FAILED for each in trials):
        return [Step("note", language.say("No row covers these answers."))]
    steps = [_acting(case, trial, _side(trial, wish)) for trial in acting[:_RULES_SHOWN]]
    is_unsupported = not hopeful and not any(_side(each, wish) > 0 for each in acting)
    if is_unsupported and not (method.variable.combination.has_prior or method.variable.combination.is_fuzzy):
        steps.append(Step("note", language.say("No rule concludes this.")))
    for trial in nearest_first(case, hopeful)[:_RULES_SHOWN]:
        step, cause = _stopped(case, trial, trials, is_one_of_many=len(hopeful) > 1)
        step.children = _trace(case, cause)
        steps += [] if any(step.text == other.text for other in steps) else [step]
    if rest := len(acting[_RULES_SHOWN:] + hopeful[_RULES_SHOWN:]):
        steps.append(
            Step("ignored", language.plural("… and {count} more rule", "… and {count} more rules", rest))
        )
    belief = case.belief(wish.key)
    if wish.value in method.values and isinstance(belief, Degrees):
        degree = (belief.con if wish.negated else belief.pro)[method.values.index(wish.value)]
        if DEGREE_TOLERANCE < degree <= method.threshold + DEGREE_TOLERANCE:
            steps.append(Step("note", _too_weak(case, degree)))
    notices = [notice for notice in method.notices(case) if notice.kind != "incomplete"]
    return steps + [Step("note", capitalised(notice.message)) for notice in notices]


def _too_weak(case: Case, degree: float) -> str:
    phrases = PlainPhrases(case.model)
    return phrases.language.say(
        "The evidence comes to only {degree}, and it takes more than {threshold}.",
        degree=phrases.degree(degree),
        threshold=phrases.degree(case.model.threshold),
    )


def _acting(case: Case, trial: RuleTrial, side: int) -> Step:
    rule, then, say = trial.rule, trial.conclusion, case.model.language.say
    facts = {**rule_facts(rule), "status": trial.status.word, "contribution": trial.contribution}
    if then.expression is not None and math.isnan(case.amount(then.expression).value):
        reason = main_reason(case, then.variable)
        return Step("for", say("It cannot be worked out, because {reason}.", reason=reason), facts=facts)
    behind = facts_behind(case, [ground_of(case, trial, 1.0)], rule.instance) or say("a rule always applies")
    if side > 0:
        return Step("for", say("It counts for this that {facts}.", facts=behind), facts=facts)
    return Step("against", say("It counts against this that {facts}.", facts=behind), facts=facts)


def _stopped(
    case: Case, trial: RuleTrial, trials: list[RuleTrial], is_one_of_many: bool = False
) -> tuple[Step, Aim | None]:
    rule, phrases, say = trial.rule, PlainPhrases(case.model, trial.rule.instance), case.model.language.say
    cause = None
    if trial.status is Status.SKIPPED and not case.fails(rule.condition):
        if fired(trials):
            text = say("A rule for it is not reached, because an earlier one applies.")
        else:
            text = say("A rule for it is not reached, because an earlier one is undecided.")
    elif trial.status is Status.BLOCKED:
        facts = facts_behind(case, failures(case, [trial]), rule.instance) or phrases.condition(
            case.blocker(rule)
        )
        text = say("An exception stops it, because {facts}.", facts=facts)
    elif trial.status is Status.HELD_BACK and rule.unless:
        text = say(
            "It must first be ruled out that {claim}.",
            claim=phrases.condition(case.not_ruled_out(rule.unless)),
        )
        cause = _wish_in(case, rule.unless.negation)
    else:
        lacking = stopper(case, rule.condition)
        claim, cause = phrases.condition(lacking), _wish_in(case, lacking)
        text = (
            say("One way requires that {claim}.", claim=claim)
            if is_one_of_many
            else say("That requires that {claim}.", claim=claim)
        )
    return Step("ignored", text, facts={**rule_facts(rule), "status": trial.status.word}), cause


def _wish_in(case: Case, condition: Condition) -> Aim | None:
    """The one belief that is most to blame for a condition's falling short."""
    plain = stopper(case, condition)
    if isinstance(plain, AtLeast):
        short = [part for part in plain.parts if not case.holds(part)]
        return _wish_in(case, max(short, key=case.degree)) if short else None
    if isinstance(plain, Is):
        return Aim(key_of(case.model, plain), plain.value, plain.negated)
    keys = [key_of(case.model, leaf) for leaf in leaves(plain)]
    if isinstance(plain, Compare | Fuzzy):
        keys.sort(key=case.is_known)
    return Aim(keys[0]) if keys else None


def _trace(case: Case, wish: Aim | None) -> list[Step]:
    """One path down, nested, with the middle of a long one left out."""
    path: list[Step] = []
    while wish:
        step, wish = _cause(case, case.method(wish.key), wish)
        path.append(step)
    if len(path) > _LINKS_SHOWN:
        text = case.model.language.plural("… {count} more step …", "… {count} more steps …", len(path) - 4)
        path[2:-2] = [Step("ignored", text)]
    for upper, lower in pairwise(path):
        upper.children = [lower]
    return path[:1]


def _cause(case: Case, method: Method, wish: Aim) -> tuple[Step, Aim | None]:
    name, belief, phrases = method.variable.name, case.belief(method.key), PlainPhrases(case.model)
    say, facts = phrases.language.say, {"variable": name}
    degree = (
        (belief.con if wish.negated else belief.pro)[method.values.index(wish.value)]
        if wish.value in method.values
        else 0.0
    )
    if source := source_of(case, method):
        atoms: list[Atom] = [Is(name, wish.value, negated=not wish.negated)] if degree < 0 else []
        said = Trace(case).clause(Fact("default" if source[0] == "default" else "answer", name, atoms))
        if DEGREE_TOLERANCE < degree <= case.model.threshold + DEGREE_TOLERANCE:
            return Step(source[0], _too_weak(case, degree), facts=facts), None
        return Step(source[0], say("But {claim}.", claim=said), facts=facts), None
    if isinstance(method, NamedCondition):
        lacking = stopper(case, method.formula.negated_if(wish.negated))
        text = say("That requires that {claim}.", claim=phrases.condition(lacking))
        return Step("ignored", text, facts=facts), _wish_in(case, lacking)
    if isinstance(method, RuleMethod) and wish.value and not method.is_faulty(FLOATS, belief):
        trials = case.trials(method)
        sides = {_side(trial, wish) for trial in fired(trials)}
        hopeful = [trial for trial in trials if trial.status is not Status.FIRED and _side(trial, wish) > 0]
        if -1 in sides and degree < 0:
            claim = phrases.claim(name, (wish.value,), not wish.negated)
            reason = reason_for(case, wish._replace(negated=not wish.negated))
            return Step(
                "against", say("But {claim}, because {reason}.", claim=claim, reason=reason), facts=facts
            ), None
        if hopeful and 1 not in sides:
            return _stopped(case, nearest_first(case, hopeful)[0], trials)
    if degree > DEGREE_TOLERANCE and not belief.probable:
        return Step("against", _too_weak(case, degree), facts=facts), None
    text = say("But {claim}, because {reason}.", claim=_result(case, name), reason=main_reason(case, name))
    return Step("against", text, facts=facts), None

"""The main reason for a belief, or for the lack of one, in one line."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from abduce.engine.case import Case
from abduce.engine.evaluation import Status
from abduce.engine.method import Asked, Method, RuleMethod
from abduce.engine.results import applies, leading
from abduce.explain.basis import Ground, failures
from abduce.explain.explainers import explainer_of
from abduce.explain.misses import are_rows, nearest_first
from abduce.explain.plain import PlainPhrases
from abduce.explain.statements import is_sourced, statement_of
from abduce.explain.tracing import Aim, Trace, aim_at, atoms_of, basis_of
from abduce.explain.tree import Step
from abduce.model.beliefs import ASSUMED
from abduce.model.formulas import YES, Atom
from abduce.model.keys import REACH, keys_in

_FACTS_SHOWN = 3


def main_reason(case: Case, name: str, value: str = "") -> str:
    """A phrase that can follow "because". Without a value, it is for the result."""
    method, say = case.method(name), case.model.language.say
    if (gate := case.model.gate_of(name)) and not applies(case, name):
        return main_reason(case, gate)
    if case.is_answered(method):
        return say("it came from a source") if is_sourced(case, name) else say("that was the answer given")
    if case.belief(name).origin == ASSUMED:
        return say("nothing says otherwise, and this is the default")
    if isinstance(method, Asked):
        return say("no answer was given") if method.variable.askable else say("no rule concludes it")
    aim = aim_at(case, name, value)
    if own := explainer_of(method).reason:
        return own(case, method, value if method.variable.type.is_condition else aim.value)
    if not value and leading(case, name)[0] in (None, []):
        return lack_of(case, name).words
    return reason_for(case, aim)


def inapplicable(case: Case, name: str) -> Step | None:
    """For a goal whose condition is not met, or not yet, the step that says so."""
    is_pursued, gate = applies(case, name), case.model.gate_of(name)
    if is_pursued or gate is None:
        return None
    phrases, say = PlainPhrases(case.model), case.model.language.say
    topic, aim = phrases.topic(name), Aim(gate, YES, negated=True)
    if is_pursued is None:
        text = say("It is not yet known whether there is any need to find out {topic}.", topic=topic)
    elif facts := direct_facts(case, phrases, basis_of(case, aim).grounds):
        text = say(
            "There is no need to find out {topic}, because {reason}.",
            topic=topic,
            reason=phrases.language.all_of(facts, _FACTS_SHOWN + 1),
        )
    else:
        text = say("There is no need to find out {topic}.", topic=topic)
    return Step("belief", text, facts={"variable": name, "applies": is_pursued})


def reason_for(case: Case, aim: Aim) -> str:
    method, say = case.method(aim.key), case.model.language.say
    basis = basis_of(case, aim)
    if facts := facts_behind(case, basis.grounds, method.variable.instance):
        return facts
    if any(ground.weight > 0 for ground in basis.grounds):
        return say("that is so whatever the answers")
    return basis.lack or say("nothing speaks for it")


def facts_behind(case: Case, grounds: Iterable[Ground], instance: str = "") -> str:
    """The few weightiest. Where figures decided, the answers behind those are left out."""
    trace = Trace(case, instance)
    found = list(islice(trace.facts(grounds), 3 * _FACTS_SHOWN))
    figures = [at for at, fact in enumerate(found) if fact.kind == "figure"]
    if figures:
        return trace.listed(found[: figures[-1] + 1][:_FACTS_SHOWN])
    return trace.listed(
        ([fact for fact in found if fact.kind in ("answer", "default")] or found)[:_FACTS_SHOWN]
    )


def direct_facts(case: Case, phrases: PlainPhrases, grounds: Iterable[Ground]) -> list[str]:
    """What the grounds say themselves, without following it down."""
    clauses = []
    for ground in grounds:
        names = (case.method(key).variable.name for key in ground.keys if case.is_known(key))
        clauses += [ground.words, *(_stated(case, phrases, atom) for atom in atoms_of(case, ground))]
        clauses += [statement_of(case, name, phrases) for name in names]
    return list(dict.fromkeys(filter(None, clauses)))


def _stated(case: Case, phrases: PlainPhrases, atom: Atom) -> str:
    is_assumed = any(case.belief(key).origin == ASSUMED for key in keys_in(case.model, atom))
    return phrases.noted(
        phrases.condition(atom), phrases.language.word("certainty", "assumed") if is_assumed else ""
    )


class Lack(NamedTuple):
    # To follow "because".
    words: str
    # It only names the answers that are missing.
    is_answers: bool = False


def lack_of(case: Case, key: str) -> Lack:
    """Why a belief that is worked out has no result."""
    own = case.method(key)
    phrases, language = PlainPhrases(case.model, own.variable.instance), case.model.language

    def is_open(method: Method) -> bool:
        # A reach is no belief of its variable's type, and only leads on to those that are.
        return method.key == key or method.key.endswith(REACH) or not case.is_known(method.key)

    gaps = []
    for method in case.grounds(False, [key], is_open):
        if isinstance(method, Asked):
            gaps += [method.variable.name] if method.variable.askable else []
        elif method.key == method.acting(case):
            # Among weighed evidence, it is usual that some subgoals have no rule that fits.
            could_be_to_blame = method is own or not own.values or method.variable.type.is_quantity
            if could_be_to_blame and (words := _obstacle(case, method, phrases, method is own)):
                return Lack(words)
    if gaps := list(dict.fromkeys(gaps)):
        topics = language.all_of([phrases.topic(name) for name in gaps], _FACTS_SHOWN + 1)
        return Lack(
            language.plural("{topics} is unknown", "{topics} are unknown", len(gaps), topics=topics), True
        )
    if isinstance(own, RuleMethod):
        return Lack(language.say("no rule fits these answers"))
    return Lack(language.say("the answers do not settle it"))


def _obstacle(case: Case, method: Method, phrases: PlainPhrases, is_subject: bool) -> str:
    """What stands in the way of this belief itself, as opposed to those that it reads."""
    say, variable = phrases.language.say, method.variable
    if method.key.endswith(REACH):
        return ""
    if lack := explainer_of(method).basis(case, method, aim_at(case, method.key).value).lack:
        return (
            lack
            if is_subject
            else say("{topic} is unknown: {lack}", topic=phrases.topic(variable.name), lack=lack)
        )
    if not isinstance(method, RuleMethod) or not (trials := case.trials(method)):
        return ""
    for trial in method.awaited(case):
        assert trial.rule.unless is not None
        return say(
            "it is not ruled out that {claim}", claim=phrases.condition(case.not_ruled_out(trial.rule.unless))
        )
    if any(trial.status not in (Status.FAILED, Status.BLOCKED) for trial in trials):
        return ""
    topic = phrases.topic(variable.name)
    if are_rows(trials):
        return (
            say("no row covers these answers")
            if is_subject
            else say("no row for {topic} covers these answers", topic=topic)
        )
    nearest = nearest_first(case, trials)[:_FACTS_SHOWN]
    if nearest[0].status is Status.BLOCKED:
        facts = facts_behind(case, failures(case, nearest[:1]), phrases.instance)
        # No answer lies behind what holds only because nothing concludes its opposite.
        return say(
            "an exception applies: {facts}", facts=facts or phrases.condition(case.blocker(nearest[0].rule))
        )
    if not (facts := facts_behind(case, failures(case, nearest), phrases.instance)):
        return ""
    if variable.values:
        return say("no rule fits these answers: {facts}", facts=facts)
    return say("no rule gives {topic} when {facts}", topic=topic, facts=facts)

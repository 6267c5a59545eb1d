"""`why not`: what came about instead, what speaks against a claim, and what each way to it lacks."""

import math
from dataclasses import replace

from abduce.cases.claims import Claim
from abduce.engine.case import Case
from abduce.engine.method import RuleMethod
from abduce.engine.results import applies, is_result, leading, show_value
from abduce.explain.account import MOST_ITEMS, Account, Accounts
from abduce.explain.basis import Aim, aim_at, degree_of
from abduce.explain.chances import as_chance
from abduce.explain.explainers import explainer_of
from abduce.explain.items import Item, denial, entry
from abduce.explain.misses import too_weak
from abduce.explain.plain import PlainPhrases
from abduce.explain.proof import rule_facts
from abduce.explain.reasons import is_worked_out
from abduce.explain.tree import Explanation, Step
from abduce.explain.ways import WayFinder, Ways, has_other_means, is_choice, is_for, unmet
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.formulas import AtLeast, Compare, Condition, Fuzzy, Is, Number, Read, leaves
from abduce.model.instances import declared_name
from abduce.phrasing.phrases import Phrases, oriented
from abduce.wording.names import capitalised

_WAYS_SHOWN, _WAYS_SHOWN_BELOW, _MOST_LEVELS, _MOST_LINES = 8, 3, 2, 60


def why_not(accounts: Accounts, claim: Claim) -> Explanation:
    case, name, say = accounts.case, claim.variable, accounts.language.say
    if not applies(case, name):
        return Account(accounts, accounts.of(Aim(name)))
    has_value = isinstance(claim.condition, Is)
    aim = aim_at(case, name, claim.value, claim.negated) if has_value else aim_at(case, name)
    if is_result(case, claim):
        account = accounts.of(aim, with_doubts=False)
        return Account(
            accounts, replace(account, text=say("That is the result. {result}", result=account.text))
        )
    steps, words = _instead(accounts, claim), Phrases(case.model).condition(claim.condition)
    if is_worked_out(case, name):
        steps += _weighed(accounts, aim, words) if has_value else []
        steps += _ways(case, claim.condition) or _no_rule(case, claim)
        method = case.method(name)
        steps += explainer_of(method).why_not(case, method, claim.value, claim.negated)
    if (title := case.model.documents.get(declared_name(name))) and not claim.negated:
        words = case.model.worded(title, case.model.variables[name].instance)
    head = say("Why not “{claim}”?", claim=words)
    return Explanation(Step("belief", head, steps, {"variable": name}))


def _closed(steps: list[Step]) -> list[Step]:
    return [replace(step, children=[], heading="") for step in steps if step.kind != "ignored"]


def _instead(accounts: Accounts, claim: Claim) -> list[Step]:
    """The result as it is, with what speaks for it, or why there is none."""
    case, name, say = accounts.case, claim.variable, accounts.language.say
    if case.model.variables[name].type.values_stand_alone and is_worked_out(case, name) and claim.value:
        return []
    if leading(case, name)[0] is None:
        account = accounts.of(Aim(name))
        return [replace(account, kind="unknown", children=_closed(account.children))]
    account = accounts.of(aim_at(case, name), with_doubts=False)
    children = _closed(
        [
            each
            for each in account.children
            if each.kind in ("for", "condition", "default") or "prior" in each.facts
        ]
    )
    text = say("The result as it stands. {result}", result=account.text)
    return [Step("against", text, children, {"variable": name, "variables": [name]})]


def _weighed(accounts: Accounts, wish: Aim, words: str) -> list[Step]:
    """What speaks each way of a value, where that has not been said of the result already."""
    case, language, degree = accounts.case, accounts.language, degree_of(accounts.case, wish)
    method, is_chance = case.method(wish.key), case.belief(wish.key).probable
    if isinstance(method, RuleMethod) and method.is_ordered:
        return []
    is_told = method.variable.type.is_condition and leading(case, wish.key)[0] is not None
    steps, reasons = [], accounts.reasons.of(wish).reasons
    sides = [
        ("against", language.say("Against it"), [each for each in reasons if each.weight < 0 and not is_told])
    ]
    if degree > DEGREE_TOLERANCE or is_chance:
        sides.append(
            ("for", language.say("For it, but not enough"), [each for each in reasons if each.weight > 0])
        )
    for kind, heading, own in sides:
        items = [Item(case, each, method.variable.instance) for each in own[:MOST_ITEMS]]
        if lines := [Step(kind, item.text, facts={"variables": [item.variable.name]}) for item in items]:
            steps.append(Step(kind, heading, lines, {"variables": [item.variable.name for item in items]}))
    if is_chance:
        chance = as_chance(language, degree)
        steps.append(
            Step("note", language.say("The chance of “{claim}” is {chance}.", claim=words, chance=chance))
        )
    elif DEGREE_TOLERANCE < degree <= case.model.threshold + DEGREE_TOLERANCE and leading(case, wish.key)[0]:
        steps.append(Step("note", PlainPhrases(case.model).sentence(too_weak(case, degree))))
    return steps


def _no_rule(case: Case, claim: Claim) -> list[Step]:
    method, wanted = case.method(claim.variable), claim.condition
    if not (isinstance(method, RuleMethod) and isinstance(wanted, Is)):
        return []
    variable = method.variable
    if has_other_means(case, wanted):
        return []
    methods = (each for each in case.program.methods.values() if each.variable is variable)
    trials = (trial for each in methods if isinstance(each, RuleMethod) for trial in case.trials(each))
    is_concluded = any(is_for(trial, wanted) for trial in trials)
    return [] if is_concluded else [Step("note", case.model.language.say("No rule concludes this."))]


def _ways(case: Case, wanted: Condition) -> list[Step]:
    """What each lacks is opened in its turn, as far down as can still be read."""
    finder, steps = WayFinder(case), list[Step]()
    for levels in range(_MOST_LEVELS + 1):
        deeper = _Needs(case, finder, levels).listed(finder.to(wanted))
        if levels and _size(deeper) > _MOST_LINES:
            break
        steps = deeper
    return steps


def _size(steps: list[Step]) -> int:
    return sum(1 + _size(step.children) for step in steps)


class _Needs:
    def __init__(self, case: Case, finder: WayFinder, levels: int) -> None:
        self.finder, self.levels = finder, levels
        self.case, self.language, self.phrases = case, case.model.language, PlainPhrases(case.model)

    def listed(self, found: Ways, level: int = 0, is_needed: bool = True) -> list[Step]:
        """Something is said to be required only if it is so all the way down from the claim."""
        say, steps, most = self.language.say, list[Step](), _WAYS_SHOWN_BELOW if level else _WAYS_SHOWN
        is_required = is_needed and found.is_required and all(map(_is_as_written, found.ways[0].lacks))
        for lacks, trial in found.ways[:most]:
            heading = say("That requires") if is_required else say("Another way") if steps else say("One way")
            facts = {**rule_facts(trial.rule), "status": trial.status.word} if trial else {}
            worded = (self._lack(each, level, is_required) for each in lacks)
            items = list({each.text if not each.children else id(each): each for each in worded}.values())
            steps.append(Step("ignored", heading, items, {**facts, "required": is_required}))
        if rest := len(found.ways[most:]):
            steps.append(
                Step(
                    "ignored", self.language.plural("… and {count} more way", "… and {count} more ways", rest)
                )
            )
        return steps

    def _lack(self, wanted: Condition, level: int, is_needed: bool) -> Step:
        if isinstance(wanted, AtLeast) and is_choice(wanted):
            return self._choice(wanted, level)
        names = list(dict.fromkeys(leaf.variable for leaf in leaves(wanted)))
        below = self.listed(self.finder.to(wanted), level + 1, is_needed) if level < self.levels else []
        return Step("condition", self._wanted(wanted, names), below, {"variables": names})

    def _choice(self, choice: AtLeast, level: int) -> Step:
        steps, lacking = [], [part for part in choice.parts if not self.case.holds(part)]
        for part in lacking:
            items = [self._lack(each, _MOST_LEVELS, False) for each in unmet(self.case, part)]
            steps += [Step("condition", self.language.say("All of these"), items)] if items[1:] else items
        count = choice.rank - (len(choice.parts) - len(lacking))
        return Step("condition", self.language.plural("One of these", "{count} of these", count), steps)

    def _wanted(self, wanted: Condition, names: list[str]) -> str:
        case, phrases, language = self.case, self.phrases, self.language
        if not names:
            return capitalised(phrases.condition(wanted))
        variable, shown = case.model.variables[names[0]], self._value(wanted)
        if isinstance(wanted, Compare):
            if not shown:
                named = _named_in(case, names)
                topics = language.one_of([phrases.topic(each) for each in named])
                return language.say("A change in {topics}", topics=topics)
            variable = case.model.variables[getattr(oriented(wanted)[1], "variable", "")]
        if not shown or (variable.type.is_condition and variable.label):
            is_open = not case.fails(wanted)
            return phrases.noted(capitalised(phrases.condition(wanted)), language.say("not known") * is_open)
        now = language.say("now {value}", value=show_value(case, variable.name))
        return phrases.noted(entry(case, phrases, variable, shown), now)

    def _value(self, wanted: Condition) -> str:
        """What is wanted of one variable, to follow its label."""
        phrases, language, variables = self.phrases, self.language, self.case.model.variables
        match wanted:
            case Is(name) if variables[name].type.is_condition:
                return variables[name].type.show(variables[name], not wanted.negated)
            case Is(name, value):
                shown = phrases.value(name, value)
            case AtLeast() if values := [each for each in wanted.parts if isinstance(each, Is)]:
                shown = language.one_of([phrases.value(each.variable, each.value) for each in values])
            case Fuzzy(name, term, hedges):
                shown = phrases.term(name, term, hedges)
            case Compare():
                relation, subject, limit = oriented(wanted)
                number = self.case.amount(limit).value
                if not isinstance(subject, Read) or math.isnan(number):
                    return ""
                if (variable := variables[subject.variable]).anonymous and not variable.label:
                    return ""
                shown = variable.type.show_amount(variable, number, stated=isinstance(limit, Number))
                return subject.type.bound(language, relation, shown)
            case _:
                return ""
        return denial(language, variables[next(leaves(wanted)).variable], shown) if wanted.negated else shown


def _is_as_written(condition: Condition) -> bool:
    """A limit that is worked out is shown as it stands now, and another case might have another."""
    if isinstance(condition, AtLeast):
        return all(map(_is_as_written, condition.parts))
    return not isinstance(condition, Compare) or isinstance(oriented(condition)[2], Number)


def _named_in(case: Case, names: list[str]) -> list[str]:
    """With what each part of a formula reads in its place."""
    found: list[str] = []
    for variable in map(case.model.variables.__getitem__, names):
        is_part = variable.anonymous and not variable.label
        found += _named_in(case, case.model.reads[variable.name]) if is_part else [variable.name]
    return list(dict.fromkeys(found))

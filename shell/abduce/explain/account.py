"""`why` for a result: a few plain sentences on what decided it, and on what is still in doubt."""

import math
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import islice

from abduce.cases.claims import Claim
from abduce.engine.case import Case
from abduce.engine.evaluation import Status
from abduce.engine.gc_pause import collection_paused
from abduce.engine.inquiry import Inquiry
from abduce.engine.method import RuleMethod
from abduce.engine.results import applies, is_result, leading
from abduce.explain.basis import Basis, Ground
from abduce.explain.chances import as_chance
from abduce.explain.doubts import Doubts
from abduce.explain.layers import is_worked_out, layer, verdict
from abduce.explain.misses import are_rows, nearest_first, stopper
from abduce.explain.plain import PlainPhrases
from abduce.explain.proof import authors_words, rule_facts
from abduce.explain.reasons import direct_facts, inapplicable, lack_of, main_reason
from abduce.explain.statements import is_open_chance, sureness
from abduce.explain.tracing import Aim, Fact, Trace, aim_at, atoms_of, basis_of
from abduce.explain.tree import Explanation, Step
from abduce.explain.why_not import why_not
from abduce.model.beliefs import ASSUMED, Degrees, ranked
from abduce.model.formulas import Is, Known, atoms_in
from abduce.model.keys import keys_in
from abduce.model.rules import Rule

_MOST_SUBJECTS = 24
_MOST_FOR, _MOST_AGAINST, _MOST_STEPS = 5, 2, 6
# A second rule's `because` is quoted only while the account is shorter than this many words.
_ROOM_FOR_MORE = 70
# All the results together are cut down towards this many words. To ask about one of them gives more of it.
_MOST_WORDS = 119


class _Extra(IntEnum):
    """What a long account can do without, in the order in which it goes."""

    SECOND_QUOTATION = 1
    LATER_QUOTATION = 2
    LATER_BACKGROUND = 3


@collection_paused()
def why_result(inquiry: Inquiry, claims: Sequence[Claim] | None = None, level: int = 0) -> Explanation:
    """Of the claims, or else of all the goals.

    Level 0 names the answers. Level 1 has the last step of the reasoning, and each level the step before.
    """
    case, language = inquiry.case, inquiry.case.model.language
    if claims is None:
        goals = [goal for goal in inquiry.goals if applies(case, goal) is not False] or inquiry.goals
        claims = [Claim(goal, "", False, Known(goal)) for goal in goals]
    accounts = _Accounts(inquiry, tuple(claim.variable for claim in claims[:_MOST_SUBJECTS]))
    steps: list[Step] = []
    for claim in claims[:_MOST_SUBJECTS]:
        is_whole = isinstance(claim.condition, Known) or (
            case.model.variables[claim.variable].type.is_condition
            and leading(case, claim.variable)[0] is None
        )
        if step := inapplicable(case, claim.variable):
            step.children += accounts.unsaid(
                accounts.doubts.without_result(case.model.gate_of(claim.variable) or "")
            )
            steps += [] if level else [step]
        elif not (is_whole or is_result(case, claim) or case.holds(claim.condition)):
            steps += why_not(case, claim).roots
        elif level:
            steps += [step for aim in _aims(case, claim) for step in layer(case, aim, level)]
        else:
            steps += accounts.of(claim)
    accounts.shorten(steps)
    if level and not steps:
        steps.append(Step("note", language.say("There is nothing deeper. `how` shows the full working.")))
    if rest := len(claims[_MOST_SUBJECTS:]):
        text = language.plural(
            "There is {count} more result. Ask about it by name.",
            "There are {count} more results. Ask about them by name.",
            rest,
        )
        steps.append(Step("note", text))
    return Explanation(*steps, is_prose=True)


def _aims(case: Case, claim: Claim) -> list[Aim]:
    name, found = claim.variable, leading(case, claim.variable)[0]
    if isinstance(claim.condition, Is):
        return [aim_at(case, name, claim.value, claim.negated)]
    if case.model.variables[name].type.values_stand_alone and isinstance(found, list) and found:
        return [Aim(name, value) for value in found[:_MOST_STEPS]]
    return [_unusual_side(case, aim_at(case, name))]


def _chance(case: Case, aim: Aim) -> float | None:
    """Its probability, if it has one and is in doubt."""
    belief = case.belief(aim.key)
    if not (aim.value and isinstance(belief, Degrees)):
        return None
    degree = (belief.con if aim.negated else belief.pro)[case.method(aim.key).values.index(aim.value)]
    return degree if is_open_chance(case, aim.key, degree) else None


def _unusual_side(case: Case, aim: Aim) -> Aim:
    """A risk is told as a risk: 28% that one is ill, and not 72% that one is well."""
    if (
        not case.model.variables[aim.key].type.is_condition
        or _chance(case, aim) is None
        or not is_worked_out(case, aim.key)
    ):
        return aim
    prior = basis_of(case, aim).prior
    return aim if prior is None else aim._replace(negated=prior > 0.5)


def _names(facts: Iterable[Fact]) -> dict[str, object]:
    return {"variables": list(dict.fromkeys(fact.name for fact in facts if fact.name))}


class _Accounts:
    def __init__(self, inquiry: Inquiry, names: tuple[str, ...]) -> None:
        self.case, self.language, self.doubts = (
            inquiry.case,
            inquiry.case.model.language,
            Doubts(inquiry, names),
        )
        self._is_first = True
        # The facts and the doubts that an earlier result has named.
        self._said: set[str] = set()
        self._quoted: set[tuple[str, str]] = set()
        self._extras: list[tuple[_Extra, list[Step]]] = []

    def shorten(self, roots: list[Step]) -> None:
        """Of equal extras, those of the last result go first."""
        for _, extra in sorted(self._extras, key=lambda each: each[0]):
            if sum(_length([root, *root.children]) for root in roots) <= _MOST_WORDS:
                return
            for root in roots:
                root.children = [step for step in root.children if step not in extra]

    def unsaid(self, steps: list[Step]) -> list[Step]:
        """Those that no earlier result has had."""
        new = [step for step in steps if _gist(step) not in self._said]
        self._said.update(map(_gist, new))
        return new

    def _later(self, kind: _Extra, steps: list[Step]) -> list[Step]:
        if not self._is_first:
            self._extras.insert(0, (kind, steps))
        return steps

    def of(self, claim: Claim) -> list[Step]:
        case, name, say = self.case, claim.variable, self.language.say
        aims = _aims(case, claim)
        steps = [verdict(case, aim) for aim in aims]
        is_known = leading(case, name)[0] not in (None, [])
        if not is_worked_out(case, name):
            steps[-1].children.append(
                Step("answer", say("This is because {reason}.", reason=main_reason(case, name)))
            )
            return steps
        if is_known:
            doubts = self.unsaid(self.doubts.beside_result(name))
        else:
            doubts = self.doubts.without_result(name)
            self._said.update(map(_gist, doubts))
        for step, aim in zip(steps, aims, strict=True):
            room = (_ROOM_FOR_MORE - _length(doubts)) // len(aims)
            step.children = self._decided(aim, room) if is_known else list(self._undecided(aim, bool(doubts)))
        steps[-1].children += doubts
        self._is_first = False
        return steps

    def _trace(self, aim: Aim) -> Trace:
        return Trace(self.case, self.case.model.variables[aim.key].instance)

    def _decided(self, aim: Aim, room: int) -> list[Step]:
        basis, trace = basis_of(self.case, aim), self._trace(aim)
        if self.case.belief(aim.key).origin == ASSUMED:
            return [self._by_default(basis, trace.phrases)]
        chance = _chance(self.case, aim)
        if chance is None or basis.prior is None:
            steps, rest = (
                list(self._support(aim, basis, trace)),
                [Step("note", each) for each in basis.remarks],
            )
            rest = [*self._later(_Extra.LATER_BACKGROUND, rest), *self._contrary(trace)]
        else:
            steps, rest = list(self._movement(aim, basis, trace, chance)), []
        rest += self._later(_Extra.LATER_BACKGROUND, list(self._rival(aim)))
        rules = [rule for rule in trace.rules if rule.because or rule.source]
        return steps + self._quotations(rules, 2 if _length(steps + rest) < room else 1) + rest

    def _movement(self, aim: Aim, basis: Basis, trace: Trace, chance: float) -> Iterator[Step]:
        """Where a probability started, and what moved it each way."""
        assert basis.prior is not None
        language, say, prior = (
            self.language,
            self.language.say,
            1 - basis.prior if aim.negated else basis.prior,
        )
        grounds = [each for each in basis.grounds if not each.is_prior]
        if not grounds and math.isclose(prior, chance):
            yield Step("note", say("That is the usual chance, which nothing known so far changes."))
            return
        before = as_chance(language, prior)
        if math.isclose(prior, chance):
            start = Step("note", say("The evidence cancels out, and leaves it as it was."))
        else:
            # A change too small for the usual figures needs more of them.
            before = as_chance(language, prior, 4) if before == as_chance(language, chance) else before
            start = Step("note", say("Before any evidence it was {chance}.", chance=before))
        yield from self._later(_Extra.LATER_BACKGROUND, [start])
        if basis.is_calculated:
            yield from self._support(aim, basis, trace)
            return
        facts = list(trace.facts(grounds))
        if shown := ([fact for fact in facts if fact.kind == "answer"] or facts)[:_MOST_FOR]:
            yield Step("for", say("What raises it: {facts}.", facts=trace.listed(shown)), facts=_names(shown))
        if shown := list(islice(trace.contrary_facts(), _MOST_FOR)):
            yield Step(
                "against", say("What lowers it: {facts}.", facts=trace.listed(shown)), facts=_names(shown)
            )

    def _by_default(self, basis: Basis, phrases: PlainPhrases) -> Step:
        case, say = self.case, self.language.say
        grounds = [each for ground in basis.grounds[:_MOST_STEPS] for each in _affirmed(case, ground)]
        if facts := direct_facts(case, phrases, grounds)[:_MOST_FOR]:
            listed = self.language.all_of(facts)
            return Step(
                "default", say("This is assumed, as nothing says otherwise when {facts}.", facts=listed)
            )
        return Step("default", say("This is assumed, as nothing says otherwise."))

    def _support(self, aim: Aim, basis: Basis, trace: Trace) -> Iterator[Step]:
        say, facts = self.language.say, list(trace.facts(basis.grounds))
        direct = _read_directly(self.case, basis)
        answers = [fact for fact in facts if fact.kind == "answer"]
        first, behind = answers or facts, []
        if any(fact.kind == "figure" for fact in facts):
            first = [fact for fact in facts if fact.kind == "figure" or fact.name in direct]
            behind = [fact for fact in answers if fact.name not in direct]
        shown, is_all = first[:_MOST_FOR], len(first) <= _MOST_FOR
        listed = trace.listed(shown)
        if not listed:
            text = say("This is because {reason}.", reason=main_reason(self.case, aim.key))
        elif basis.is_calculated and is_all and shown[1:]:
            text = say("It follows from these facts: {facts}.", facts=listed)
        elif basis.is_calculated and not is_all:
            text = say("It follows from these facts, among others: {facts}.", facts=listed)
        elif is_all:
            text = say("This is because {reason}.", reason=listed)
        else:
            text = say("This is mainly because {reason}.", reason=listed)
        if shown[2:] and text in self._said:
            text = say("This is for the same reasons as above.")
        self._said.add(text)
        yield Step("for", text, facts=_names(shown))
        if behind and self._said.issuperset(map(trace.clause, behind[:_MOST_FOR])):
            return
        self._said.update(map(trace.clause, [*shown, *behind[:_MOST_FOR]]))
        if shown := behind[:_MOST_FOR]:
            if behind[_MOST_FOR:]:
                text = say("That comes mainly from these answers: {facts}.", facts=trace.listed(shown))
            elif shown[1:]:
                text = say("That comes from these answers: {facts}.", facts=trace.listed(shown))
            else:
                text = say("That in turn is because {reason}.", reason=trace.listed(shown))
            yield from self._later(_Extra.LATER_BACKGROUND, [Step("for", text, facts=_names(shown))])

    def _quotations(self, rules: list[Rule], most: int) -> list[Step]:
        distinct = {(rule.because, rule.source): rule for rule in rules}
        distinct = {words: rule for words, rule in distinct.items() if words not in self._quoted}
        self._quoted.update(islice(distinct, most))
        quoted = [authors_words(rule, self.language) for rule in islice(distinct.values(), most)]
        steps = [step for words in quoted for step in words]
        # Two rules from one source cite it once, after both.
        cited = {step.text: step for step in steps}
        steps = [step for step in steps if cited[step.text] is step]
        first = {step.text for words in quoted[:1] for step in words}
        self._extras.insert(0, (_Extra.SECOND_QUOTATION, [step for step in steps if step.text not in first]))
        return self._later(_Extra.LATER_QUOTATION, steps)

    def _contrary(self, trace: Trace, is_decided: bool = True) -> Iterator[Step]:
        if shown := list(islice(trace.contrary_facts(), _MOST_AGAINST)):
            if is_decided:
                text = self.language.say("This is so even though {facts}.", facts=trace.listed(shown))
            else:
                text = self.language.say("On the other hand, {facts}.", facts=trace.listed(shown))
            yield Step("against", text, facts=_names(shown))

    def _rival(self, aim: Aim) -> Iterator[Step]:
        case, say = self.case, self.language.say
        variable, belief = case.model.variables[aim.key], case.belief(aim.key)
        if not variable.type.values_are_rivals or aim.negated:
            return
        order = ranked(variable, belief)
        for value, degree in [each for each in order if each[0] != aim.value][:1]:
            phrases = PlainPhrases(case.model)
            is_chance = is_open_chance(case, aim.key, degree)
            note = as_chance(self.language, degree) if is_chance else sureness(case, aim.key, degree)
            shown = phrases.noted(phrases.value(aim.key, value), note)
            if value == order[0][0]:
                yield Step("against", say("The result is {value}, which ranks higher.", value=shown))
            elif degree > case.model.threshold:
                yield Step("note", say("The runner-up is {value}.", value=shown))

    def _undecided(self, aim: Aim, names_answers: bool) -> Iterator[Step]:
        case, say, lack = self.case, self.language.say, lack_of(self.case, aim.key)
        variable, belief, trace = case.model.variables[aim.key], case.belief(aim.key), self._trace(aim)
        if lack.is_answers and names_answers:
            yield Step("unknown", say("The answers so far are not enough."))
        else:
            yield Step("unknown", say("This is because {reason}.", reason=lack.words))
        if isinstance(belief, Degrees):
            best = Aim(aim.key, ranked(variable, belief)[0][0])
            basis, claim = basis_of(case, best), trace.phrases.claim(aim.key, (best.value,))
            has_signs = not basis.is_calculated and (variable.type.is_condition or max(belief.pro) > 0)
            signs = (
                [fact for fact in trace.facts(basis.grounds) if fact.kind == "answer"] if has_signs else []
            )
            if shown := signs[:_MOST_AGAINST]:
                text = say(
                    "There is some sign that {claim}, since {facts}.", claim=claim, facts=trace.listed(shown)
                )
                yield Step("for", text, facts=_names(shown))
                yield from self._contrary(trace, is_decided=False)
            elif not names_answers:
                yield from self._nearest_miss(aim, trace.phrases)
        yield from (Step("note", remark) for remark in basis_of(case, aim).remarks)

    def _nearest_miss(self, aim: Aim, phrases: PlainPhrases) -> Iterator[Step]:
        case, method = self.case, self.case.method(aim.key)
        if not isinstance(method, RuleMethod) or are_rows(case.trials(method)):
            return
        missed = (Status.FAILED, Status.UNDECIDED, Status.WEAK)
        hopeful = [each for each in case.trials(method) if each.status in missed and each.conclusion.cf > 0]
        for rule, conclusion, _, _ in nearest_first(case, hopeful)[:1]:
            # With none of its conditions met, one rule is no nearer than another.
            if any(map(case.holds, atoms_in(rule.condition))):
                text = self.language.say(
                    "It came nearest to finding that {claim}, but that requires that {condition}.",
                    claim=phrases.outcome(conclusion),
                    condition=phrases.condition(stopper(case, rule.condition)),
                )
                yield Step("ignored", text, facts=rule_facts(rule))


def _affirmed(case: Case, ground: Ground) -> Iterator[Ground]:
    """A ground for each atom, in which a `one of` is told by what it is, and not by what it is not."""
    for atom in atoms_of(case, ground):
        name = atom.variable if isinstance(atom, Is) and atom.negated else ""
        is_told = name and case.model.variables[name].type.values_are_rivals and leading(case, name)[0]
        yield Ground(1.0, keys=[name]) if is_told else Ground(1.0, [atom])


def _gist(doubt: Step) -> str:
    """The same open questions are one doubt, however they bear on each result."""
    return " ".join(sorted(doubt.facts["variables"])) if doubt.kind == "unknown" else doubt.text


def _length(steps: list[Step]) -> int:
    return sum(len(step.text.split()) for step in steps)


def _read_directly(case: Case, basis: Basis) -> set[str]:
    grounds = [ground for ground in basis.grounds if ground.weight > 0]
    keys = [
        key for ground in grounds for key in (*ground.keys, *keys_in(case.model, *atoms_of(case, ground)))
    ]
    return {"", *(case.method(key).variable.name for key in keys)}

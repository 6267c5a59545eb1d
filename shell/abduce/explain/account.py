"""`why` for a result: the author's words, and a list of reasons, each of which opens a step further."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from abduce.engine.case import Case
from abduce.engine.method import RuleMethod
from abduce.engine.results import applies, leading
from abduce.explain.basis import Aim, aim_at, degree_of, fired, result_aims
from abduce.explain.chances import as_chance
from abduce.explain.items import Item, entry, is_probability
from abduce.explain.lacks import Obstacles, OpenQuestions
from abduce.explain.plain import PlainPhrases
from abduce.explain.proof import authors_words
from abduce.explain.reasons import Reason, Reasons, Support, is_worked_out
from abduce.explain.statements import is_sourced, statement_of
from abduce.explain.tree import MAX_DEPTH, Explanation, Line, Step
from abduce.model.beliefs import ASSUMED
from abduce.model.formulas import YES
from abduce.wording.language import Language
from abduce.wording.names import capitalised

MOST_ITEMS = 5
_MOST_QUESTIONS, _MOST_CLAUSES = 4, 3
# Nobody opens more than this under one result, or under all together, and the working has the rest.
_MOST_OPENED, _MOST_OPENED_IN_ALL = 200, 1000


def may_apply(language: Language) -> str:
    return language.say("it is not yet known whether this applies")


class Accounts:
    """Of one case. The step of a belief gets its children only when it is opened."""

    def __init__(self, case: Case, names: Sequence[str]) -> None:
        self.case, self.language, self.reasons = case, case.model.language, Reasons(case)
        self._questions, self._obstacles = OpenQuestions(case, names), Obstacles(case)
        self.most_opened = max(MOST_ITEMS + 1, min(_MOST_OPENED, _MOST_OPENED_IN_ALL // max(len(names), 1)))
        self._beliefs: dict[Aim, Step] = {}
        self._unopened: dict[Step, Aim] = {}
        self._doubts_told: set[tuple[str, ...]] = set()
        self._lacks_told: set[tuple[str, ...]] = set()

    def of_result(self, name: str) -> list[Step]:
        """One for each value that it has. The answer to a mere query is not told what else could be asked."""
        aims = result_aims(self.case, name) or [Aim(name)]
        is_query = self.case.model.variables[name].anonymous
        return [self.of(aim, with_doubts=aim is aims[-1] and not is_query) for aim in aims]

    def of(self, aim: Aim, with_doubts: bool = True) -> Step:
        """The account of a result, or of a claim that holds."""
        case, name = self.case, aim.key
        if not applies(case, name):
            return self.inapplicable(name)
        is_known = bool(aim.value) or leading(case, name)[0] is not None
        questions = self._open_questions(name) if with_doubts or not is_known else []
        if not is_known:
            text = capitalised(self._unknown(name))
            return Step("belief", text, self._lack(aim, questions), {"variable": name})
        belief = self.open(self._belief(aim))
        children, support = belief.children, self.reasons.of(aim)
        if not children or (support.quoted and not is_worked_out(case, name)):
            children = [*children, self._because("note", self._source(name))]
        if questions and (told := tuple(questions)) not in self._doubts_told:
            self._doubts_told.add(told)
            topics = self._topics(name, questions)
            text = self.language.say("Still unknown, and could make a difference: {topics}.", topics=topics)
            children = [*children, Step("unknown", text, facts={"variables": questions[:_MOST_QUESTIONS]})]
        return Step("belief", belief.text, children, belief.facts)

    def open(self, belief: Step) -> Step:
        if aim := self._unopened.pop(belief, None):
            belief.children = self._explained(aim, belief)
        return belief

    def reason(self, name: str) -> str:
        """A phrase that can follow "because"."""
        case, say = self.case, self.language.say
        if (gate := case.model.gate_of(name)) and not applies(case, name):
            return self.reason(gate)
        if not is_worked_out(case, name) or case.belief(name).origin == ASSUMED:
            return self._source(name)
        aim = aim_at(case, name)
        if leading(case, name)[0] is None:
            if obstacle := self._obstacles.to(name):
                facts = self._clauses(aim, self.reasons.behind(aim, obstacle.grounds).reasons)
                return self._phrases(name).noted(obstacle.words, facts)
            if questions := self._open_questions(name):
                topics = self._topics(name, questions)
                return self.language.plural(
                    "{topics} is unknown", "{topics} are unknown", len(questions), topics=topics
                )
            return self._no_fit(name)
        support = self.reasons.of(aim)
        if facts := self._clauses(aim, [each for each in support.reasons if each.weight > 0]):
            return facts
        if support.prior is not None:
            return say(
                "before any evidence its chance was {chance}", chance=as_chance(self.language, support.prior)
            )
        return self._source(name)

    def _clauses(self, aim: Aim, reasons: Sequence[Reason]) -> str:
        instance = self.case.method(aim.key).variable.instance
        return self.language.all_of(
            [Item(self.case, each, instance).clause for each in reasons[:_MOST_CLAUSES]]
        )

    def _phrases(self, key: str) -> PlainPhrases:
        return PlainPhrases(self.case.model, self.case.method(key).variable.instance)

    def _because(self, kind: str, reason: str) -> Step:
        return Step(kind, self.language.say("This is because {reason}.", reason=reason))

    def _source(self, name: str) -> str:
        """For what has no reasons to list."""
        case, say, method = self.case, self.language.say, self.case.method(name)
        if case.is_answered(method):
            return (
                say("it came from a source") if is_sourced(case, name) else say("that was the answer given")
            )
        if case.belief(name).origin == ASSUMED:
            return say("nothing says otherwise, and this is the default")
        if not is_worked_out(case, name):
            return say("no answer was given") if method.variable.askable else say("no rule concludes it")
        if isinstance(method, RuleMethod) and not fired(case.trials(method)):
            return say("no rule fits these answers")
        if is_probability(case, method.variable):
            return say("the probabilities that were stated give it, with no need of any answer")
        return say("it rests on no answer")

    def _belief(self, aim: Aim) -> Step:
        if aim not in self._beliefs:
            item = Item(self.case, Reason(aim, 1.0))
            self._beliefs[aim] = step = Step("belief", item.text, facts={"variable": item.variable.name})
            self._unopened[step] = aim
        return self._beliefs[aim]

    def _explained(self, aim: Aim, belief: Step) -> list[Step]:
        case, language, support = self.case, self.language, self.reasons.of(aim)
        is_assumed = is_worked_out(case, aim.key) and case.belief(aim.key).origin == ASSUMED
        steps = self._quotations(support, True)
        if is_assumed:
            steps.append(Step("default", language.say("This is assumed, as nothing says otherwise.")))
        if support.prior is not None:
            steps.append(Step("note", self._start(aim, support), facts={"prior": support.prior}))
        items = self.listed(aim, support.reasons, belief, is_weighed=not is_assumed)
        self._head(items, support.prior is not None)
        if against := next((each for each in items if each.kind == "against"), None):
            # The words of a rule against the result are not to be taken for its own.
            at, quotations = items.index(against), self._quotations(support, False)
            items[at:at] = quotations
            against.heading, items[at].heading = "", against.heading
        return [*steps, *items, *(Step("note", each) for each in support.remarks)]

    def _quotations(self, support: Support, side: bool) -> list[Step]:
        rules = (rule for rule, is_for in support.quoted if is_for == side)
        steps = [step for rule in rules for step in authors_words(rule, self.case.model)]
        # Two rules from one source cite it once, after both.
        last = {step.text: step for step in steps}
        return [step for step in steps if last[step.text] is step]

    def _start(self, aim: Aim, support: Support) -> str:
        """Where a probability started."""
        assert support.prior is not None
        language, prior = self.language, support.prior
        now = degree_of(self.case, aim) if aim.value else self.case.belief(aim.key).value
        if math.isclose(prior, now) and not support.reasons:
            return language.say("That is the usual chance, which nothing known so far changes.")
        if math.isclose(prior, now):
            return language.say("The evidence cancels out, and leaves it as it was.")
        # A change too small for the usual figures needs more of them.
        places = 4 if as_chance(language, prior) == as_chance(language, now) else 2
        return language.say("Before any evidence it was {chance}.", chance=as_chance(language, prior, places))

    def listed(
        self, aim: Aim, reasons: Sequence[Reason], headline: Step, is_weighed: bool = True
    ) -> list[Step]:
        """The weightiest, with one of each side that there is, and a fold for the rest."""
        sides = [
            next((each for each in reasons if (each.weight > 0) == side), None) for side in (True, False)
        ]
        shown = [each for each in sides if each]
        shown += islice(
            (each for each in reasons if all(each is not one for one in shown)), MOST_ITEMS - len(shown)
        )
        chosen = set(map(id, shown))
        steps = self._items(aim, (each for each in reasons if id(each) in chosen), is_weighed)
        if rest := [each for each in reasons if id(each) not in chosen]:
            others = self._items(aim, rest, is_weighed)
            self._head(others)
            more = capitalised(self.language.plural("{count} more reason", "{count} more reasons", len(rest)))
            steps.append(Step("ignored", more, [Step("belief", headline.text, others, headline.facts)]))
        return steps

    def _head(self, steps: list[Step], is_chance: bool = False) -> None:
        word = self.language.word
        headings = {
            "for": word("heading", "What raises it") if is_chance else word("heading", "Why"),
            "against": word("heading", "What lowers it") if is_chance else word("heading", "Against"),
        }
        for step in steps:
            step.heading = headings.pop(step.kind, "")

    def _items(self, aim: Aim, reasons: Iterable[Reason], is_weighed: bool) -> list[Step]:
        steps, instance = [], self.case.method(aim.key).variable.instance
        for reason in sorted(reasons, key=lambda each: each.weight < 0):
            item = Item(self.case, reason, instance)
            kind = "condition" if not is_weighed else "for" if reason.weight > 0 else "against"
            below = self._told(reason)
            opens = self.case.is_known(below.key) or bool(reason.atoms and below.value)
            support = self.reasons.of(below) if opens else Support()
            children = [self._belief(below)] if support.reasons or support.quoted else []
            steps.append(Step(kind, item.text, children, {"variables": [item.variable.name]}))
        return steps

    def _told(self, reason: Reason) -> Aim:
        """A `one of` is told by what it is, and not by what it is not."""
        aim, type_ = reason.aim, self.case.method(reason.aim.key).variable.type
        found = aim_at(self.case, aim.key) if aim.negated and type_.values_are_rivals else aim
        return found if found.value not in ("", aim.value) else aim

    def _open_questions(self, name: str) -> list[str]:
        return list(islice(self._questions.behind(name), _MOST_QUESTIONS + 1))

    def _topics(self, name: str, questions: list[str]) -> str:
        phrases = self._phrases(name)
        return phrases.some_of([phrases.topic(each) for each in questions], _MOST_QUESTIONS)

    def _unknown(self, name: str) -> str:
        variable, phrases = self.case.model.variables[name], PlainPhrases(self.case.model)
        if variable.type.is_quantity or (variable.type.is_condition and variable.label):
            return statement_of(self.case, name, phrases)
        return entry(self.case, phrases, variable, self.language.word("answer", "unknown"))

    def _lack(self, aim: Aim, questions: list[str]) -> list[Step]:
        case, name, steps = self.case, aim.key, []
        if not is_worked_out(case, name):
            return [self._because("note", self._source(name))]
        if obstacle := self._obstacles.to(name):
            headline = Step("belief", capitalised(obstacle.words), facts={"variable": name})
            reasons = self.reasons.behind(aim, obstacle.grounds).reasons
            steps = [self._because("note", obstacle.words), *self.listed(aim, reasons, headline, False)]
        elif not questions:
            steps = [self._because("note", self._no_fit(name))]
        if questions:
            self._lacks_told.add(tuple(questions))
            text = self.language.say("It would help to know {topics}.", topics=self._topics(name, questions))
            steps.append(Step("unknown", text, facts={"variables": questions[:_MOST_QUESTIONS]}))
        return steps + [Step("note", each) for each in self.reasons.of(aim_at(case, name)).remarks]

    def _no_fit(self, name: str) -> str:
        method, say = self.case.method(name), self.language.say
        if not isinstance(method, RuleMethod):
            return say("the answers do not settle it")
        acting = fired(self.case.trials(method))
        if acting and all(each.contribution < 0 for each in acting):
            return say("all the evidence is against, and none is for any one result")
        return say("the answers do not settle it") if acting else say("no rule fits these answers")

    def inapplicable(self, name: str) -> Step:
        """For a goal whose condition is not met, or not yet."""
        case, say = self.case, self.language.say
        is_pursued, gate = applies(case, name), case.model.gate_of(name)
        assert gate is not None
        topic = PlainPhrases(case.model).topic(name)
        step = Step("belief", "", facts={"variable": name, "applies": is_pursued})
        if is_pursued is None:
            doubt = may_apply(self.language)
            step.text = capitalised(self.language.word("item", "{label}: {value}", label=topic, value=doubt))
            questions = self._open_questions(gate)
            # One result that waits on another does not list the same questions again.
            if tuple(questions) not in self._lacks_told:
                step.children = self._lack(Aim(gate), questions)
        else:
            step.text = say("There is no need to find out {topic}.", topic=topic)
            aim = Aim(gate, YES, negated=True)
            step.children = self.listed(aim, self.reasons.of(aim).reasons, step)
        return step


class Account(Explanation):
    """Its text is opened so many steps down. Its data is whole."""

    def __init__(self, accounts: Accounts, *roots: Step, depth: int = 0) -> None:
        super().__init__(*roots)
        self.accounts, self.depth, self.language = accounts, depth, accounts.language

    def opened(self, depth: int) -> "Account":
        return Account(self.accounts, *self.roots, depth=depth)

    def lines(self, max_depth: int = MAX_DEPTH) -> Iterator[Line]:
        for root in self.roots:
            yield Line(root, (), is_prose=True)
            yield from self.lines_under(root, (True,))

    def lines_under(self, root: Step, lasts: tuple[bool, ...] = ()) -> Iterator[Line]:
        opened, homes = self._opened_under(root)
        pending = [(step, lasts) for step in reversed(root.children)]
        # Under an item, it goes without saying that a list gives its reasons.
        why = self.language.word("heading", "Why")
        while pending:
            step, level = pending.pop()
            if step.heading and (level == lasts or step.heading != why):
                yield Line(Step("heading", step.heading), level, is_prose=True)
            is_folded = bool(step.children) and step not in opened and step.children[0] not in homes
            is_item = step.kind in ("for", "against", "condition", "ignored")
            yield Line(step, level, remark="▸" * is_folded, is_prose=True, bullet="• " * is_item)
            if step in opened:
                pending += [(each, (*level, True)) for each in reversed(step.children[0].children)]

    def _opened_under(self, root: Step) -> tuple[set[Step], set[Step]]:
        """The items that are open, and their beliefs. Each belief opens once, as near the top as it can."""
        items, beliefs, pending = set[Step](), set[Step](), deque([(root, 0)])
        while pending and len(beliefs) < self.accounts.most_opened:
            belief, depth = pending.popleft()
            for item in belief.children if depth < self.depth else ():
                if item.children and item.children[0] not in beliefs:
                    items.add(item)
                    beliefs.add(below := self.accounts.open(item.children[0]))
                    pending.append((below, depth + 1))
        return items, beliefs

    def to_list(self) -> list[dict[str, Any]]:
        pending, seen = list(self.roots), set(self.roots)
        while pending:
            pending += (
                new := [each for each in self.accounts.open(pending.pop()).children if each not in seen]
            )
            seen.update(new)
        return super().to_list()

"""The steps of a proof for a belief or a rule. A calculus puts its working together from these."""

import os
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator

from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.engine.method import Method, RuleMethod
from abduce.engine.results import leading
from abduce.explain.misses import are_rows, count_rows
from abduce.explain.premises import TERMS_SHOWN, Premises, is_certain
from abduce.explain.statements import source_of, statement_of
from abduce.explain.tree import Step
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.beliefs import ASSUMED, Degrees
from abduce.model.domains import as_json
from abduce.model.formulas import YES, Condition, Is, settled
from abduce.model.model import Model
from abduce.model.rules import Rule
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases
from abduce.wording.degrees import show_degree
from abduce.wording.names import capitalised

# What takes the place of `Proof.premise` for a method with operators of its own.
Working = Callable[[Condition], tuple[str, list[Step]]]

_TITLES_SHOWN = 6


def authors_words(subject: Rule | Variable, model: Model) -> list[Step]:
    language, because = model.language, model.worded(subject.because, subject.instance)
    texts = [
        because and language.word("quotation", "“{words}”", words=because),
        subject.source and language.say("Source: {source}", source=subject.source),
    ]
    return [Step("note", text) for text in texts if text]


def rule_facts(rule: Rule) -> dict[str, object]:
    return {
        "rule": rule.name or None,
        "file": os.path.basename(rule.place.source.name),
        "line": rule.place.line,
    }


def is_sure(trial: RuleTrial) -> bool:
    """Whether a rule's strength needs no arithmetic."""
    return is_certain(trial.premise) and is_certain(trial.conclusion.cf)


def _identity(rule: Rule) -> Hashable:
    """The same in every instance."""
    return rule.name, rule.place


class Proof(Premises):
    """Makes steps. Those under a belief are made later, from a queue, so a long chain needs no recursion."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self._beliefs: dict[tuple[str, str], Step] = {}
        self._unexplained: deque[tuple[Step, Method, str]] = deque()
        self._is_subject = False
        self._passed_over: dict[Hashable, Rule] = {}
        self._shown: set[Hashable] = set()
        self._quoted: set[str] = set()

    def unexplained(self) -> Iterator[tuple[Step, Method, str]]:
        """Each belief whose steps are still to be made, with its method and its value."""
        subjects = {step for step, _, _ in self._unexplained}
        while self._unexplained:
            step, method, value = self._unexplained.popleft()
            self.phrases = Phrases(self.model, method.variable.instance)
            self._is_subject = step in subjects and all(each.kind == "note" for each in step.children)
            yield step, method, value

    def belief(self, key: str, value: str = "") -> Step:
        case, method = self.case, self.case.method(key)
        variable, belief = method.variable, case.belief(key)
        value = YES if variable.type.is_condition else method.value or value
        # A value of an `any of` is the same belief whether it is read alone or with the others.
        is_own = key.endswith(":") and case.belief(variable.name).origin != ASSUMED
        identity = (variable.name if is_own else key, value)
        if identity in self._beliefs:
            return self._beliefs[identity]
        step = self._beliefs[identity] = Step("belief", self._headline(method, value))
        step.facts["variable"] = variable.name
        if value:
            step.facts |= {"value": value, "cf": belief.pro[method.values.index(value)]}
        elif key == variable.name:
            found, cf = leading(case, key)
            step.facts |= {"value": as_json(found), "cf": cf}
        is_echo = not variable.type.has_few_answers or self.says_the_answer(method, step.facts.get("cf", 0))
        if variable.name not in self._quoted and (variable.because or variable.source):
            self._quoted.add(variable.name)
            step.children += authors_words(variable, self.model)
        if source := source_of(case, method, in_brief=is_echo):
            step.kind, step.text = source[0], f"{step.text} ({source[1]})"
            return step
        if variable.default and method.answerable and belief.origin == ASSUMED:
            assumed = self.phrases.answer(variable, variable.default)
            step.children.append(
                Step("default", self.language.say("Assumed by default: {claim}", claim=assumed))
            )
        self._unexplained.append((step, method, value))
        return step

    def _headline(self, method: Method, value: str) -> str:
        case, variable, phrases = self.case, method.variable, self.phrases
        belief, name = case.belief(method.key), variable.name
        if value:
            degree = belief.pro[method.values.index(value)]
            is_graded = bool(belief.probable) or variable.combination.is_graded
            text = self.stated(Is(name, value), degree, is_graded)
        elif method.key != name and method is not case.method(name):
            text = phrases.label(name)
        else:
            (found, cf), text = leading(case, name), statement_of(case, name, phrases)
            if found is not None and cf != 1 and variable.type.values_are_rivals:
                text = f"{text}: {phrases.degree(cf)}"
            elif found is not None and cf != 1 and not isinstance(belief, Degrees):
                text = self.language.say("{claim}, with cf {cf}", claim=text, cf=phrases.degree(cf))
        if method.key.endswith("°"):
            return self.language.say("before the rules that read it, {claim}", claim=text)
        return text

    def strength(self, trial: RuleTrial) -> tuple[str, list[Step]]:
        """Premise × cf with its numbers, and the steps for the premise."""
        product, parts = self.product(trial, trial.conclusion.cf)
        return f"{show_degree(trial.contribution)} = {product}", parts

    def product(self, trial: RuleTrial, cf: float) -> tuple[str, list[Step]]:
        premise, parts = self.premise(trial.rule.condition)
        if premise == show_degree(trial.premise):
            premise = self.language.say("premise {degree}", degree=premise)
        return f"{premise} × cf {show_degree(cf)}", parts

    def title(self, trial: RuleTrial) -> str:
        return self.phrases.title(trial.rule)

    def rule(self, kind: str, trial: RuleTrial, text: str, parts: list[Step]) -> Step:
        """A step for a rule, with its author's words, its premise and its exception."""
        rule = trial.rule
        self._shown.add(_identity(rule))
        steps = [*authors_words(rule, self.model), *parts]
        if rule.unless:
            steps.append(
                Step(
                    "condition",
                    self._exception(rule.unless, rule.exception_standing),
                    [self.condition(rule.unless)],
                )
            )
        if rule.assuming:
            steps.append(Step("condition", self._assumption(rule.assuming), [self.condition(rule.assuming)]))
        facts = {"premise": trial.premise, "cf": trial.conclusion.cf, "contribution": trial.contribution}
        return Step(
            kind, capitalised(text), steps, {**rule_facts(rule), "status": trial.status.word, **facts}
        )

    def _exception(self, unless: Condition, settles: Condition) -> str:
        say, claim, standing = self.language.say, self.phrases.condition(unless), self.case.degree(settles)
        if self.case.holds(unless) or standing > 0:
            return say("its exception ({claim}) applies", claim=claim)
        if standing < 0:
            return say("its exception ({claim}) is ruled out", claim=claim)
        return say("its exception ({claim}) is not ruled out", claim=claim)

    def _assumption(self, assuming: Condition) -> str:
        say, claim = self.language.say, self.phrases.condition(assuming)
        if self.case.fails(assuming):
            return say("its assumption ({claim}) fails", claim=claim)
        if self.case.degree(settled(assuming)) > 0:
            return say("its assumption ({claim}) is established", claim=claim)
        return say("its assumption ({claim}) is taken on trust", claim=claim)

    def unfired(self, method: RuleMethod, trials: list[RuleTrial], work: Working | None = None) -> list[Step]:
        """Rules that nearly fired are shown in full. So are a few, if none fired for the proof's subject."""
        some_fired = any(trial.status is Status.FIRED for trial in trials)
        is_table = bool(trials) and are_rows(trials)
        shows_all = self._is_subject and not some_fired and not is_table and len(trials) <= TERMS_SHOWN
        steps: list[Step] = []
        for trial in trials:
            if trial.status in (Status.FIRED, Status.SKIPPED):
                continue
            is_near = trial.status is not Status.FAILED and trial.premise > DEGREE_TOLERANCE
            if (shows_all or is_near) and len(steps) < TERMS_SHOWN:
                steps.append(self.stopped(method, trial, work))
            else:
                self.pass_over([trial])
        if steps or some_fired or not trials:
            return steps
        if is_table and all(trial.status is Status.FAILED for trial in trials):
            return [Step("note", self.language.say("No row covers these answers."))]
        if any(trial.status.is_open for trial in trials):
            return [Step("note", self.language.say("No rule applies so far."))]
        return [Step("note", self.language.say("No rule applies."))]

    def pass_over(self, trials: Iterable[RuleTrial]) -> None:
        """Leaves these rules to the one line that names all that did not apply."""
        for trial in trials:
            self._passed_over.setdefault(_identity(trial.rule), trial.rule)

    def passed_over(self) -> list[Step]:
        rules = [rule for identity, rule in self._passed_over.items() if identity not in self._shown]
        titles = [self.phrases.title(rule) for rule in rules if not rule.row]
        if rows := count_rows(rules):
            titles.insert(0, self.language.plural("{count} row", "{count} rows", rows))
        text = self.language.say("Did not apply: {rules}", rules=self.language.all_of(titles, _TITLES_SHOWN))
        return [Step("ignored", text)] if titles else []

    def stopped(self, method: RuleMethod, trial: RuleTrial, work: Working | None = None) -> Step:
        arithmetic, parts = (work or self.premise)(trial.rule.condition)
        say, title, premise = self.language.say, self.title(trial), show_degree(trial.premise)
        premise = premise if premise == arithmetic else f"{premise} = {arithmetic}"
        if trial.status is Status.BLOCKED:
            text = say("Blocked: {rule}", rule=title)
        elif trial.status is Status.HELD_BACK:
            text = say("{rule} is undecided: its exception is not ruled out", rule=title)
        elif trial.status is Status.WEAK and trial.premise <= method.threshold + DEGREE_TOLERANCE:
            text = say(
                "Ignored: {rule}, since its premise {premise} does not pass the threshold {threshold}",
                rule=title,
                premise=premise,
                threshold=show_degree(method.threshold),
            )
        elif trial.status is Status.FAILED:
            text = say("{rule} fails", rule=title)
        else:
            text = say("{rule} is undecided", rule=title)
        if trial.status in (Status.FAILED, Status.UNDECIDED) and (work or trial.premise not in (0, -1)):
            text = say("{verdict}: its premise is {premise}", verdict=text, premise=premise)
        return self.rule("ignored", trial, text, parts)

    def noticed(self, method: Method) -> list[Step]:
        return [Step("note", capitalised(notice.message)) for notice in method.notices(self.case)]

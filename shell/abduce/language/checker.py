"""From source text to a model, with every problem that can be found on the way."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from abduce.errors import Problem
from abduce.language import (
    advice,
    concluded_texts,
    decisions,
    declarations,
    expectations,
    guidance,
    interview,
    labels,
    literals,
    rules,
    siblings,
)
from abduce.language.checks import Checks
from abduce.language.conditions import ConditionReader, with_formula
from abduce.language.grading import mark_graded
from abduce.language.includes import Files
from abduce.language.scope import Mistake, Scope
from abduce.language.syntax import (
    ADVICE,
    Syntax,
    form_of,
    is_condition,
    is_reference,
    name_in,
    options_in,
    text_of,
    ungrouped,
    unit_in,
)
from abduce.language.tokens import DECLARATIONS
from abduce.model.formulas import Condition, Read, all_of, any_of
from abduce.model.model import OFFERS, Model
from abduce.model.rules import Rule
from abduce.model.source import Place, Source
from abduce.model.types.number import NUMBER
from abduce.model.variables import Gate
from abduce.wording.language import Language
from abduce.wording.names import fold

_DECLARING = (*DECLARATIONS, "markov")
# Statements that are read together, in the order of the file.
_FORMS = dict.fromkeys(["ask", "infer", "let", "document"], "variable") | {"joint": "table", "decide": "rule"}

T = TypeVar("T")


def check(source: Source, calculi: Sequence[Checks], needs_goal: bool = True) -> tuple[Model, list[Problem]]:
    """The model holds only what was free of mistakes, so it is whole only if there are no problems."""
    return _Checker(source, calculi).check(needs_goal)


class _Checker:
    def __init__(self, root: Source, calculi: Sequence[Checks]) -> None:
        self.root = root
        self.scope = Scope(root)
        self.calculi = calculi
        for calculus in calculi:
            self.scope.combinations += calculus.combinations
            self.scope.functions.update(calculus.functions(self.scope))
        self.files = Files(self.scope, root)
        self.by_form: dict[str, list[tuple[Source, Syntax]]] = defaultdict(list)
        for source, statement in self.files.statements:
            self.by_form[_FORMS.get(statement.data, statement.data)].append((source, statement))
        self.declared: list[tuple[Source, Syntax, str]] = []
        self.documents: dict[str, str] = {}

    def each(self, form: str) -> Iterator[Syntax]:
        for source, statement in self.by_form[form]:
            self.scope.source = source
            yield statement

    def each_declared(self, *roles: str) -> Iterator[tuple[Syntax, str]]:
        for source, statement, key in self.declared:
            if statement.data in roles and key in self.scope.variables:
                self.scope.source = source
                yield statement, key

    def check(self, needs_goal: bool) -> tuple[Model, list[Problem]]:
        scope = self.scope
        self._language()
        self._declare()
        concluded_texts.gather(scope, self.root, self.each_declared("ask", "infer"), self.each("rule"))
        self._define()
        checked_rules = tuple(self._rules())
        rules.check_together(scope, checked_rules)
        for calculus in self.calculi:
            calculus.check(scope, self.each, checked_rules)
        tests = [expectations.test(scope, statement) for statement in self.each("test")]
        title, introduction = self._only("title", _title) or ("", "")
        goals = self._goals(needs_goal)
        requirements = [scope.attempt(guidance.requirement, scope, each) for each in self.each("require")]
        for variable in [each for each in scope.variables.values() if each.from_today or each.to_today]:
            requirements += guidance.limits_by_today(scope, variable)
        pages = interview.Pages(scope, goals)
        checked_pages = [scope.attempt(pages.page, each) for each in self.each("page")]
        offers, scale = self._only("offer", interview.offers), self._only("scale", interview.scale)
        literals.refuse_fractions_beside_percent(scope)
        for key, variable in scope.variables.items():
            if variable.stands_for:
                scope.variables[key] = siblings.stand_in_for(scope.variables[fold(variable.stands_for)])
        scope.report_undeclared()
        model = Model(
            place=Place(self.root, 0, 0),
            title=title,
            introduction=introduction,
            threshold=self.files.threshold or 0.0,
            signed=self.files.threshold is None,
            contexts=scope.contexts,
            variables={variable.name: variable for variable in scope.variables.values()},
            rules=checked_rules,
            tables=tuple(scope.tables),
            markovs={markov.name: markov for markov in scope.markovs.values()},
            goals=tuple(goals),
            tests=tuple(tests),
            language=scope.language,
            gates={name: gate for name, gate in goals.items() if gate},
            requirements=tuple(filter(None, requirements)),
            pages=tuple(filter(None, checked_pages)),
            documents=self.documents,
            offers=OFFERS if offers is None else offers,
            scale=scale or (),
            namers={
                name: namer for name in scope.contexts if (namer := scope.variables[fold(name)].named_by)
            },
        )
        for calculus in self.calculi:
            model = calculus.complete(scope, model)
        if model.scale and not scope.problems:
            model = interview.with_scale(model)
        return mark_graded(model), scope.problems

    def _only(self, form: str, read: Callable[[Scope, Syntax], T]) -> T | None:
        """For a statement that a file has once at most."""
        statements = list(self.each(form))
        for repeat in statements[1:]:
            self.scope.report(repeat, f"a file has only one {form}", "Join them, or remove one.")
        return self.scope.attempt(read, self.scope, statements[0]) if statements else None

    def _declare(self) -> None:
        scope = self.scope
        for parsed in self.files.parsed:
            for tokens in parsed.broken:
                if tokens[0].lower() in (*_DECLARING, "table", "joint") and len(tokens) > 1:
                    name = tokens[1 + (tokens[1].lower() == "the" and len(tokens) > 2)]
                    (scope.excused if tokens[0].lower() in _DECLARING else scope.tabled).add(fold(name))
                elif len(tokens) > 1 and tokens[1] in (":", "="):
                    scope.excused.add(fold(tokens[0]))
        literals.note_percent_units(scope, self.each("variable"))
        for statement in self.each("variable") if scope.in_percent else ():
            if statement.data not in ("let", "document"):
                literals.mark_points(scope, statement)
        for form, declare in [
            ("context", declarations.declare_context),
            ("variable", declarations.declare_variable),
        ]:
            for statement in self.each(form):
                key = fold(name_in(statement.children[1]))
                if scope.attempt(declare, scope, statement):
                    self.declared.append((scope.source, statement, key))
                else:
                    scope.excused.add(key)
            for statement, _ in self.each_declared("context") if form == "context" else ():
                scope.attempt(declarations.nest_context, scope, statement)
        for statement, _ in self.each_declared("context"):
            scope.attempt(declarations.name_context, scope, statement)
        for calculus in self.calculi:
            calculus.declare(scope, self.each)
        scope.concluded = scope.declared_names(
            key
            for statement in self.each("rule")
            for key in (decisions if statement.data == "decide" else rules).concluded_in(statement)
        )

    def _define(self) -> None:
        """Reads the options and formulas. A `let` that is an amount comes before those that read it."""
        scope = self.scope
        amounts, conditions = {}, []
        for statement, key in self.each_declared(*DECLARATIONS):
            if statement.data == "let" and not is_condition(ungrouped(statement.children[2])):
                amounts[key] = scope.source, statement
                continue
            conditions += [(scope.source, statement, key)] if statement.data == "let" else []
            self._add_options(statement, key)
        scope.untyped.update(amounts)
        for key in amounts:
            scope.variables[key] = replace(scope.variables[key], type=NUMBER, values=())
        for key in _in_order_of_use({key: statement.children[2] for key, (_, statement) in amounts.items()}):
            scope.source, statement = amounts[key]
            scope.attempt(self._formula, statement, key)
            self._add_options(statement, key)
        for scope.source, statement, key in conditions:
            scope.attempt(self._formula, statement, key)
        for statement, key in self.each_declared("document"):
            scope.attempt(self._document, statement, key)
        for statement, key in self.each_declared(*DECLARATIONS):
            for option in options_in(statement) if scope.in_percent else ():
                if option.data in ADVICE and option.children[-1] is not None:
                    literals.mark_points(scope, option.children[-1])
            scope.variables[key] = advice.with_texts(scope, scope.variables[key], statement)
        for form in self.by_form.keys() - {"variable"} if scope.in_percent else ():
            for statement in self.each(form):
                literals.mark_points(scope, statement)

    def _add_options(self, statement: Syntax, key: str) -> None:
        scope = self.scope
        if (options := options_in(statement)) and key in scope.variables:
            scope.variables[key] = declarations.with_options(scope, scope.variables[key], options)

    def _formula(self, statement: Syntax, key: str) -> None:
        scope, variable, syntax = self.scope, self.scope.variables[key], ungrouped(statement.children[2])
        literals.mark_points(scope, statement)
        try:
            formula = ConditionReader(scope, variable.context).formula(syntax)
        except Mistake:
            # Without its type, each use of it might seem to be a mistake too.
            scope.excused.update({key} & scope.untyped)
            raise
        scope.variables[key] = variable = with_formula(scope, variable, syntax, formula)
        scope.untyped.discard(key)
        if variable.read().unit == "%" and not unit_in(statement):
            scope.in_percent.add(key)

    def _document(self, statement: Syntax, key: str) -> None:
        """It is a yes/no `let`, whose advice is its text."""
        scope, variable, (title, syntax) = self.scope, self.scope.variables[key], statement.children[2:4]
        if not text_of(title).strip():
            scope.report(title, "a document needs a title", "It is offered under that title.")
        if any(
            isinstance(each, Read) for each in labels.shown_parts(scope, variable.context, title, "title")
        ):
            hint = "It is shown before the document's questions are asked. Put that in a `say` line."
            scope.report(title, "a document's title cannot show a variable", hint)
        self.documents[variable.name] = words = labels.marked(scope, variable.context, title)
        label = variable.label or scope.language.say("“{title}” applies", title=words)
        denial = (
            variable.denial if variable.label else scope.language.say("“{title}” does not apply", title=words)
        )
        scope.variables[key] = variable = replace(variable, label=label, denial=denial, formula=all_of())
        if syntax is not None:
            literals.mark_points(scope, syntax)
            scope.variables[key] = replace(
                variable, formula=ConditionReader(scope, variable.context).condition(syntax)
            )

    def _rules(self) -> Iterator[Rule]:
        scope = self.scope
        tables = decisions.DecisionTables(scope, self.root)
        for statement in self.each("rule"):
            if statement.data == "decide":
                yield from scope.attempt(tables.rules, statement) or ()
            elif rule := scope.attempt(rules.rule, scope, statement):
                yield rule

    def _language(self) -> None:
        for index, statement in enumerate(self.each("language")):
            tag = statement.children[1]
            if index:
                self.scope.report(statement, "a file has only one language")
            elif language := Language.named(str(tag)):
                self.scope.language = language
            else:
                hint = "Write a tag such as `en`, `en-GB` or `fr`."
                self.scope.report(tag, f"there is no language with the tag `{tag}`", hint)

    def _goals(self, needed: bool) -> dict[str, Gate | None]:
        scope = self.scope
        conditions: dict[str, list[Condition | None]] = defaultdict(list)
        places: dict[str, Place] = {}
        for statement in self.each("goal"):
            keyword, references, syntax = statement.children
            for reference in references.children:
                if getattr(reference, "data", "") == "path":
                    scope.report(
                        reference, "a goal is found for each instance", f"Write `{name_in(reference)}`."
                    )
                elif variable := scope.attempt(scope.variable, reference, role="infer"):
                    read = ConditionReader(scope, variable.context).condition
                    conditions[variable.name].append(None if syntax is None else scope.attempt(read, syntax))
                    places.setdefault(variable.name, scope.place(keyword))
        unsure = scope.incomplete or any(parsed.broken for parsed in self.files.parsed)
        if needed and not self.by_form["goal"] and not unsure:
            variables = list(scope.variables.values())
            inferred = [v.name for v in variables if v.role in ("infer", "let") and not v.anonymous]
            hint = f"Say what a consultation should find out:\n  goal {inferred[-1] if inferred else 'NAME'}"
            end = len(self.root.text.rstrip())
            scope.report(Place(self.root, end, end), "this knowledge base has no goal", hint)
        goals: dict[str, Gate | None] = dict.fromkeys(conditions)
        for name, stated in conditions.items():
            # A goal that is named several times applies if any of its statements says so.
            if all(stated):
                first, *others = filter(None, stated)
                condition = any_of(first, *others) if others else first
                goals[name] = guidance.goal_gate(scope, scope.variables[fold(name)], condition, places[name])
        return goals


def _title(_: Scope, statement: Syntax) -> tuple[str, str]:
    return text_of(statement.children[1]), text_of(statement.children[2])


def _in_order_of_use(formulas: Mapping[str, Syntax]) -> Iterator[str]:
    """Each name after those that its formula reads, as far as loops allow."""
    seen = set[str]()
    pending = [(key, False) for key in reversed(list(formulas))]
    while pending:
        key, is_ready = pending.pop()
        if is_ready:
            yield key
        elif key in formulas and key not in seen:
            seen.add(key)
            pending += [(key, True), *((name, False) for name in _names_in(formulas[key]))]


def _names_in(formula: Syntax) -> Iterator[str]:
    """From right to left. What follows an `is` is a value, even if a variable has its name."""
    pending = [formula]
    while pending:
        if (part := pending.pop()) is None or form_of(part) in ("hedged", "among", "sequence"):
            continue
        if is_reference(part):
            yield fold(name_in(part))
        else:
            pending += getattr(part, "children", [])[form_of(part) == "call" :]

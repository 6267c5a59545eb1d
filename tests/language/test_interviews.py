"""What a beginner is told of mistakes in pages, lists, advice, documents and scales."""

import pytest

import abduce

DECLARED = """\
context person 1 to 12 named by name
ask name of person: text
ask age of person: number
ask rent: number
ask ill: yes/no
let pay = rent * 2
goal pay
"""
OF = "let x of person = "
PAGE, CONTEXT, SCALE = "A page reads", "A context reads", "A scale reads"
ADVICE, DOCUMENT, SIBLINGS = "Advice reads", "A document reads", "`some other person (age > this age)`"

# The text, with ‸ where the error should point; a part of the message; and a part of the hint.
MISTAKES = [
    ("page ‸rent", "starts with its title", PAGE),
    ('page "Home"‸', "no questions", "list their names"),
    ('page "Home"‸\n    ask x: number', "no questions", "Declare them with `ask`"),
    ('page "Home"‸: rent', "the name of a question", PAGE),
    ('page "Home" rent ‸and ill', "expected `,`", PAGE),
    ('page "Home" ‸rnt', "not declared", "Did you mean `rent`?"),
    ('page "Home" ‸pay', "never asked", "`ask` or `context`"),
    ('page "Home" rent, ‸age', "asked of each person", "a page of its own"),
    ('page "Home" rent, ‸rent', "already", "Remove one"),
    ('page ‸"" rent', "needs a title", "heads the screen"),
    ('page "Home" rent ‸if ill', "takes no `if`", "Give the goal the `if`"),
    ('page "Home" age ‸for each person', "takes no `for each`", "for each instance"),
    ('page ‸"Home {rent}" rent', "which it asks", "earlier page"),
    ('page ‸"About {age}" rent', "each person has one", "questions of a person"),
    ('page "About {‸persn}" age', "not declared", "Did you mean `person`?"),
    ('page "Home" ‸person[1].age', "for each instance", "Write `age`"),
    ("context pet 1‸-5", "expected `to`", CONTEXT),
    ("context pet ‸up to 5", "a number", CONTEXT),
    ("context pet 5 to ‸1", "no room", "lower number first"),
    ("context pet 0 to ‸0", "no room", "the most there can be"),
    ("context pet ‸1.5 to 3", "whole number", "`1 to 12`"),
    ("context pet named ‸name", "expected `by`", CONTEXT),
    ("context pet by ‸name", "`by` is for", "`named by name`"),
    ("context pet named by ‸nick", "not declared", "ask nick of pet: text"),
    ("context pet named by ‸name", "a text that is asked of it", "ask pet-name of pet: text"),
    ('context pet "Which?" ‸named by nick', "an option such as", CONTEXT),
    ("let x = some ‸other person (age > 3)", "one person to start from", "let NAME of person"),
    (OF + "age > ‸this age", "only inside the brackets", SIBLINGS),
    (OF + "other ‸person (age > 3)", "goes after `some`", SIBLINGS),
    (OF + "no ‸other person (age > 3)", "goes after `some`", "`not some other …`"),
    (OF + "some ‸other (age > 3)", "no context called `other`", "`other person (…)`"),
    (OF + "some other ‸people (age > 3)", "no context called `people`", "Write `person`"),
    (OF + "some later ‸person (age > 3)", "only `other` or `earlier`", SIBLINGS),
    (OF + "some other person ‸age > 3", "needs brackets", SIBLINGS),
    (OF + "some other person (age > this‸.age)", "straight before", SIBLINGS),
    (OF + "some other person (age > age of this ‸person)", "straight before", SIBLINGS),
    (OF + "some other person (age > ‸this person)", "is a context", "`this NAME`"),
    (OF + "some other person (other ‸age > 3)", "alone is the other one's", SIBLINGS),
    (OF + "some other person (age > ‸this)", "not declared", "`this age`"),
    ('let x = 1 say "a" ‸when ill', "expected `if`", "`if CONDITION`"),
    ('let x = 1 say "a" ‸unless ill', "expected `if`", "`if not CONDITION`"),
    ('let x = 1 say if ‸ill "a"', "`if` goes after the text", ADVICE),
    ('let x = 1\n‸if ill say "a"', "goes after its text", ADVICE),
    ('let x = 1 say "a" if‸', "expected a condition", ADVICE),
    ('let x = 1 say "a" if ‸rent', "no condition by itself", "`rent > 0`"),
    ('let x = 1 say "a" if ill ‸else "b"', "advice has no `else`", "if not CONDITION"),
    ('let x = 1 say "a" if ‸unknown', "not declared", "say unknown"),
    ('let x = 1 say ‸"{age}"', "each person has one", "`for each person`"),
    ('let x = 1 say "a" for ‸every person', "expected `each`", "for each CONTEXT"),
    ('let x = 1 say "a" for each ‸rent', "no context called `rent`", "It is a variable"),
    ('let x = 1 say "a" if ill ‸for each person', "goes before `if`", "for each CONTEXT if CONDITION"),
    ('let x = 1 say for ‸each person "a"', "`for` goes after the text", ADVICE),
    ('let x = 1 say ‸"a" "b"', "has one text", "a `say` of its own"),
    ('let x = 1 say ‸unkown "a"', "no value `unkown`", "Did you mean `unknown`?"),
    ('let x = 1 say unknown ‸"{x}"', "no value to show", "Take `{x}` out"),
    ('document ‸"Letter" say "a"', "expected a name", DOCUMENT),
    ('document letter ‸say "a"', "text in double quotes", DOCUMENT),
    ('document ‸letter "L"', "has no text", 'say "Dear'),
    ('document letter "L" ‸"Dear Sir"', "starts with `say`", DOCUMENT),
    ('document letter "L" say ‸"Dear Sir," "Hello."', "has one text", "a `say` of its own"),
    ('document letter ‸"" say "a"', "needs a title", "offered under"),
    ('document letter "L" ‸when ill say "a"', "expected `if`", "`if CONDITION`"),
    ('document letter "L" ‸for each person say "a"', "no `for each`", "document NAME of CONTEXT"),
    ("offer ‸reason", "cannot be offered", "Did you mean `reasons`?"),
    ("offer why ‸not", "expected `,`", "why-not"),
    ("offer ‸none, reasons", "cannot be offered", "`none` alone"),
    ('offer ‸letter document letter "L" say "a"', "cannot be offered", "whenever its `if` holds"),
    ("offer none ‸offer reasons", "only one offer", "remove one"),
    ("scale ‸sure 1", "text in double quotes", SCALE),
    ('scale "sure" 1 ‸"unsure" 0.5', "expected `,`", SCALE),
    ('scale "sure" ‸= 1', "expected a number", SCALE),
    ('scale "sure" ‸80', "from -1 to 1", "`0.8` or `80%`"),
    ('scale "sure" 1, "maybe" 0,‸5', "comma", "Write `0.5`"),
    ('scale "sure" 1, ‸"Sure" 0.5', "twice", "its own words"),
    ('scale "sure" 1, "yes" ‸1', "is 1 too", "no two can share"),
    ('‸scale "no" -1', "no way to say yes", "above 0"),
    ('ask x: number required ‸"How many?"', "an option such as", "after the question"),
    ("ask x: number required ‸required", "more than one", "Keep one"),
    ("let x = 1 ‸required", "is for a question", "never asked"),
    ('ask x: number was ‸"old"', "expected a name", "no quotes"),
    ("ask x: number was a‸, b", "an option such as", "once for each old name"),
    ("ask x: number was ‸rent", "still declared", "could be for either"),
    ("let x = 1 because ‸it is so", "text in double quotes", 'because "Text"'),
    ("let x = 1 source ‸ERA", "text in double quotes", 'source "Text"'),
]


@pytest.mark.parametrize(("marked", "message", "hint"), MISTAKES)
def test_a_mistake_has_its_place_and_a_hint(marked, message, hint):
    with pytest.raises(abduce.LoadError) as error:
        abduce.loads(DECLARED + marked.replace("‸", ""))
    [problem] = error.value.problems
    lines = (DECLARED + marked.partition("‸")[0]).split("\n")
    assert (problem.line, problem.column) == (len(lines), len(lines[-1]) + 1)
    assert message in problem.message
    assert hint in problem.hint

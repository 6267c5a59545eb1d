import datetime
import operator
import random
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

import abduce
from abduce.authoring.formatter import format_text
from abduce.authoring.importers.dmn import to_kb
from abduce.model.source import Source


def text(tag, content, attributes=""):
    return f"<{tag} {attributes}><text>{escape(content)}</text></{tag}>"


def literal(content):
    return text("literalExpression", content)


def table(header, *rows, policy="UNIQUE", outputs=("<output/>",)):
    """The header lists `expression:type`, and a row has bars between its entries."""
    columns = [each.rpartition(":") for each in header.split(" | ")]
    inputs = "".join(
        f"<input>{text('inputExpression', e, f'typeRef={kind!r}')}</input>" for e, _, kind in columns
    )
    rules = ""
    for row in rows:
        tags = ["inputEntry"] * len(columns) + ["outputEntry"] * len(outputs)
        rules += f"<rule>{''.join(map(text, tags, row.split(' | ')))}</rule>"
    hit, _, aggregation = policy.partition("/")
    return f"<decisionTable hitPolicy={hit!r} aggregation={aggregation!r}>{inputs}{''.join(outputs)}{rules}</decisionTable>"


def output(name="", values="", default=""):
    details = text("outputValues", values) * bool(values) + text("defaultOutputEntry", default) * bool(
        default
    )
    return f"<output name={name!r}>{details}</output>"


def decision(name, logic, needs=(), knows=(), variable=True):
    links = [
        f"<informationRequirement><requiredDecision href='#{each}'/></informationRequirement>"
        for each in needs
    ]
    links += [
        f"<knowledgeRequirement><requiredKnowledge href='#{each}'/></knowledgeRequirement>" for each in knows
    ]
    own = f"<variable name={name!r}/>" * variable
    return f"<decision id={name.lower().split()[0]!r} name={name!r}>{own}{''.join(links)}{logic}</decision>"


def knowledge(name, parameters, logic, more=""):
    formal = "".join(f"<formalParameter name={each!r}/>" for each in parameters)
    body = f"<encapsulatedLogic>{formal}{logic}</encapsulatedLogic>"
    return f"<businessKnowledgeModel id={name!r} name={name!r}>{more}{body}</businessKnowledgeModel>"


def data(name, kind):
    return f"<inputData name={name!r}><variable name={name!r} typeRef={kind!r}/></inputData>"


def item(name, kind, allowed="", tag="itemDefinition"):
    return f"<{tag} name={name!r}><typeRef>{kind}</typeRef>{text('allowedValues', allowed) * bool(allowed)}</{tag}>"


def model(*elements):
    namespace = "https://www.omg.org/spec/DMN/20191111/MODEL/"
    return f"<definitions xmlns={namespace!r} name='Test'>\n" + "\n".join(elements) + "</definitions>"


def converted(xml):
    return format_text(to_kb(Source.of(xml, "model.dmn")))


def imported(*elements):
    return abduce.loads(converted(model(*elements)))


def results(kb, **answers):
    return {name: result.value for name, result in kb.run(answers).items()}


def outcomes(logic, *numbers):
    kb = imported(decision("R", logic))
    return [kb.run({"n": each})["R"].value for each in numbers]


INPUTS = [
    *(data(name, kind) for name, kind in [("n", "number"), ("b", "boolean"), ("d", "date"), ("s", "string")]),
    data("Net-pay in/out", "feel:number"),
    data("size", "tSize"),
    item("tSize", "string", '"S", "M", "L"'),
]
ANSWERS = {"n": 7, "b": True, "d": "2024-01-31", "s": "Oslo", "Net-pay-in-out": 10, "size": "M"}


@pytest.mark.parametrize(
    ("feel", "expected"),
    [
        ("n-2", 5),
        ("10 - (n - 2) - 1", 4),
        ("-10--5", -5),
        ("12 / (2 * 3) / .5", 4),
        ("-2**2", 4),
        ("2**3**2", 64),
        ("10**-2", 0.01),
        ("2 * Net-pay\n in/out - n // a comment", 13),
        ("n / 0", None),
        ("10 + null", None),
        ("null", None),
        ("true", True),
        ("not(b) or n > 7", False),
        ("b and null", None),
        ("b or null", True),
        ("b = (n < 3)", False),
        ("n between 7 and 8", True),
        ("n in (1..7)", False),
        ("n in ]1..7]", True),
        ("n in (< 3, 7)", True),
        ("n in [1, 2]", False),
        ("n != null", True),
        ("if b then n else 0", 7),
        ("1 + (if n > 9 then 1 else null)", None),
        ("if b then false else true", False),
        ('if n < 5 then "low" else if n < 9 then "fair" else "high"', "fair"),
        ('(if b then "x" else "y") = "y"', False),
        ('"Size " + size + "."', "Size M."),
        ("size", "M"),
        (r'"a \"b\" {n} | \\ # é"', 'a "b" {n} | \\ # é'),
        ('size in ("S", "L")', False),
        ("size = s", False),
        ('starts with(s, "Os") and not(contains(s, "x"))', True),
        ("min(n, 3) + max([1, 2]) + sum(1, n) + mean(2, 4)", 16),
        ("modulo(-7, 3) + floor(-1.5) + ceiling(0.1) + abs(-n) + sqrt(9)", 11),
        ("decimal(2.5, 0) + decimal(0.135, 2) + decimal(-0.125, 2) + decimal(1 / 3, 1)", 2.32),
        ("round half up(2.5, 0)", 3),
        ("odd(n)", True),
        ('d + duration("P1M")', datetime.date(2024, 2, 29)),
        ('d - @"P31D" - duration("P1Y")', datetime.date(2022, 12, 31)),
        ('(date("2024-03-01") - d).days', 30),
        ('date(2024, 3, 1) - d > duration("P29D")', True),
        ('years and months duration(date("2000-02-01"), d).years', 23),
        ('years and months duration(date("2000-02-01"), d).months', 11),
        ("d.year + d.weekday", 2027),
        ('d < date and time("2024-01-31T00:00:00")', False),
        ('d in [date and time("2024-01-31T00:00:00")..date and time("2024-01-31T23:59:59")]', True),
        ('d = date(date and time("2024-01-31T09:00:00"))', True),
        ("b = TRUE and n == 7 and not(False)", True),
        ("s = 'Oslo'", True),
        (r'"\U01F40E \uD83D\uDC0E \u00e9 \d"', "🐎 🐎 é \\d"),
        ("if null then 1 else 2", 2),
        ("d < today()", True),
    ],
)
def test_feel(feel, expected):
    assert results(imported(*INPUTS, decision("R", literal(feel))), **ANSWERS) == {"R": expected}


BANDS = ["> 1 | 30", "> 2 | 10", "> 3 | 30"]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("FIRST", [None, 30, 30, 30]),
        ("COLLECT/SUM", [None, 30, 40, 70]),
        ("COLLECT/MIN", [None, 30, 10, 10]),
        ("COLLECT/MAX", [None, 30, 30, 30]),
        ("COLLECT/COUNT", [0, 1, 2, 3]),
        ("ANY", [None, 30, None, None]),
    ],
)
@pytest.mark.parametrize("default", [None, -1])
def test_hit_policies(policy, expected, default):
    logic = table("n:number", *BANDS, policy=policy, outputs=[output(default=str(default or ""))])
    assert outcomes(logic, 1, 2, 3, 4) == [default or expected[0], *expected[1:]]


def test_priority_ranks_by_the_outputs_that_list_values():
    outputs = [output("Note"), output("Go/Stop", '"stop", "go"'), output("Fee", "9, 5")]
    rows = ['- | "a" | "go" | 5', '> 1 | "b" | "go" | 9', '> 2 | "c" | "stop" | 5']
    kb = imported(decision("The Sign", table("n:number", *rows, policy="PRIORITY", outputs=outputs)))
    assert results(kb, n=3) == {"The-Sign-Note": "c", "The-Sign-Go-Stop": "stop", "The-Sign-Fee": 5}
    assert [results(kb, n=n)["The-Sign-Note"] for n in (1, 2)] == ["a", "b"]


def test_an_empty_output_is_null_and_lets_nothing_else_speak():
    assert outcomes(table("n:number", "1 | ", '- | "any"', policy="FIRST"), 1, 2) == [None, "any"]
    assert outcomes(table("n:number", "1 | null", "2 | 5", outputs=[output(default="n")]), 1, 2, 3) == [
        None,
        5,
        3,
    ]


def test_outputs_may_be_calculated():
    assert outcomes(table("n:number", "< 5 | n > 2", ">= 5 | false"), 1, 3, 6) == [False, True, False]
    assert outcomes(table("2 * n:number", "< 5 | n - 1", ">= n + 3 | -n"), 1, 3) == [0, -3]


def test_strings_that_are_no_names_survive():
    strings = ["unknown", "Yes", "yes", "1,500", "-", " x", "n", "not n", ""]
    rows = [f'{index} | "{each}"' for index, each in enumerate(strings)]
    assert outcomes(table("n:number", *rows), *range(len(strings))) == [*strings[:-1], "(empty)"]


RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "": operator.eq}


def random_test(chance, depth=0):
    low, high = sorted(chance.sample(range(-2, 5), 2))
    shape = chance.randrange(6 if depth == 0 else 3)
    if shape < 2:
        sign = chance.choice(list(RELATIONS))
        return f"{sign}{low}", lambda x: RELATIONS[sign](x, low)
    if shape == 2:
        left, right = chance.choice("[(]"), chance.choice("])[")
        ends = [low] * (left == "[") + [high] * (right == "]")
        return f"{left}{low}..{high}{right}", lambda x: low < x < high or x in ends
    if shape == 3:
        return chance.choice(
            [("-", lambda x: True), (f"? > {low} and ? != {high}", lambda x: low < x != high)]
        )
    texts, tests = zip(*(random_test(chance, 1) for _ in range(chance.randint(1, 2))), strict=True)
    listed = ", ".join(texts)
    return (
        f"not({listed})" if shape == 4 else listed,
        lambda x: any(each(x) for each in tests) != (shape == 4),
    )


@pytest.mark.parametrize("seed", range(25))
def test_random_tests_match_as_they_should(seed):
    chance = random.Random(seed)
    rows = [[random_test(chance) for _ in range(3)] for _ in range(4)]
    written = [" | ".join([*(each for each, _ in row), str(2**index)]) for index, row in enumerate(rows)]
    kb = imported(decision("R", table("a:number | b:number | a:number", *written, policy="COLLECT/SUM")))
    for a in range(-3, 6):
        for b in range(-3, 6):
            hits = [all(test(x) for (_, test), x in zip(row, (a, b, a), strict=True)) for row in rows]
            assert kb.run({"a": a, "b": b})["R"].value == (
                sum(2**i for i, hit in enumerate(hits) if hit) or None
            )


def test_a_table_stays_a_readable_table():
    logic = table("Order Size:number | kind:string", '[1..9] | "a","b" | 5', '>9 | not("a") | 7')
    logic = logic.replace("<rule>", "<rule><description>Small | {n}</description>", 1)
    lines = converted(model(data("Order Size", "number"), decision("Fee", logic))).splitlines()
    assert [" ".join(line.split()) for line in lines if "|" in line and "---" not in line] == [
        "| Order-Size | kind | Fee | because |",
        r'| 1 to 9 | "a", "b" | 5 | Small \| (n) |',
        '| > 9 | not "a" | 7 | |',
    ]


def test_structures_and_allowed_values():
    parts = item("sum", "number", "[1..100]", "itemComponent") + item("seen at", "time", tag="itemComponent")
    structure = f"<itemDefinition name='tLoan'>{parts}</itemDefinition>"
    kb = imported(structure, data("loan", "my:tLoan"), decision("Twice", literal("loan.sum*2")))
    assert kb.run({"loan-sum": 4})["Twice"].value == 8
    with pytest.raises(abduce.AnswerError, match="allows only"):
        kb.run({"loan-sum": 101})


def test_knowledge_models_are_written_out_for_each_call():
    binding = f"<binding><parameter name='x'/>{literal('Both + 1')}</binding>"
    kb = imported(
        knowledge("Area", ["w", "h"], literal("w * h")),
        knowledge("Band", ["x"], table("x:number", "< 10 | 1", ">= 10 | 2")),
        decision("Last", f"<invocation>{literal('Band')}{binding}</invocation>", ["both"], ["Band"]),
        decision("Both", literal("Band(n) + 3 * Band(Area(h: n + 1, w: 2))"), knows=["Area", "Band"]),
    )
    assert [results(kb, n=n) for n in (4, 10)] == [{"Last": 1, "Both": 7}, {"Last": 1, "Both": 8}]


def test_a_boxed_context():
    def entry(name, feel):
        return f"<contextEntry>{f'<variable name={name!r}/>' * bool(name)}{literal(feel)}</contextEntry>"

    steps = entry("Age", "person.age") + entry("Next year", "Age + 1")
    kb = imported(
        decision("Parts", f"<context>{steps}</context>"),
        decision("Adult", f"<context>{steps}{entry('', 'Next year + Parts.Age > 34')}</context>", ["parts"]),
    )
    assert results(kb, **{"person-age": 17}) == {"Adult": True, "Parts-Age": 17, "Parts-Next-year": 18}


@pytest.mark.parametrize("reference", ["tier", "level", "level.tier"])
def test_camunda_declares_no_inputs_and_has_its_own_names_for_decisions(reference):
    outputs = [output("tier"), *[output("perk")] * ("." in reference)]
    rows = ['< 100 | "basic" | 0', '>= 100 | "gold" | 1']
    kb = imported(
        "<inputData id='box' name='Money spent'/>",
        decision("Level", table("customer.spent:string", *rows, outputs=outputs), variable=False),
        decision(
            "Day",
            table(
                f"{reference}:string | day:string", '"gold" | "Sunday" | true', " |  | false", policy="FIRST"
            ),
            ["level"],
            variable=False,
        ),
    )
    assert set(kb.questions) == {"customer-spent", "day"}
    assert kb.run({"customer-spent": 100, "day": "Sunday"})["Day-2"].value is True
    assert kb.run({"customer-spent": 100, "day": "Friday"})["Day-2"].value is False


@pytest.mark.parametrize(
    ("logic", "named"),
    [
        (table("n:number", "1 | n", policy="RULE ORDER"), "rule 1 calculates one"),
        (table("n:number", "1 | 9", policy="COLLECT/SUM", outputs=[output(values="< 5")]), "output values"),
        (table("n:number", "? instance of number | 1"), "`instance of`"),
        (table("n:number", "> 1 AND b | 1"), "not FEEL"),
        (table("s:string", "High risk | 1"), "nothing is called `High risk`"),
        (table(":boolean", "true | 1"), "no input expression"),
        (
            table("b:boolean", "true | 1").replace("<inputEntry ", "<inputEntry expressionLanguage='juel'"),
            "juel",
        ),
        *(
            (table("d:date", f'{sign} date and time("2024-04-06T{clock}") | 1'), "time of day")
            for sign, clock in [(">=", "12:00:00"), (">", "00:00:00"), ("", "00:00:00"), ("<", "23:59:59")]
        ),
        (literal('max(d, date and time("2024-02-03T10:00:00"))'), "time of day"),
        (literal("for x in xs return x"), "`for`"),
        (literal("p.age instance of number"), "`instance of`"),
        (literal("not b"), "not FEEL"),
        (literal("? + 1"), "only in a cell"),
        (text("literalExpression", "n + 1", "expressionLanguage='urn:B-FEEL'"), "B-FEEL"),
        ("<literalExpression><importedValues/></literalExpression>", "another file"),
        (table("n:number", "1 | 2", policy="PRIORITY"), "list of output values"),
        (table("n:number", "1"), "rule 1: it has 0 of `outputEntry`"),
        (table("n:number", "1 | 2", "<< 3 | 2"), "rule 2: `<< 3` is not FEEL"),
        (table("t:time", "- | 2"), "the type `time`"),
        (table("s:string", '"a" | 1', '"A" | 2'), "letter case"),
        (literal("[1, 2]"), "a list"),
        (literal("for x in [1] return x"), "`for`"),
        (literal("{a: 1}"), "context in braces"),
        (literal("upper case(s)"), "`upper case`"),
        (literal("floor(n, 2)"), "2 arguments"),
        (literal("s"), "free text"),
        (literal('"Hello " + s'), "joining strings"),
        (literal('n + "a" > 1'), "is a number"),
        (literal('duration("PT1H")'), "PT1H"),
        (literal("d - d"), "is a duration"),
        (literal('date("2024-02-31")'), "no such date"),
        (literal('date and time("2024-02-03T10:00:00")'), "time of day"),
        (literal("12345678901234567890"), "significant digits"),
        (literal("x = y"), "what type `x` is"),
        (literal("-" * 3000 + "n"), "nested too deeply"),
        (text("literalExpression", "n * 2", "expressionLanguage='groovy'"), "groovy"),
        ("<relation/>", "`relation`"),
        ("", "no logic"),
    ],
    ids=lambda each: each[:30],
)
def test_what_cannot_be_exact_is_refused_by_name(logic, named):
    with pytest.raises(abduce.LoadError) as refusal:
        imported(*INPUTS, decision("Odd one", logic))
    (problem,) = refusal.value.problems
    assert (problem.file, problem.line) == ("model.dmn", len(INPUTS) + 2)
    assert problem.message.startswith("`Odd one`")
    assert named in problem.message


SELF = "<knowledgeRequirement><requiredKnowledge href='#F'/></knowledgeRequirement>"


@pytest.mark.parametrize(
    ("xml", "named"),
    [
        ("<!DOCTYPE a [<!ENTITY e 'x'>]>" + model(decision("R", literal("1"))), "entities"),
        ("", "not well-formed"),
        (model(decision("R", literal("1")))[:-5], "not well-formed"),
        ("<definitions><process/></definitions>", "not a DMN model"),
        (model(decision("A", literal("B"), ["b"]), decision("B", literal("A"), ["a"])), "in a loop"),
        (model(decision("A", literal("1"), ["gone"])), "not in this file"),
        (
            model(knowledge("F", ["x"], literal("F(x)"), SELF), decision("A", literal("F(1)"), knows="F")),
            "recursion",
        ),
    ],
    ids=lambda each: each[:30],
)
def test_bad_files(xml, named):
    with pytest.raises(abduce.LoadError, match=named):
        converted(xml)


def test_the_command(cli, tmp_path):
    (tmp_path / "fee.dmn").write_text(model(decision("Fee", table("n:number", *BANDS, policy="FIRST"))))
    assert cli("import", tmp_path / "fee.dmn", "-o", tmp_path / "fee.kb").status == 0
    assert results(abduce.load(tmp_path / "fee.kb"), n=2) == {"Fee": 30}


def published(node, name):
    """The values under an element of the kit's test cases, by the names that they are imported under."""
    lists = {}
    for each in node.findall("{*}list/{*}item"):
        for path, value in published(each, name):
            lists.setdefault(path, []).append(value)
    yield from lists.items()
    for part in node.findall("{*}component"):
        yield from published(part, f"{name} {part.get('name')}")
    for value in node.findall("{*}value"):
        kind = value.get("{http://www.w3.org/2001/XMLSchema-instance}type", "").partition(":")[2]
        read = {"boolean": "true".__eq__, "string": str}.get(kind, float)
        yield name.replace(" ", "-"), value.text and read(value.text)


def test_the_compatibility_kit(public_data):
    checked = 0
    for path in sorted((public_data / "dmn").glob("*.dmn")):
        kb = abduce.loads(converted(path.read_text("utf-8")))
        for case in ElementTree.parse(path.with_name(f"{path.stem}-test-01.xml")).findall("{*}testCase"):
            given = dict(
                each for node in case.findall("{*}inputNode") for each in published(node, node.get("name"))
            )
            for node in case.findall("{*}resultNode"):
                for name, expected in published(node.find("{*}expected"), node.get("name")):
                    found = kb.run(given)[name].value
                    expected = set(expected) if isinstance(found, list) else pytest.approx(expected, abs=1e-8)
                    assert (set(found) if isinstance(found, list) else found) == expected, (path.name, given)
                    checked += 1
    assert checked >= 40


@pytest.mark.parametrize("policy", ["UNIQUE", "ANY"])
def test_calculated_rows_that_disagree_give_unknown(policy):
    logic = table("n:number", "< 3 | n > 0", "< 2 | n < 1", "< 1 | n < 2", policy=policy)
    assert outcomes(logic, 2, 1, 0.5, 0, 3) == [True, None, True, None, None]


def test_rows_that_disagree_are_not_hidden_by_a_null_row_and_a_default():
    logic = table("n:number", "9 | null", "< 3 | 2", "< 2 | 7", outputs=[output(default="5")])
    assert outcomes(logic, 9, 2, 0, 4) == [None, 2, None, 5]


def test_a_row_of_a_unique_table_does_not_wait_for_those_above_it():
    logic = table("m:number | n:number", "1 | < 5 | n > 1", "- | 3 | n > 2")
    assert outcomes(logic, 3) == [True]


@pytest.mark.parametrize("strings", [('"A"', '" A"'), ('""', '" "'), ('"\u00e9"', '"e\u0301"')])
def test_results_that_cannot_be_told_apart_are_refused(strings):
    with pytest.raises(abduce.LoadError, match="only in spaces or encoding"):
        converted(model(decision("R", table("n:number", *(f"- | {each}" for each in strings)))))


def with_values(logic, values):
    return logic.replace("</input>", text("inputValues", values) + "</input>", 1)


def test_a_column_with_no_expression_tests_its_input_variable():
    logic = table(":boolean", 'True | "free"', 'false | "paid"')
    kb = imported(decision("R", logic.replace("<input>", "<input xmlns:c='urn:c' c:inputVariable='member'>")))
    assert list(kb.questions) == ["member"]
    assert [results(kb, member=each)["R"] for each in (True, False)] == ["free", "paid"]


def test_flowable_quotes_twice_and_quotes_numbers():
    kb = imported(decision("R", with_values(table("s:string", '== "S" | 1', '!= "S" | 2'), '""S"",""L""')))
    assert [results(kb, s=each)["R"] for each in "SL"] == [1, 2]
    ranked = table("n:number", "- | 10", "> 1 | 20", policy="PRIORITY", outputs=[output(values='"20","10"')])
    assert outcomes(ranked, 1, 2) == [10, 20]


def typed_as(xml, kind):
    return xml.replace("<variable ", f"<variable typeRef={kind!r} ", 1)


ANY_N = table("n:number", "- | 1")
GRADE = decision("Grade", table("n:number", '<= 10 | "a"', '> 10 | "b"'))


@pytest.mark.parametrize(
    "elements",
    [
        [decision("R", with_values(ANY_N, "[0..10]"))],
        [decision("R", with_values(ANY_N, "9, 10, null"))],
        [decision("R", with_values(ANY_N, "not(11)"))],
        [decision("R", with_values(table("2 * n:number", "- | 1"), "? < 21"))],
        [GRADE, decision("R", with_values(table("Grade:string", "- | 1"), '"a"'), ["grade"])],
        [decision("R", table("n:number", "- | n", outputs=[output(values="<= 10")]))],
        *(
            [
                decision(
                    "R",
                    table("n:number", '10 | "a"', '11 | "b"', policy=each, outputs=[output(values='"a"')]),
                )
            ]
            for each in ("UNIQUE", "COLLECT")
        ),
        [item("tLow", "number", "<= 10"), typed_as(decision("R", literal("n + 0")), "tLow")],
        [item("tLow", "number", "<= 10"), item("tN", "tLow", "> 0"), data("n", "tN"), decision("R", ANY_N)],
        [
            item("tLow", "number", "<= 10"),
            knowledge("F", ["x"], literal("x + 1")).replace("name='x'", "name='x' typeRef='tLow'"),
            decision("R", literal("F(n)"), knows="F"),
        ],
    ],
)
def test_a_value_that_the_model_does_not_allow_is_refused(elements):
    kb = imported(*elements)
    assert results(kb, n=10)["R"]
    kb.run({"n": None})
    with pytest.raises(abduce.AnswerError, match="allows only"):
        kb.run({"n": 11})


def test_a_text_that_is_searched_keeps_its_list_of_values():
    kb = imported(*INPUTS, decision("R", literal('contains(size, "M")')))
    assert results(kb, size="M") == {"R": True}
    with pytest.raises(abduce.AnswerError, match="allows only"):
        kb.run({"size": "XM"})


@pytest.mark.parametrize("policy", ["COLLECT", "RULE ORDER", "OUTPUT ORDER"])
def test_a_list_of_literals_is_an_any_of(policy):
    rows = ['> 1 | "coat" | 1.5 | true', '> 2 | "hat" |  | true', '> 3 | "coat" | -2 | false']
    logic = table("n:number", *rows, policy=policy, outputs=[output(each) for each in "abc"])
    kb = imported(decision("R", logic))
    assert results(kb, n=0) == {"R-a": [], "R-b": [], "R-c": []}
    assert results(kb)["R-a"] is None
    assert results(kb, n=3) == {"R-a": ["coat", "hat"], "R-b": ["1.5"], "R-c": ["true"]}
    assert results(kb, n=4) == {"R-a": ["coat", "hat"], "R-b": ["1.5", "-2"], "R-c": ["true", "false"]}
    with pytest.raises(abduce.LoadError, match="`R-a` is a list"):
        imported(decision("R", logic), decision("S", literal('R.a = "hat"'), ["r"]))


def test_the_command_says_what_is_not_kept(cli, tmp_path):
    logic = table("s:string", '"unknown" | 1', "Gold | 2", policy="COLLECT")
    (tmp_path / "a.dmn").write_text(model(decision("R", logic), decision("Sketch", "")))
    said = " ".join(cli("import", tmp_path / "a.dmn", "-o", tmp_path / "a.kb").err.split())
    for note in ("order of its results", "`Sketch` has no logic", 'bare word "unknown"', "`Gold` is asked"):
        assert note in said
    assert results(abduce.load(tmp_path / "a.kb"), s='"unknown"', Gold="x") == {"R": ["1"]}


def test_an_empty_box_is_refused_only_if_it_is_used():
    boxes = "<businessKnowledgeModel id='K' name='K'/>", decision("Sketch", "")
    assert results(imported(*boxes, decision("R", literal("1"), ["sketch"], "K"))) == {"R": 1}
    for feel, named in (("K(1)", "not a formula"), ("Sketch + 1", "no logic")):
        with pytest.raises(abduce.LoadError, match=named):
            imported(*boxes, decision("R", literal(feel), ["sketch"], "K"))


def test_no_answer_is_null_only_where_the_model_tests_for_it():
    rows = [">= 1 | 1", "< 1 | 2"]
    assert outcomes(table("n:number", *rows, "null | 3", policy="FIRST"), 1, 0, None) == [1, 2, 3]
    assert outcomes(table("n:number", *rows, "- | 3", policy="FIRST"), 1, 0, None) == [1, 2, None]
    assert outcomes(literal("if n > 1 then 1 else if n + 1 = null then 2 else 3"), 2, None, 0) == [1, 2, 3]


def test_a_structure_with_no_part_given_is_null():
    safe = "if a != null and a.b != null and a.b.kind != null then a.b.kind else null:string"
    kb = imported(decision("R", table(safe, '"x" | 1', "not(null) | 2", "- | 3", policy="FIRST")))
    assert [kb.run({"a-b-kind": each})["R"].value for each in ("x", "y", None)] == [1, 2, 3]


def test_a_list_may_have_values_that_read_as_something_else():
    strings = ["none", "a,b", "a, b", "unknown", "*", "= 1"]
    rows = [f'{at} | "{each}"' for at, each in enumerate(strings)]
    assert outcomes(table("n:number", *rows, policy="COLLECT"), *range(7)) == [
        *([each] for each in strings),
        [],
    ]


def test_no_answer_is_the_empty_string_where_the_model_tests_for_it():
    rows = ['"a" | 1', 'contains(?, "b") | 2', '"" | 3', "- | 4"]
    assert outcomes(table("n:string", *rows, policy="FIRST"), "a", "abc", "", "c") == [1, 2, 3, 4]
    both = table("n:string", '"" | 1', "null | 2", policy="FIRST")
    assert outcomes(both, "(empty)", None) == [1, 2]


def test_a_decision_that_no_row_covers_is_null_and_one_that_lacks_an_answer_is_not():
    band = decision("Band", table("n:number", '< 5 | "low"', '> 9 | "high"'))
    kb = imported(band, decision("R", table("Band:string", '"low" | 1', "- | 2", policy="FIRST"), ["band"]))
    assert [results(kb, n=n)["R"] for n in (1, 7, 10, None)] == [1, 2, 2, None]


# Each with what the standard makes of it, for a value that may be null.
NULL_TESTS = {
    "-": lambda x: True,
    "null": lambda x: x is None,
    "not(null)": lambda x: x is not None,
    "1": lambda x: x == 1,
    "not(1, 2)": lambda x: x not in (1, 2),
    "!= 2": lambda x: x != 2,
    "> 1": lambda x: x is not None and x > 1,
    "not(> 1)": lambda x: x is not None and x <= 1,
    "0, null": lambda x: x in (0, None),
    "? > 2 or ? = null": lambda x: x is None or x > 2,
    "not(? > 0 and ? < 3)": lambda x: x is not None and not 0 < x < 3,
    "odd(?)": lambda x: x is not None and x % 2 == 1,
}
NULL_RESULTS = {
    "1": lambda n: 1,
    "2": lambda n: 2,
    "null": lambda n: None,
    "n + 1": lambda n: None if n is None else n + 1,
    "if n > 1 then 3 else null": lambda n: 3 if n is not None and n > 1 else None,
}


@pytest.mark.parametrize("seed", range(60))
def test_random_chains_of_tables_treat_null_as_the_standard_does(seed):
    chance, elements, tables = random.Random(seed), [decision("Absent", literal("n = null"))], {}
    for name, read in (("A", "n"), ("B", "A"), ("C", "B")):
        policy = chance.choice(["FIRST", "FIRST", "COLLECT/SUM", "COLLECT/MAX"])
        entries = list(NULL_RESULTS) if policy == "FIRST" else ["1", "2"]
        rows = [(chance.choice(list(NULL_TESTS)), chance.choice(entries)) for _ in range(3)]
        default = chance.choice(["", "", *entries])
        logic = table(
            f"{read}:number", *map(" | ".join, rows), policy=policy, outputs=[output(default=default)]
        )
        elements.append(decision(name, logic, [read.lower()] * (read != "n")))
        tables[name] = {"FIRST": operator.itemgetter(0), "COLLECT/SUM": sum}.get(policy, max), rows, default
    kb = imported(data("n", "number"), *elements)
    for n in (None, 0, 1, 2, 3):
        value, found = n, results(kb, n=n)
        for name, (combine, rows, default) in tables.items():
            hits = [NULL_RESULTS[entry](n) for test, entry in rows if NULL_TESTS[test](value)]
            value = combine(hits) if hits else NULL_RESULTS[default or "null"](n)
            assert found[name] == value, (n, name)


@pytest.mark.parametrize(("length", "step"), [(400, "{0} + 1"), (30, "if {0} > 0 then {0} + 1 else {0}")])
def test_null_is_followed_through_a_long_chain(length, step):
    chain = [decision(f"D{at + 1}", literal(step.format(f"D{at}")), [f"d{at}"]) for at in range(length)]
    last = decision("R", table(f"D{length}:number", "> 1 | 1", "- | 2", policy="FIRST"), [f"d{length}"])
    kb = imported(decision("D0", table("n:number", "> 1 | 1")), *chain, last)
    assert [kb.run({"n": n})["R"].value for n in (2, 0)] == [1, 2]


def test_a_later_decision_may_have_the_name_of_an_optional_column():
    logic = ANY_N.replace("<rule>", "<rule><description>Always.</description>")
    assert results(imported(decision("R", logic), decision("Because", literal("R + 1"), ["r"])))["R"] == 1

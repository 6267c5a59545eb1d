import math
import re

import pytest
from pytest import approx

import abduce
from abduce.authoring.importers import fcl, fis
from abduce.model.source import Source

FIS = """[System]
Name='fan'
Type='mamdani'
NumInputs=1
NumOutputs=1
NumRules=2
AndMethod='min'
OrMethod='max'
ImpMethod='prod'
AggMethod='sum'
DefuzzMethod='centroid'

[Input1]
Name='heat'
Range=[0 10]
NumMFs=1
MF1='hot':'trimf',[0 10 10]

[Output1]
Name='speed'
Range=[0 10]
NumMFs=2
MF1='slow':'trimf',[0 1 2]
MF2='fast':'trimf',[8 9 10]

[Rules]
1, 2 (1) : 1
-1, 1 (0.5) : 1
"""
FCL = """FUNCTION_BLOCK fan
VAR_INPUT heat : REAL; END_VAR
VAR_OUTPUT speed : REAL; END_VAR
FUZZIFY heat
    TERM hot := (0, 0) (10, 1);
END_FUZZIFY
DEFUZZIFY speed (* a comment *)
    TERM slow := TRIAN 0 1 2;
    TERM fast := Triangle 8 9 10;
    METHOD : COG;
    DEFAULT := 0;
END_DEFUZZIFY
RULEBLOCK only
    ACT : PROD; ACCU : MAX;
    RULE 1 : IF ((heat IS hot)) THEN speed IS fast;
    RULE 2 : IF NOT heat IS hot THEN speed IS slow WITH 0.5;
END_RULEBLOCK
END_FUNCTION_BLOCK
"""
SAMPLES = {"fis": (fis, FIS), "fcl": (fcl, FCL)}


def imported(kind, *changes):
    reader, text = SAMPLES[kind]
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return abduce.loads(reader.to_kb(Source.of(text, f"fan.{kind}")))


def logistic(x):
    return 1 / (1 + math.exp(-x))


@pytest.mark.parametrize("kind", SAMPLES)
def test_sample(kind):
    # Equal triangles at 9 and 1, scaled by 0.2 and by 0.8 × 0.5.
    assert imported(kind).run({"heat": 2})["speed"].value == approx(2.2 / 0.6)


@pytest.mark.parametrize(
    ("in_fis", "in_fcl", "at_3"),
    [
        ("'trapmf',[1 5 6 8]", "TRAPE 1 5 6 8", 0.5),
        ("'trapmf',[-Inf -Inf 2 6]", "Ramp 6 2", 0.75),
        ("'linsmf',[2 6]", "Discrete 2 0 6 1", 0.25),
        ("'trapmf',[3 3 4 4]", "Rectangle 3 4", 1),
        ("'gaussmf',[2 5]", "GAUSS 5 2", math.exp(-0.5)),
        ("'gauss2mf',[2 7 1 8]", "GaussianProduct 7 2 8 1", math.exp(-2)),
        ("'gbellmf',[2 3 7]", "GBELL 2 3 7", 1 / 65),
        ("'gbellmf',[2 3 7]", "Bell 7 2 3", 1 / 65),
        ("'sigmf',[2 4]", "SIGM 2 4", logistic(-2)),
        ("'sigmf',[2 4]", "Sigmoid 4 2", logistic(-2)),
        ("'dsigmf',[5 2 4 7]", "SigmoidDifference 2 5 4 7", logistic(5) - logistic(-16)),
        ("'psigmf',[2 2 -5 4]", "SigmoidProduct 2 2 -5 4", logistic(2) * logistic(5)),
        ("'smf',[2 6]", "SShape 2 6", 0.125),
        ("'zmf',[2 6]", "ZShape 2 6", 0.875),
        ("'pimf',[0 4 5 9]", "PiShape 0 4 5 9", 0.875),
    ],
)
def test_shapes(in_fis, in_fcl, at_3):
    expected = (9 * at_3 + (1 - at_3) / 2) / (at_3 + (1 - at_3) / 2)
    for kb in (imported("fis", ("'trimf',[0 10 10]", in_fis)), imported("fcl", ("(0, 0) (10, 1)", in_fcl))):
        assert kb.run({"heat": 3})["speed"].value == approx(expected)


def test_linear_outputs_are_not_held_to_their_range():
    sugeno = [("mamdani", "sugeno"), ("centroid", "wtaver"), ("'trimf',[0 1 2]", "'constant',[-5]")]
    from_fis = imported("fis", *sugeno, ("'trimf',[8 9 10]", "'linear',[-30 -1]"))
    terms = [("TRIAN 0 1 2", "-5"), ("Triangle 8 9 10", "Linear -30 -1")]
    for kb in (from_fis, imported("fcl", *terms, ("COG", "COGS"), ("ACCU : MAX;", ""))):
        assert kb.run({"heat": 2})["speed"].value == approx((0.2 * -61 + 0.4 * -5) / 0.6)


def test_and_chooses_or():
    kb = imported("fcl", ("ACT", "AND : PROD; ACT"), ("((heat IS hot))", "heat IS hot OR heat IS hot"))
    assert kb.run({"heat": 2})["speed"].value == approx((0.36 * 9 + 0.4) / 0.76)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("fis", [("[8 9 10]", "[10 11 12]")]),
        ("fis", [("'trimf',[8 9 10]", "'gaussmf',[1 30]")]),
        ("fcl", [("8 9 10", "18 19 20"), ("DEFAULT := 0", "RANGE := (0 .. 10); DEFAULT := 19")]),
    ],
)
def test_a_rule_whose_term_is_outside_the_range_is_left_out(kind, changes):
    kb = imported(kind, *changes)
    assert (len(kb.model.rules), kb.run({"heat": 9})["speed"].value) == (1, approx(1))
    note = "# Note: Rule 1 is left out: `speed is fast` lies outside the range, 0 to 10."
    assert note in kb.model.place.source.text


def test_the_other_conclusions_of_such_a_rule_stay():
    changes = (
        ("8 9 10", "18 19 20"),
        ("DEFAULT := 0", "RANGE := (0 .. 10)"),
        ("IS fast", "IS fast, speed IS slow"),
    )
    kb = imported("fcl", *changes)
    assert kb.run({"heat": 10})["speed"].value == approx(1)
    assert "A conclusion of rule 1 is left out" in kb.model.place.source.text


def test_an_input_that_a_linear_term_cannot_have_counted():
    late = ("RULEBLOCK only", "VAR_INPUT wind : REAL; END_VAR RULEBLOCK only")
    linear = ("TRIAN 0 1 2", "Linear 1 2"), ("Triangle 8 9 10", "9"), ("COG", "COGS"), ("ACCU : MAX;", "")
    with pytest.raises(abduce.LoadError, match="every input must be declared above it"):
        imported("fcl", late, *linear)


def test_a_default_outside_the_terms_moves_no_centroid():
    kb = imported("fcl", ("DEFAULT := 0", "DEFAULT := -7"))
    assert [kb.run({"heat": heat})["speed"].value for heat in (None, 10)] == approx([-7, 9])


@pytest.mark.parametrize(
    "name",
    [
        "air temp (°C)",
        "2nd",
        "",
        "not",
        "very",
        "speed",
        "a--b",
        'x"#\x1b',
        "温度",
        "½",
        "_a",
        "max",
        "at",
        "one",
        "if",
        "cf",
        "yes",
        "rule",
    ],
)
def test_any_name_will_do(name):
    kb = imported("fis", *((f"'{old}'", f"'{name}'") for old in ("heat", "hot", "slow", "fast")))
    assert kb.run({next(iter(kb.model.variables)): 2})[kb.goals[0]].value == approx(2.2 / 0.6)


@pytest.mark.parametrize(
    ("kind", "old", "new", "line", "message"),
    [
        ("fis", "'mamdani'", "'tsukamoto'", 3, "Type `tsukamoto`"),
        ("fis", "'min'", "'hamacher_product'", 7, "AndMethod `hamacher_product`"),
        ("fis", "'centroid'", "'wtsum'", 11, "`wtsum`"),
        ("fis", "NumRules=2", "NumRules=3", 6, "the file has 2"),
        ("fis", "'trimf',[0 10 10]", "'mymf',[0 1]", 17, "shape `mymf`"),
        ("fis", "[0 10 10]", "[0 10 10 0.5]", 17, "takes 3 numbers"),
        ("fis", "[0 10 10]", "[9 1 10]", 17, "ascending"),
        ("fis", "[0 10 10]", "[0 2,5 10]", 17, "decimal mark"),
        ("fis", "[0 10 10]", "[-5 -2,5 0]", 17, "decimal mark"),
        ("fis", "NumMFs=1", "Enabled=0", 16, "`Enabled`"),
        ("fis", "1, 2 (1)", "1, 3 (1)", 27, "no term number 3"),
        ("fis", "1, 2 (1)", "1.7, 2 (1)", 27, "hedge of `1.7`"),
        ("fis", "1, 2 (1)", "1, 2 (2)", 27, "weight"),
        ("fis", "1, 2 (1)", "0, 2 (1)", 27, "no input"),
        ("fcl", "TRIAN", "COSINE", 8, "shape `COSINE`"),
        ("fcl", "TRIAN 0 1 2", "GAUSS 1 1", 3, "needs a range"),
        ("fcl", "TRIAN 0 1 2", "1", 3, "singleton"),
        ("fcl", "COG", "COGSS", 10, "METHOD `COGSS`"),
        ("fcl", "DEFAULT := 0", "DEFAULT := NC", 11, "`NC`"),
        ("fcl", "DEFAULT := 0", "DEFAULT := -1; RANGE := (1..10)", 3, "outside its range"),
        ("fcl", "DEFAULT := 0", "ACCU : BSUM", 14, "both bounded-sum and maximum"),
        ("fcl", "MAX", "NSUM", 14, "`NSUM`"),
        ("fcl", "IS hot))", "IS extremely hot))", 15, "hedge `extremely`"),
        ("fcl", "IS hot))", "IS hott))", 15, "Did you mean `hot`"),
        ("fcl", "IS fast", "IS very fast", 15, "in a conclusion"),
        ("fcl", "((heat IS hot))", "speed IS slow", 15, "not one of the inputs"),
        ("fcl", "((", "(" * 999, 15, "nest 30 deep"),
        ("fcl", "*)", "", 7, "never closed"),
        ("fcl", "END_FUNCTION_BLOCK", "END_FUNCTION_BLOCK FUNCTION_BLOCK", 18, "a second"),
    ],
)
def test_refused_by_name_and_line(kind, old, new, line, message):
    with pytest.raises(abduce.LoadError, match=rf"(?s)^fan\.{kind}:{line}:.*{re.escape(message)}"):
        imported(kind, (old, new))


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_file_that_is_cut_short_is_refused(kind):
    reader, text = SAMPLES[kind]
    for size in range(len(text) - 1):
        with pytest.raises(abduce.LoadError):
            reader.to_kb(Source.of(text[:size], "cut"))


def test_command(cli, tmp_path):
    source, target = tmp_path / "FAN.FIS", tmp_path / "fan.kb"
    source.write_text(FIS)
    target.write_text("mine")
    refused = cli("import", source, "-o", target)
    assert (refused.status, target.read_text()) == (2, "mine")
    assert "--force" in refused.err
    assert cli("import", source, "-o", source, "--force").status == 2
    assert cli("import", source, "-o", target, "--force").status == 0
    assert cli("import", source).out == target.read_text()
    assert "rule 2: if heat is not hot then speed is slow cf 0.5" in target.read_text()
    assert ".bif, .dmn, .fcl or .fis" in cli("import", target).err


# Written as for jFuzzyLogic. Triangles of area 10 at 10 and at 90, of which 7.5 is left below 0.5.
TWO_INPUTS = """FUNCTION_BLOCK f
VAR_INPUT a : REAL; b : REAL; END_VAR
VAR_OUTPUT y : REAL; END_VAR
FUZZIFY a TERM on := (0,0) (1,1); TERM off := (0,1) (1,0); END_FUZZIFY
FUZZIFY b TERM on := (0,0) (1,1); TERM off := (0,1) (1,0); END_FUZZIFY
DEFUZZIFY y TERM lo := TRIAN 0 10 20; TERM hi := TRIAN 80 90 100; METHOD : COG; END_DEFUZZIFY
RULEBLOCK r
RULE 1 : IF a IS on THEN y IS hi;
RULE 2 : IF b IS on THEN y IS hi;
RULE 3 : IF a IS off THEN y IS lo;
END_RULEBLOCK
END_FUNCTION_BLOCK
"""
AS_FUZZYLITE = [
    ("FUNCTION_BLOCK f", "//Code automatically generated with fuzzylite 6.0.\nFUNCTION_BLOCK f"),
    ("TRIAN 0", "Triangle 0"),
]


def two_inputs(*changes):
    return imported("fcl", (FCL, TWO_INPUTS), *changes)


def y_at(kb, a, b):
    return kb.run({"a": a, "b": b})["y"].value


def test_rules_add_up_without_accu():
    assert y_at(two_inputs(), 0.5, 0.5) == approx((15 * 90 + 7.5 * 10) / 22.5)
    for where in ("RULEBLOCK r", "METHOD : COG;"):
        assert y_at(two_inputs((where, f"{where} ACCU : MAX;")), 0.5, 0.5) == approx(50)


def test_a_block_without_accu_does_not_borrow_one():
    with pytest.raises(abduce.LoadError, match="both maximum and sum"):
        two_inputs(("RULE 2", "ACCU : MAX; END_RULEBLOCK RULEBLOCK s RULE 2"))


@pytest.mark.parametrize("sign", AS_FUZZYLITE)
def test_and_after_or_is_only_for_fuzzylite(sign):
    mixed = ("IF a IS on", "IF a IS on OR a IS off AND b IS on")
    with pytest.raises(abduce.LoadError, match=r"(?s):8:.*\(a OR b\) AND c.*a OR \(b AND c\)"):
        two_inputs(mixed)
    # Read from the left, rule 1 would not fire.
    assert y_at(two_inputs(mixed, sign), 0.5, 0) == approx(50)


@pytest.mark.parametrize(
    ("premise", "y"),
    [
        ("(a IS on OR a IS off) AND b IS on", 10),
        ("a IS on OR (a IS off AND b IS on)", 50),
        ("a IS off AND b IS on OR a IS on", 50),
    ],
)
def test_premises_that_all_tools_read_alike(premise, y):
    assert y_at(two_inputs(("IF a IS on", f"IF {premise}")), 0.5, 0) == approx(y)


def test_an_operator_that_jfuzzylogic_would_override():
    unpaired = ("RULEBLOCK r", "RULEBLOCK r ACT : PROD; AND : PROD; OR : MAX;")
    used = ("IF a IS on", "IF a IS on AND a IS on")
    with pytest.raises(abduce.LoadError, match="AND is product here, but jFuzzyLogic would take minimum"):
        two_inputs(unpaired, used)
    assert y_at(two_inputs(unpaired), 0.5, 0) == approx(50)
    assert y_at(two_inputs(unpaired, used, AS_FUZZYLITE[0]), 0.5, 0) == approx((0.25 * 90 + 0.5 * 10) / 0.75)


@pytest.mark.parametrize(
    ("low", "high", "reach"),
    [
        ("GAUSS 10 3", "GAUSS 90 3", 4 * 3),
        ("SIGM -2 10", "SIGM 2 90", 9 / 2),
        ("GBELL 2 1 10", "GBELL 2 1 90", 2 * 999**0.5),
    ],
)
def test_curves_without_a_range_span_what_they_do_in_jfuzzylogic(low, high, reach):
    kb = two_inputs(("TRIAN 0 10 20", low), ("TRIAN 80 90 100", high))
    y = kb.model.variables["y"]
    assert (y.low, y.high, y_at(kb, 0.5, 0)) == approx((10 - reach, 90 + reach, 50))


def test_zeros_may_pad_a_shape():
    kb = imported("fis", ("[0 10 10]", "[0 10 10 0]"), ("[0 1 2]", "[0,1,2,0,0]"))
    assert kb.run({"heat": 2})["speed"].value == approx(2.2 / 0.6)


@pytest.mark.parametrize("method", ["som", "lom"])
def test_the_smallest_and_largest_maxima_need_a_range_with_no_negatives(method):
    assert imported("fis", ("centroid", method)).run({"heat": 10})["speed"].value == approx(9)
    with pytest.raises(abduce.LoadError, match="two ways"):
        imported("fis", ("centroid", method), ("[0 10]\nNumMFs=2", "[-10 10]\nNumMFs=2"))


@pytest.mark.parametrize("encoding", ["latin1", "utf-16"])
def test_encoding(cli, tmp_path, encoding):
    path = tmp_path / "fan.fcl"
    path.write_text(FCL.replace("heat", "température"), encoding=encoding)
    assert "--encoding" in cli("import", path).err
    assert "no encoding called `hex`" in cli("import", path, "--encoding", "hex").err
    assert "ask température: number" in cli("import", path, "--encoding", encoding).out

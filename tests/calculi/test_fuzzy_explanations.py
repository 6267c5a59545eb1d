import io
from xml.etree import ElementTree

import pytest

import abduce
from abduce.explain.plots import terms_step
from abduce.explain.tree import Curve, Plot
from abduce.ui.terminal.plots import plot_rows
from abduce.ui.terminal.screen import Screen
from abduce.views.html.svg import svg


def drawn(plot, width):
    return [
        "".join(span if isinstance(span, str) else span[0] for span in row) for row in plot_rows(plot, width)
    ]


def plots_in(explanation):
    return [line.step.plot for line in explanation.lines() if line.step.plot and not line.is_repeat]


def test_how_shows_memberships_strengths_and_the_clipped_shape(cases):
    how = abduce.load(cases / "fuzzy/pendulum.kb").run({"angle": 1, "spin": -4}).how("push")
    assert "0.8 n, triangle(-10, -5, 0)" in str(how)
    assert "gives p, with strength 0.2 = min(0.5, 0.2)" in str(how)
    angle, spin, push = plots_in(how)
    assert (angle.mark[0], spin.mark[0], push.mark[0]) == pytest.approx((1, -4, -276 / 145))
    assert max(y for _, y in push.curves[0].points) == 0.5


def test_how_uses_the_chosen_operators():
    kb = abduce.loads("""
        ask a: number term on = rise(0, 1)  ask b: number term on = rise(0, 1)
        infer y: number by average operator and = product  goal y
        rule both: if a is on and b is on then y = 10 cf 0.5
        rule other: if b is on and not (a is on and b is on) then y = 0
    """)
    text = str(kb.run({"a": 0.5, "b": 0.4}).how())
    assert "Rule both gives 10, with strength 0.1 = product(0.5, 0.4) × cf 0.5" in text
    assert "0.8 = probabilistic-sum(0.5, 0.6)" in text
    assert "(0.1 × 10 + 0.32 × 0) / (0.1 + 0.32) = 2.38095" in text


def test_a_narrow_term_is_drawn(cases):
    plot = plots_in(abduce.load(cases / "fuzzy/tipping.kb").run({"service": 10}).how("needle"))[-1]
    assert [row.count("█") for row in drawn(plot, 60)[1:6]] == [1] * 5


@pytest.mark.parametrize(
    "shape", ["singleton(3)", "gaussian(0, 2)", "sigmoid(1, 5)", "bell(0, 1, 0.01)", "rise(-8e307, 8e307)"]
)
@pytest.mark.parametrize("answer", [None, 50, "t"])
def test_a_number_without_a_range_is_plotted(shape, answer):
    outcome = abduce.loads(f"ask x: number term t = {shape} goal x").run({"x": answer})
    plot = terms_step(outcome.case, "x").plot
    assert (plot.mark is not None and plot.low <= 50 <= plot.high) == (answer == 50)
    assert max(y for _, y in plot.curves[0].points) > 0.99
    assert max(map(len, drawn(plot, 40))) <= 40


def test_names_that_collide_take_more_rows():
    curves = [Curve(f"long-name-{index}", [(0, 0), (index, 1), (100, 0)]) for index in (1, 2, 3)]
    rows = drawn(Plot(0, 100, "kg", curves, (99, "99 kg")), 50)
    assert sorted(row.strip() for row in rows[:3]) == [curve.name for curve in curves]
    assert [row.split() for row in rows[-2:]] == [["99", "kg"], ["0", "100", "kg"]]


def test_a_plot_of_singletons_reaches_the_screen():
    kb = abduce.loads("""
        ask p: yes/no  goal y  rule: if p then y is low and y is high cf 0.25
        infer y: number 0 to 10 term low = singleton(0) term high = singleton(10)
    """)
    screen = Screen(io.StringIO())
    screen.explanation(kb.run({"p": True}).how())
    assert "(1 × 0 + 0.25 × 10) / (1 + 0.25) = 2" in screen.file.getvalue()
    assert "centroid 2" in screen.file.getvalue()


def test_svg_keeps_text_as_text():
    name = '<script>"&'
    picture = ElementTree.fromstring(svg(Plot(0, 4, "</svg>", [Curve(name, [(0, 0), (4, 1)])], (1, "\x1b"))))
    assert {name, "4 </svg>", "\ufffd"} <= {text.text for text in picture.iter("text")}
    assert picture.find("polyline").get("points") == "36.0,120.0 548.0,0.0"


def test_a_rule_that_did_not_fire_shows_its_own_operator():
    kb = abduce.loads("""
        ask a: number term on = rise(0, 1)  goal y  rule: if a is on and a is very on then y = 1
        infer y: number by average operator and = bounded-difference
    """)
    assert "0 = bounded-difference(0.5, 0.25)" in str(kb.run({"a": 0.5}).how())


def test_how_says_that_disbelief_counts_as_0():
    kb = abduce.loads(
        "ask p: yes/no ask q: yes/no infer y: number by average goal y rule: if p or q then y = 1"
    )
    assert "a degree below 0 counts as 0" in str(kb.run({"p": -0.8, "q": 0.9}).how())
    assert "below 0" not in str(kb.run({"p": 0.8, "q": 0.9}).how())

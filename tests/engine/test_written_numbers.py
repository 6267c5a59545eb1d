"""The ends of ranges are exact too, and what a calculus works out is allowed its rounding errors."""

import pytest

import abduce

SCORE = """
ask invoice: number
ask paid: number
ask waived: yes/no
infer owed: number by sum
rule: if invoice > 0 then owed = invoice
rule: if paid > 0 then owed = -paid
rule: if waived then owed = -1
goal owed
test "an open score"
    given invoice = 2500.05 and paid = 2500
    expect owed <= 0.05
    expect owed + 7000 - 7000.04 <= 0.01
"""
# In floats, 1 - 0.9901 is 0.00990000000000002, which looks like a number of 15 written digits.
DOUBT = """
ask sign: yes/no
goal sign
test "a small plausibility"
    given not sign cf 0.9901
    expect plausibility(sign) <= 0.0099
"""


@pytest.mark.parametrize("text", [SCORE, DOUBT], ids=["score", "doubt"])
def test_the_digits_hold(cli, tmp_path, text):
    (path := tmp_path / "digits.kb").write_text(text)
    done = cli("test", path)
    assert done.status == 0, done.out


def test_a_mark_before_three_figures_of_french_money_is_unclear():
    kb = abduce.loads('language fr\nask prix: number unit "€"\nlet double = 2 * prix\ngoal prix')
    for unclear in "1.500", "1,500":
        with pytest.raises(abduce.AnswerError, match=r"1500.*1,500"):
            kb.run({"prix": unclear})
    assert [kb.run({"prix": typed})["prix"].value for typed in ("1.50", "1,50", "1 500")] == [1.5, 1.5, 1500]
    assert kb.run(kb.run({"prix": "1,1250 cf 0.8"}).answers)["prix"].value == 1.125
    with pytest.raises(abduce.AbduceError, match=r"1500.*1,500"):
        kb.batch({"prix": ["2.25", "1.500"]}, goals=["double"])

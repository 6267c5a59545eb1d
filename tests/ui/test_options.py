import pytest


@pytest.mark.parametrize(("command", "repeatable"), [("run", 3), ("learn", 1), ("serve", 1)])
def test_help_is_in_plain_words(cli, command, repeatable):
    text = " ".join(cli(command, "--help").out.split())
    assert text.count("May be repeated.") == repeatable
    assert "x>=" not in text
    assert "<=x" not in text

"""The smallest pieces of a page."""

from html import escape

from abduce.errors import printable


def text(words: str) -> str:
    """Safe in an element or a quoted attribute."""
    return escape(printable(words))


def bar(degree: float) -> str:
    """It is drawn, since the policy allows no inline style, and a printer drops backgrounds."""
    classes = "bar negative" if degree < 0 else "bar"
    return (
        f'<svg class="{classes}" aria-hidden="true"><rect width="100%" height="100%"/>'
        f'<rect width="{min(1.0, abs(degree)):.1%}" height="100%"/></svg>'
    )


def goal_anchor(index: int) -> str:
    return f"goal-{index}"

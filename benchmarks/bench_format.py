"""The formatter"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from abduce.authoring.formatter import format_text
from harness import Row, abduce_command, agree, side_by_side
from layered import layered


def rows() -> Iterator[Row]:
    """No other program formats this language, so the rows only show how the time grows."""
    for size in (100, 1_000, 10_000):
        one_line = " ".join(layered(size, seed=size).text.split())
        formatted = format_text(one_line)
        agree(formatted.split() == one_line.split(), "formatting changed more than the spaces")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rules.kb")
            path.write_text(formatted, encoding="utf-8")
            in_python, command = side_by_side(
                partial(format_text, one_line), partial(abduce_command, "fmt", "--check", path), rounds=3
            )
        yield Row(f"format {size:,} rules", in_python)
        yield Row(f"`abduce fmt --check`, {size:,} rules", command, note="with start-up and a full load")

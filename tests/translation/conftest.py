import shutil
from pathlib import Path

import pytest

from mock_translations import write_translation


@pytest.fixture
def orchard(tmp_path):
    return Path(shutil.copy(Path(__file__).with_name("orchard.kb"), tmp_path))


@pytest.fixture
def translated(orchard):
    """Writes a translation of just these texts, and gives its file."""
    return lambda words, tag="fr": write_translation(orchard, tag, lambda _, text: words.get(text))

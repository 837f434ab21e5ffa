import pytest

from dqchat.kb.loading import open_catalog


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def catalog(save):
    """Opens a table from its text."""
    return lambda content, file="table.csv", **options: open_catalog(save(content, file), **options)

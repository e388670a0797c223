import pytest

from tests.tables import read_table


@pytest.fixture
def save(tmp_path):
    def write(content, name="model.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    return lambda content, **options: read_table(save(content), **options)


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small file take the path of a huge one."""
    monkeypatch.setattr("residlab.reading.sources.content.CHUNK", 100)

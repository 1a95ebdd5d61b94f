import pytest
from click.testing import CliRunner

from truestars.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*words, status=0, **settings):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **settings)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def books(tmp_path_factory):
    """A simulated catalogue, larger than a pipe's buffer."""
    path = tmp_path_factory.mktemp("simulated") / "books.csv"
    CliRunner().invoke(main, ["simulate", "--items", "3000", "-o", str(path)])
    return path

import shutil

import pytest

from engine.endgame import Database


@pytest.fixture(scope="session")
def endgame_home(tmp_path_factory):
    return tmp_path_factory.mktemp("endgame-home")


@pytest.fixture
def built(endgame_home, monkeypatch):
    """Gives a variant's database of at least so many pieces, and makes it the user's. Tests must not change it."""
    monkeypatch.setenv("CROWNHEAD_HOME", str(endgame_home))

    def build(variant, pieces):
        database = Database(variant)
        if database.pieces < pieces:
            database.build(pieces, threads=2)
        return database

    return build


@pytest.fixture
def spare(built, tmp_path, monkeypatch):
    """The folder of the user's American database of three pieces, which a test may spoil."""
    source, folder = built("american", 3).folder, tmp_path / "endgames" / "american"
    folder.mkdir(parents=True)
    for path in source.iterdir():
        if sum(int(letter) for letter in path.stem if letter.isdigit()) <= 3:
            shutil.copy(path, folder)
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    return folder

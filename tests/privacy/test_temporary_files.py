"""What waits on disk during a request."""

import random
import tempfile

import pytest

from app import encrypted_file
from tests.support.server import on_sqlite_only


@pytest.fixture
def written(monkeypatch, tmp_path):
    """The bytes of every temporary file, which is kept."""
    (folder := tmp_path / "temporary").mkdir()

    def kept(*_, buffering=-1, **__):
        return tempfile.NamedTemporaryFile(buffering=buffering, dir=folder, delete=False)

    monkeypatch.setattr(tempfile, "TemporaryFile", kept)
    monkeypatch.setattr(encrypted_file, "TemporaryFile", kept)
    return lambda: b"".join(path.read_bytes() for path in folder.iterdir())


def test_a_file_reads_back_from_any_place(written):
    chance = random.Random(1)
    data = chance.randbytes(100_000)
    with encrypted_file.SpooledEncryptedFile(max_size=1000) as file:
        for start in range(0, len(data), 777):
            file.write(data[start : start + 777])
        for start in chance.sample(range(len(data)), 50):
            file.seek(start)
            assert file.read(size := chance.randrange(20_000)) == data[start : start + size]
        file.seek(0)
        assert file.read() == data
    assert len(written()) == len(data)
    assert not any(data[start : start + 16] in written() for start in range(0, len(data), 5000))


@on_sqlite_only
def test_a_large_upload_and_the_models_export_are_not_plain_on_disk(admin, ada, people, written):
    photo = people[0][0].read_bytes() + b"after the picture" * 100_000
    assert admin.identify(photo).json()["subject"] == "ada"
    assert len(written()) == len(photo)
    admin.post("/model/retrain?wait=true")
    export = admin.get("/model/export").content
    assert len(written()) == len(photo) + len(export)
    assert b"after the picture" not in written()
    assert b"NUMPY" in export
    assert b"NUMPY" not in written()

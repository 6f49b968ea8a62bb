"""One value under a key, and the column types."""

from contextlib import closing

import pytest
from sqlalchemy import Column, MetaData, Table, insert, select

from app.problems import Problem
from app.settings import Settings
from app.store import tables
from app.store.cipher import NO_KEY, Keyed, read_key
from app.store.columns import EncryptedBytes, EncryptedJSON, EncryptedText, Erasable
from app.store.setup import migrate, open_database

ONE, OTHER = Keyed(bytes(32)), Keyed(bytes(range(32)))


@pytest.mark.parametrize("searchable", [False, True])
def test_no_damaged_value_is_read_as_another(searchable):
    stored = ONE.encrypt(b"a face", searchable=searchable)
    assert ONE.decrypt(stored) == b"a face"
    for place in range(len(stored)):
        assert ONE.decrypt(stored[:place]) == b""
        flipped = stored[:place] + bytes([stored[place] ^ 4]) + stored[place + 1 :]
        assert ONE.decrypt(flipped) in (b"", b"a face")
    assert ONE.decrypt(stored[:-1] + bytes([stored[-1] ^ 4])) == b""


def test_a_plain_value_is_not_believed_and_another_key_is_not_taken_for_damage():
    assert ONE.decrypt(b"a face that somebody slipped into the database") == b""
    for cipher in (OTHER, NO_KEY):
        with pytest.raises(Problem, match="key has changed"):
            cipher.decrypt(ONE.encrypt(b"a face"))


def test_equal_values_differ_unless_they_are_searchable():
    assert ONE.encrypt(b"4471") != ONE.encrypt(b"4471")
    assert ONE.encrypt(b"4471", searchable=True) == ONE.encrypt(b"4471", searchable=True)


def test_a_key_may_be_in_either_base64():
    key = bytes(range(224, 256))
    assert read_key(" 4OHi4+Tl5ufo6err7O3u7/Dx8vP09fb3+Pn6+/z9/v8=\r\n") == key
    assert read_key("4OHi4-Tl5ufo6err7O3u7_Dx8vP09fb3-Pn6-_z9_v8=") == key


@pytest.mark.parametrize("text", ["hunter2", "hunter2é" * 6, "hunter2+" * 8, "hunter2+" * 5 + "ab"])
def test_a_mistaken_key_is_named_and_not_echoed(text, monkeypatch):
    monkeypatch.setenv("RDLRR_ENCRYPTION_KEY", text)
    with pytest.raises(Problem, match=r"^RDLRR_ENCRYPTION_KEY: .*32 random bytes") as raised:
        Settings.load()
    assert text not in raised.value.detail


@pytest.mark.parametrize("cipher", [NO_KEY, ONE], ids=["plain", "encrypted"])
def test_every_type_gives_back_what_it_took(cipher, settings, on_disk):
    table = Table(
        "sample",
        MetaData(),
        Column("bytes", EncryptedBytes),
        Column("erasable", Erasable),
        Column("json", EncryptedJSON),
        Column("text", EncryptedText),
        Column("badge", EncryptedText(searchable=True), unique=True),
    )
    rows = [
        (b"secret-1", b"secret-2", {"é": ["secret-3"]}, "secret-4 é", "secret-5"),
        (b"", b"", [], "", ""),
        (None,) * 5,
    ]
    with closing(open_database(settings.database, cipher)) as database:
        migrate(database)
        with database.write() as connection:
            table.create(connection)
            connection.execute(insert(table), [dict(zip(table.c.keys(), row, strict=True)) for row in rows])
            assert connection.execute(select(table)).all() == rows
            assert connection.execute(select(table).where(table.c.badge == "secret-5")).all() == rows[:1]
            assert connection.execute(select(table).where(table.c.json.is_(None))).all() == rows[2:]
        secrets = [b"secret-%d" % number for number in (1, 3, 4, 5)]
        assert on_disk(secrets) == (secrets if cipher is NO_KEY else [])


def test_every_encrypted_column_can_be_put_under_another_key():
    for table in tables.metadata.sorted_tables:
        for column in tables.encrypted_columns(table):
            assert len(table.primary_key) > 0
            assert not column.primary_key
            assert not column.foreign_keys

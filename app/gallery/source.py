"""The atoms and templates of one version of the model, read from the database when somebody needs them."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from app.gallery.loading import HeldShard, read_templates
from app.gallery.templates import require_compatible
from app.recognition import Arrays, Member, Person, Recogniser
from app.store import atoms, revisions
from app.store.database import Database

CACHED_PHOTOS = 5120  # 100 MB of atoms, and all that a site of 1,000 people has


class Unreadable(Exception):
    """These people's rows are damaged, or have changed since the version was loaded."""

    def __init__(self, people: Collection[UUID]) -> None:
        self.people = people


class _Cached(NamedTuple):
    seal: bytes
    atoms: Arrays


class AtomCache:
    """The atoms of the people who were shortlisted last."""

    def __init__(self, people: Mapping[UUID, _Cached]) -> None:
        self._people = OrderedDict(people)
        self._photos = sum(len(own.atoms["D"]) for own in people.values())
        self._lock = threading.Lock()

    def get(self, person: UUID) -> Arrays | None:
        with self._lock:
            if person not in self._people:
                return None
            self._people.move_to_end(person)
            return self._people[person].atoms

    def add(self, person: UUID, seal: bytes, own: Arrays) -> None:
        with self._lock:
            if person not in self._people:
                self._people[person] = _Cached(seal, own)
                self._photos += len(own["D"])
            while self._photos > CACHED_PHOTOS:
                self._photos -= len(self._people.popitem(last=False)[1].atoms["D"])

    def only(self, seals: set[bytes]) -> "AtomCache":
        """A copy for the next version, so that no probe of this one can put an erased person back."""
        with self._lock:
            return AtomCache({person: own for person, own in self._people.items() if own.seal in seals})


class DatabaseSource:
    def __init__(
        self, database: Database, recogniser: Recogniser, shards: Mapping[UUID, HeldShard], cache: AtomCache
    ) -> None:
        self._database = database
        self._recogniser = recogniser
        self._shards = shards
        self._seals = {shard_id: held.seal for shard_id, held in shards.items() if held.seal}
        self.cache = cache.only(set(self._seals.values()))

    def atoms(self, people: Sequence[Person]) -> list[Arrays]:
        found = {person.id: own for person in people if (own := self.cache.get(person.id))}
        if wanted := [person.id for person in people if person.id not in found]:
            with self._database.connect() as connection:
                rows = atoms.of(connection, wanted)
            for row in rows:
                if (seal := self._seals.get(row.shard_id)) and (own := atoms.unseal(seal, row)):
                    found[row.subject_id] = own
                    self.cache.add(row.subject_id, seal, own)
            if lost := set(wanted) - found.keys():
                raise Unreadable(lost)
        return [found[person.id] for person in people]

    def members(self, people: Sequence[Person]) -> list[Member]:
        """Those who are not trained yet are all in memory, so no door waits for the table of photos."""
        found = {person.id: own for person in people if (own := self._held(person.id))}
        if wanted := [person for person in people if person.id not in found]:
            found |= self._read(wanted)
        return [found[person.id] for person in people]

    def _held(self, person: UUID) -> Member | None:
        changed = (held.members for held in self._shards.values() if held.members)
        return next((members[person] for members in changed if person in members), None)

    def _read(self, people: Sequence[Person]) -> dict[UUID, Member]:
        ids = [photo for person in people for photo in person.photos]
        with self._database.read() as connection:
            require_compatible(self._recogniser, revisions.head(connection))
            templates, _ = read_templates(connection, self._recogniser, ids)
        if lost := {person.id for person in people if not templates.keys() >= set(person.photos)}:
            raise Unreadable(lost)
        return {each.id: Member(each.id, {id: templates[id] for id in each.photos}) for each in people}

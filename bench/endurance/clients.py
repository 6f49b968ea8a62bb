"""Many clients on two replicas while people are enrolled: each answer is the one that a quiet server gives.

Each version of the model is copied as it appears. Afterwards a new server answers from each copy.
"""

import random
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from sqlalchemy import insert, select

from app.scratch import ScratchServer
from app.store import revisions, tables
from app.store.setup import migrate
from bench.endurance.people import real
from bench.site import Admin, Report, Site, scratch_site, wait_until

MODEL_TABLES = (tables.gallery, tables.shards, tables.learnt, tables.atoms, tables.subjects, tables.photos)


class Callers:
    def __init__(self, probes: Sequence[bytes]) -> None:
        self.stop = threading.Event()
        self.refusals: list[int] = []
        self.answers: defaultdict[int, list[tuple[bytes, str]]] = defaultdict(list)  # by version
        self._probes = probes

    def ask(self, server: ScratchServer, seed: int) -> None:
        rng = random.Random(seed)
        with Admin(server) as admin:
            while not self.stop.is_set():
                response = admin.identify(probe := rng.choice(self._probes))
                if response.is_success:
                    self.answers[response.json()["model_version"]].append((probe, response.text))
                else:
                    self.refusals.append(response.status_code)


def run(site: Site, clients: int, rounds: int) -> Report:
    """A round enrols one person on each replica, and then lets them be trained."""
    people, probes = real()
    newcomers, callers, copies = iter(people.items()), Callers(probes[: 2 * rounds + 4]), {}
    with ExitStack() as kept:

        def copy_version() -> None:
            copy = kept.enter_context(scratch_site(site.input))
            copies[version := _copy_model(site, copy)] = copy
            wait_until(lambda: len(callers.answers[version]) >= 2 * clients or callers.refusals)

        with site.serve() as one, site.serve() as other, Admin(one) as first, Admin(other) as second:
            first.enrol(*next(newcomers), wait=True)
            with ThreadPoolExecutor(clients) as pool:
                asking = [pool.submit(callers.ask, (one, other)[seed % 2], seed) for seed in range(clients)]
                try:
                    copy_version()
                    for _ in range(rounds):
                        with site.database.lock("trainer"):  # so that no version passes uncopied
                            for admin in (first, second):
                                admin.enrol(*next(newcomers))
                                copy_version()
                        first.settle()
                        copy_version()
                finally:
                    callers.stop.set()
            for client in asking:
                client.result()

        faults = [f"{times} answers of {status}" for status, times in Counter(callers.refusals).items()]
        for version, answers in callers.answers.items():
            faults += _differences(copies[version], version, answers)
    compared = sum(map(len, callers.answers.values()))
    return Report(
        {"clients": clients, "versions": len(callers.answers), "answers compared": compared}, faults
    )


def _copy_model(site: Site, copy: Site) -> int:
    migrate(copy.database)
    with site.database.read() as source, copy.database.write() as target:
        for table in MODEL_TABLES:
            target.execute(insert(table), [row._asdict() for row in source.execute(select(table))])
        return int(revisions.head(source).revision)


def _differences(copy: Site, version: int, answers: list[tuple[bytes, str]]) -> Iterator[str]:
    with copy.database.lock("trainer"), copy.serve() as server, Admin(server) as admin:
        quiet = {probe: admin.identify(probe).text for probe in dict(answers)}
    if differing := sum(answer != quiet[probe] for probe, answer in answers):
        yield f"{differing} of {len(answers)} answers at version {version} differ from a quiet server's"

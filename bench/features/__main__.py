"""Time staff lists, events, receivers, privacy and crowds at a large site. Nothing else should be running."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass

from bench.features import events, faces, privacy, staff
from bench.report import print_table
from bench.site import Admin, scratch_site
from bench.timings.calls import Visitors


@dataclass(frozen=True)
class Size:
    people: int
    events: int
    messages: int
    identifies: int


LARGE = Size(people=10_000, events=1_000_000, messages=1000, identifies=400)
SMALL = Size(people=500, events=20_000, messages=100, identifies=40)


def measure(size: Size, visitors: Visitors, postgres: str | None) -> Iterator[tuple[str, float]]:
    """Each part finds the site as the one before left it."""
    with scratch_site("photos", postgres) as site:
        with site.serve() as server, Admin(server) as admin:
            faces.enrol(admin, visitors)
            yield from faces.beside_an_encrypted_site(admin, visitors, size.identifies, postgres)
            yield from faces.in_a_crowd(admin, visitors)
            yield from staff.syncs(admin, size.people)
            regular = admin.identify(visitors.images[0]).json()["subject_id"]
            door = events.fill(site, admin, size.events, regular)
            yield from events.filters(admin, regular, door)
            yield from events.delivery(site, admin, size.messages)
            yield from privacy.export_and_erasure(site, admin, regular)
        yield from privacy.encryption(site)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", metavar="URL", help="a server on which scratch databases may be made")
    parser.add_argument("--small", action="store_true", help="a small site, for a quick look")
    options = parser.parse_args()
    size, visitors = SMALL if options.small else LARGE, Visitors.load()
    servers = {"SQLite": None} | ({"PostgreSQL": options.postgres} if options.postgres else {})
    columns = [dict(measure(size, visitors, url)) for url in servers.values()]
    print_table(
        [f"{size.people:,} people, {size.events:,} events", *servers],
        ([title, *(column[title] for column in columns)] for title in columns[0]),
    )


if __name__ == "__main__":
    main()

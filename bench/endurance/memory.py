"""A server's resident memory over a long run of identifies."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import psutil

from bench.endurance.people import real
from bench.site import Admin, Report, Site

READINGS = 10  # the first follows the warming up
FLAT_MIB = 8
CLIENTS = 4


def run(site: Site, identifies: int) -> Report:
    people, photos = real()
    probes, readings, refused = cycle(photos), [], 0
    with site.serve() as server, Admin(server) as admin, ThreadPoolExecutor(CLIENTS) as pool:
        for name, own in list(people.items())[::2]:  # the others are strangers
            admin.enrol(name, own)
        admin.settle()
        process = psutil.Process(server.process.pid)
        for _ in range(READINGS):
            batch = islice(probes, identifies // READINGS)
            refused += sum(pool.map(lambda probe: admin.identify(probe).is_error, batch))
            readings.append(round(process.memory_info().rss / 2**20, 1))

    faults = [f"{refused} identifies were refused"] if refused else []
    if (growth := readings[-1] - readings[0]) > FLAT_MIB:
        faults.append(f"memory grew by {growth:.1f} MiB")
    return Report({"identifies": identifies, "MiB after each tenth": readings}, faults)

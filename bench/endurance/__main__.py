"""python -m bench.endurance [PART]..."""

from collections.abc import Callable

import click

from app.faces import Input
from bench.endurance import clients, fuzz, kills, memory
from bench.site import Report, Site, scratch_site

PARTS = ("kills", "clients", "memory", "fuzz")


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--postgres", metavar="URL", help="A server on which to make scratch databases. Else SQLite.")
@click.option(
    "--input", default="photos", type=click.Choice(["photos", "crops"]), help="For clients and memory."
)
@click.option("--kills", "kill_count", default=100, type=click.IntRange(1))
@click.option("--clients", "client_count", default=32, type=click.IntRange(1))
@click.option("--identifies", default=50_000, type=click.IntRange(memory.READINGS))
@click.option("--examples", default=100, type=click.IntRange(1), help="For each operation that is fuzzed.")
def main(
    parts: tuple[str, ...],
    postgres: str | None,
    input: Input,
    kill_count: int,
    client_count: int,
    identifies: int,
    examples: int,
) -> None:
    """Run the named parts, or all, on scratch servers. Exits with 1 if any finds a fault."""
    # Made-up people are no faces to a detector, so the parts that need them take crops.
    runs: dict[str, tuple[Input, Callable[[Site], Report]]] = {
        "kills": ("crops", lambda site: kills.run(site, kill_count)),
        "clients": (input, lambda site: clients.run(site, client_count, rounds=5)),
        "memory": (input, lambda site: memory.run(site, identifies)),
        "fuzz": ("crops", lambda site: fuzz.run(site, examples)),
    }
    failed = False
    for part in parts or PARTS:
        taken, run = runs[part]
        with scratch_site(taken, postgres) as site:
            report = run(site)
        click.echo(f"{part} ({'PostgreSQL' if postgres else 'SQLite'}, {taken})")
        for name, figure in {**report.figures, "faults": len(report.faults)}.items():
            click.echo(f"  {name}: {figure}")
        for fault in report.faults:
            click.echo(f"  FAULT: {fault}")
        failed |= bool(report.faults)
    raise SystemExit(failed)


if __name__ == "__main__":
    main()

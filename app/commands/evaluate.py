"""`rdlrr evaluate`"""

import signal
from dataclasses import asdict
from pathlib import Path

import click

from app.evaluation import Protocol, enroll_gallery, identify_all, read_protocol, split_people, summarise
from app.evaluation.report import Report
from app.evaluation.worst import worst_cases
from app.scratch import ServerFailed, scratch_server
from kiosk import Client
from kiosk.commands.common import NEW_FILE, encoding_option, json_option
from kiosk.commands.model import note_missing_weights
from kiosk.files import photos_by_person, private_file
from kiosk.names import folded
from kiosk.terminal import note, say_fields, say_json, with_progress


@click.command("evaluate", context_settings={"show_default": True})
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--output", "-o", type=NEW_FILE, default="evaluation.html", help="The report.")
@click.option("--force", is_flag=True, help="Enrol as `rdlrr enroll --force` does.")
@encoding_option
@click.option(
    "--gallery-photos", type=click.IntRange(1), default=3, help="A folder's photos to enrol of each."
)
@click.option("--strangers", type=click.FloatRange(0, 1), default=0.3, help="A folder's share to hold out.")
@click.option("--seed", default=0, help="Chooses a folder's strangers and gallery photos.")
@json_option
def command(
    source: Path,
    output: Path,
    force: bool,
    encoding: str | None,
    gallery_photos: int,
    strangers: float,
    seed: int,
    as_json: bool,
) -> None:
    """Measure accuracy on SOURCE, and write an HTML report.

    SOURCE is a folder with a subfolder of photos for each person, or a CSV file of role, subject and path.
    A temporary server does the work, with this shell's RDLRR_ settings. The live gallery is never touched.
    The report is one file that makes no request. It holds faces, so only its owner can read it.

    Of a folder, people with one photo are the first to be held out as strangers. Everybody else keeps at
    least one photo to be tested with.

    \b
    In a CSV file, paths start at the file's folder, and the roles are:
      gallery    Enrol this photo
      probe      An enrolled person comes back
      stranger   Somebody who is never enrolled; one subject for each stranger

    Each decision is made on one photo, where a door combines several frames. A refused photo is a miss, and
    so is every probe of somebody who could not be enrolled.
    """
    if source.is_dir():
        protocol = split_people(photos_by_person(source), gallery_photos, strangers, seed)
    else:
        protocol = read_protocol(source, encoding)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server and its faces go too
    try:
        with (
            private_file(output) as file,
            scratch_server() as server,
            Client(server.url, server.key) as client,
        ):
            report = _measure(client, protocol, source.resolve().name, force)
            file.write(report.html())
    except ServerFailed as failure:
        raise click.ClickException(str(failure)) from None

    if as_json:
        say_json(asdict(report.summary))
    else:
        say_fields(vars(report.summary))
    note(f"Saved {output}")


def _measure(client: Client, protocol: Protocol, source: str, force: bool) -> Report:
    note_missing_weights(client.model())
    repeats = protocol.repeats()
    people = len({folded(sample.subject) for sample in protocol.gallery})
    receipts = list(with_progress(enroll_gallery(client, protocol.gallery, force=force), people, "Enrolling"))
    photos = len(protocol.probes) + len(protocol.strangers)
    outcomes = list(with_progress(identify_all(client, protocol), photos, "Identifying"))
    worst = worst_cases(client, outcomes, protocol.gallery)
    return Report(source, client.model(), receipts, outcomes, summarise(outcomes), worst, repeats)

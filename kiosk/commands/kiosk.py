"""`rdlrr kiosk`"""

import signal
from contextlib import closing, suppress
from pathlib import Path

import click

from kiosk.commands.common import EXISTING_FILE, connect, connection_options, site_ca_file
from kiosk.door.badges import BadgeReader
from kiosk.door.frames import is_live, open_source
from kiosk.door.loop import REARM_SECONDS, DoorLoop
from kiosk.door.on_grant import OnGrant
from kiosk.errors import Unreachable

ANSWER_SECONDS = 10  # a grant that comes later than this is for somebody who has given up


@click.command("kiosk")
@click.option(
    "--source",
    envvar="RDLRR_SOURCE",
    show_envvar=True,
    required=True,
    help="A camera index or device, an RTSP address, a video file or a folder of frames.",
)
@click.option(
    "--camera-ca-file",
    metavar="PEM",
    type=EXISTING_FILE,
    envvar="RDLRR_CAMERA_CA_FILE",
    show_envvar=True,
    help="The certificate of a network camera, or of its authority. [default: --ca-file]",
)
@click.option("--on-grant", metavar="COMMAND", help="Run this after a grant, without a shell.")
@click.option("--badge", help="At a badge door, use this number instead of reading standard input.")
@click.option("--fps", type=click.FloatRange(0.5, 100), default=5, show_default=True, help="Frames a second.")
@click.option(
    "--rearm",
    metavar="SECONDS",
    type=click.FloatRange(0, 3600),
    default=REARM_SECONDS,
    show_default=True,
    help="How long a person must be gone before they are admitted again.",
)
@connection_options
def command(
    source: str,
    camera_ca_file: Path | None,
    on_grant: str | None,
    badge: str | None,
    fps: float,
    rearm: float,
) -> None:
    """Run a door with the kiosk key in RDLRR_KEY.

    Each attempt is a line of JSON on standard output, whose outcome is granted, denied or error.
    """
    door = DoorLoop(
        connect(timeout=ANSWER_SECONDS, patience=0),
        next_badge=(lambda: badge) if badge else BadgeReader(may_end=not is_live(source)),
        on_grant=OnGrant(on_grant) if on_grant is not None else None,
        rearm_seconds=rearm,
    )
    frames = open_source(source, fps, camera_ca_file or site_ca_file())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(frames):
        door.run(frames)
        if door.fault:
            raise Unreachable(f"The source ended while the door was out of service ({door.fault}).")

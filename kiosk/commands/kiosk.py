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

    Each attempt is a line of JSON on standard output, whose outcome is granted, denied or error. Prompts
    for the person go to standard error. Passers-by print nothing. An outage prints one error for each cause.

    A camera always gives its newest picture, scaled down to 960 pixels. The first may take a minute, because
    video starts at a keyframe: if so, set the camera's keyframe interval to a second or two. A video file
    is thinned to --fps, and a folder is read in natural order; then the command ends.

    Badges come from standard input, one a line. Set the reader to serial mode, so that the kiosk notices if
    it is unplugged. For a PIN, the person shows their badge, and within 20 seconds types *, the PIN and
    Enter.

    A network camera's address starts with rtsp://, rtsps://, http:// or https://. It is never printed. In its
    password, write # as %23, / as %2F, ? as %3F and % as %25. After a wrong password the kiosk waits a
    minute, because cameras lock an account after quick tries. If --camera-ca-file holds authorities, the
    camera's certificate must be made for the address in --source.

    --on-grant can drive a relay: choose one that falls back by itself. The command is split into words as a
    shell would. Its environment holds RDLRR_SUBJECT, RDLRR_DISPLAY_NAME and RDLRR_ATTEMPT_ID, which a script
    must quote, and neither the key nor the camera's address. The kiosk waits for it, sends its output to
    standard error, and kills it after 30 seconds.

    \b
    The door stays shut in every fault:
      No picture for 5 seconds           It reconnects every 2 seconds
      No answer within 10 seconds        It tries again after 2 seconds
      The key is wrong or revoked        It exits with 1
      The badge reader is unplugged      It exits with 1, after 30 seconds
      A recording ends in an outage      It exits with 3

    A heartbeat goes to the server every 15 seconds while the camera works.
    """
    door = DoorLoop(
        connect(timeout=ANSWER_SECONDS, patience=0),
        next_badge=(lambda: badge) if badge else BadgeReader(may_end=not is_live(source)),
        on_grant=OnGrant(on_grant) if on_grant is not None else None,
        rearm_seconds=rearm,
        is_live=is_live(source),
    )
    frames = open_source(source, fps, camera_ca_file or site_ca_file())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(frames):
        door.run(frames)
        if door.fault:
            raise Unreachable(f"The source ended while the door was out of service ({door.fault}).")

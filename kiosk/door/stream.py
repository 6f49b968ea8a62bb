"""Network cameras, through PyAV, which unlike OpenCV takes a certificate and says why it failed."""

import ssl
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from kiosk.door.camera import LOST_AFTER_SECONDS, CameraFault, Pictures
from kiosk.door.certificates import Trust
from kiosk.errors import BadInput

KEYFRAME_SECONDS = 60.0
WRONG_PASSWORD_SECONDS = 60.0  # cameras lock an account after several quick tries
TLS_PORTS = {"rtsps": 322, "https": 443}
# Or FFmpeg would study the stream for seconds before it gives the first picture.
QUICK_START = {"analyzeduration": "100000", "fpsprobesize": "0"}
ENCODE_ADVICE = "In the address, write # as %23, / as %2F, ? as %3F and % as %25 where a password has them."


class Stream:
    """`ca_file` is the certificate of the camera or of its authority, trusted in place of the system's."""

    def __init__(self, address: str, ca_file: Path | None) -> None:
        try:
            self._url = urlsplit(address)
            self._port = self._url.port
        except ValueError:
            raise BadInput(f"The camera's address can't be read. {ENCODE_ADVICE}") from None
        if not self._url.hostname:
            raise BadInput("The camera's address should look like rtsp://user:password@192.0.2.21/stream1.")
        self._host = self._url.hostname
        self._trust = Trust(ca_file)

    def pictures(self) -> Pictures:
        try:
            container = av.open(
                self._url.geturl(), container_options=self._options(), timeout=LOST_AFTER_SECONDS
            )
        except (av.FFmpegError, OSError, UnicodeError) as error:
            raise _fault(error) from None
        with container, suppress(av.FFmpegError):  # the next connection finds out why it broke off
            yield from _decoded(container)

    def _options(self) -> dict[str, str]:
        options, scheme = dict(QUICK_START), self._url.scheme
        if scheme.startswith("rtsp"):
            options |= {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}
        if scheme in TLS_PORTS:
            options |= self._trust.options_for(self._host, self._port or TLS_PORTS[scheme])
        return options


def _fault(error: Exception) -> CameraFault:
    match error:
        case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
            cause = f"The camera refused the user name or password. {ENCODE_ADVICE}"
            return CameraFault(cause, WRONG_PASSWORD_SECONDS)
        case av.HTTPNotFoundError() | av.HTTPBadRequestError():
            return CameraFault("The camera has no stream at this path. Look it up in the camera's manual.")
        case av.InvalidDataError():
            return CameraFault("The camera's answer is not video. Check the path and the port.")
        case ssl.SSLCertVerificationError():
            doubt = error.verify_message.partition(",")[0]  # what follows is the address
            return CameraFault(
                f"The camera's certificate is not trusted: {doubt}. Save it, or its authority's,"
                " as a PEM file, and name that in RDLRR_CAMERA_CA_FILE."
            )
        case av.ExitError() | TimeoutError():
            reason = "timed out"
        case _:
            reason = getattr(error, "strerror", None) or "no such name"
    return CameraFault(f"No video comes from the camera's address ({reason}). Check it, and its port.")


def _decoded(container: InputContainer) -> Pictures:
    """Nothing can be decoded before a keyframe, and a camera that sends data until then is not lost."""
    if not container.streams.video:
        raise CameraFault("The camera's stream holds no video.")
    give_up_at, has_keyframe = time.monotonic() + KEYFRAME_SECONDS, False
    for packet in container.demux(container.streams.video[0]):
        has_keyframe |= packet.is_keyframe
        if has_keyframe:
            with suppress(av.InvalidDataError):  # one damaged packet is no reason to reconnect
                yield from (frame.to_image for frame in packet.decode())
        elif time.monotonic() < give_up_at:
            yield None
        else:
            raise CameraFault("The camera sends no keyframe. Set its keyframe interval to a second or two.")

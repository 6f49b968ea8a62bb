"""Network cameras, through PyAV, which unlike OpenCV takes a certificate and says why it failed."""

import socket
import ssl
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import av
import certifi
from av.container import InputContainer

from kiosk.connection import trust
from kiosk.door.camera import LOST_AFTER_SECONDS, CameraFault, Pictures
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
        self._ca_file = ca_file or Path(ssl.get_default_verify_paths().cafile or certifi.where())
        self._trust = trust(self._ca_file)

    def pictures(self) -> Pictures:
        options = dict(QUICK_START)
        if self._url.scheme.startswith("rtsp"):
            options |= {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}
        if self._url.scheme in TLS_PORTS:
            options |= {"tls_verify": "1", "ca_file": str(self._ca_file)}
        try:
            container = av.open(self._url.geturl(), container_options=options, timeout=LOST_AFTER_SECONDS)
        except av.FFmpegError as error:
            raise self._fault(error) from None
        with container, suppress(av.FFmpegError):  # the next connection finds out why it broke off
            yield from _decoded(container)

    def _fault(self, error: av.FFmpegError) -> CameraFault:
        match error:
            case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
                cause = f"The camera refused the user name or password. {ENCODE_ADVICE}"
                return CameraFault(cause, WRONG_PASSWORD_SECONDS)
            case av.HTTPNotFoundError() | av.HTTPBadRequestError():
                return CameraFault(
                    "The camera has no stream at this path. Look it up in the camera's manual."
                )
            case av.InvalidDataError():
                return CameraFault("The camera's answer is not video. Check the path and the port.")
        if doubt := self._doubt_of_certificate():
            return CameraFault(
                f"The camera's certificate is not trusted: {doubt}. It must be made for the name or the IP"
                " address that you use. Name its file, or its authority's, in RDLRR_CAMERA_CA_FILE."
            )
        reason = "timed out" if isinstance(error, av.ExitError) else error.strerror
        return CameraFault(f"No video comes from the camera's address ({reason}). Check it, and its port.")

    def _doubt_of_certificate(self) -> str | None:
        """FFmpeg calls every TLS failure an input/output error, so a handshake of our own finds the cause."""
        if self._url.scheme not in TLS_PORTS:
            return None
        host, port = self._url.hostname, self._port or TLS_PORTS[self._url.scheme]
        try:
            with socket.create_connection((host, port), LOST_AFTER_SECONDS) as plain:
                self._trust.wrap_socket(plain, server_hostname=host).close()
        except ssl.SSLCertVerificationError as error:
            return error.verify_message.partition(",")[0]  # what follows is the address
        except (OSError, ValueError):
            pass
        return None


def _decoded(container: InputContainer) -> Pictures:
    """Nothing can be decoded before a keyframe, and a camera that sends data until then is not lost."""
    if not container.streams.video:
        raise CameraFault("The camera's stream holds no video.")
    give_up_at, has_keyframe = time.monotonic() + KEYFRAME_SECONDS, False
    for packet in container.demux(container.streams.video[0]):
        has_keyframe |= packet.is_keyframe
        if has_keyframe:
            with suppress(
                av.InvalidDataError
            ):  # one damaged packet is no reason to wait for a keyframe again
                yield from (frame.to_image for frame in packet.decode())
        elif time.monotonic() < give_up_at:
            yield None
        else:
            raise CameraFault("The camera sends no keyframe. Set its keyframe interval to a second or two.")

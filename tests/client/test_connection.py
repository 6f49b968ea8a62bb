import pytest

from app.scratch import free_port
from kiosk import BadInput, Client, Refused, Unreachable
from tests.support.stub_http import stub_http

BUSY = {"code": "overloaded", "detail": "Try again."}


def busy_once(paths, seconds="0"):
    def respond(exchange):
        paths.append(exchange.path)
        if len(paths) == 1:
            exchange.reply(503, BUSY, {"Retry-After": seconds})
        else:
            exchange.reply(200, {"state": "ready"})

    return respond


def test_a_busy_server_is_asked_again():
    with stub_http(busy_once([])) as url, Client(url, "key") as client:
        assert client.model() == {"state": "ready"}


def test_a_wait_beyond_patience_is_raised_at_once():
    with (
        stub_http(busy_once([], "3600")) as url,
        Client(url, "key") as client,
        pytest.raises(Refused) as caught,
    ):
        client.model()
    assert (caught.value.status, caught.value.code, caught.value.retry_after) == (503, "overloaded", 3600)


@pytest.mark.parametrize(
    "call",
    [
        lambda client: client.open_door("d"),
        lambda client: client.send_frame("a", b"frame"),
        lambda client: client.create_key("desk", "admin"),
    ],
)
def test_what_must_not_happen_twice_is_not_retried(call):
    paths = []
    with stub_http(busy_once(paths)) as url, Client(url, "key") as client, pytest.raises(Refused):
        call(client)
    assert len(paths) == 1


def test_lists_follow_their_pages_under_a_path_prefix():
    pages = {
        "/faces/subjects?limit=500": {"items": [1, 2], "next": "a&b"},
        "/faces/subjects?limit=500&after=a%26b": {"items": [3], "next": None},
    }
    with (
        stub_http(lambda call: call.reply(200, pages[call.path])) as url,
        Client(f"{url}/faces", "k") as client,
    ):
        assert list(client.subjects()) == [1, 2, 3]


@pytest.mark.parametrize("photo_id", ["", ".", "..", "../../x"])
def test_a_bad_photo_id_never_becomes_the_person(photo_id):
    paths = []
    with stub_http(busy_once(paths)) as url, Client(url, "key") as client, pytest.raises(BadInput):
        client.erase_photo("ada", photo_id)
    assert paths == []


@pytest.mark.parametrize(
    ("status", "body"), [(502, b"<h1>Bad gateway"), (200, b"<html>"), (302, b""), (404, [])]
)
def test_another_kind_of_server_is_named_as_such(status, body):
    with (
        stub_http(lambda exchange: exchange.reply(status, body)) as url,
        Client(url, "key") as client,
        pytest.raises(Unreachable, match="not as rdlrr does"),
    ):
        client.model()


def test_a_closed_port_is_unreachable():
    with (
        Client(f"http://127.0.0.1:{free_port()}", "key") as client,
        pytest.raises(Unreachable, match="RDLRR_URL"),
    ):
        client.model()


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("127.0.0.1:1", "key"),
        ("http://me:secret@127.0.0.1:1", "key"),
        ("http://127.0.0.1:secret", "key"),
        ("http://127.0.0.1:1", "secret\nkey"),
        ("http://127.0.0.1:1", "“secret”"),
    ],
)
def test_a_bad_address_or_key_is_refused_without_repeating_it(url, key):
    with pytest.raises(BadInput) as caught:
        Client(url, key)
    assert "secret" not in str(caught.value)


def test_a_sites_own_authority_is_trusted_only_when_named(certify):
    certificate = certify("site", "127.0.0.1")
    with stub_http(lambda exchange: exchange.reply(200, {"state": "ready"}), certificate.tls) as url:
        with Client(url, "key") as client, pytest.raises(Unreachable, match="RDLRR_CA_FILE"):
            client.model()
        with Client(url, "key", ca_file=certificate.file) as client:
            assert client.model() == {"state": "ready"}

import io
import socket
import threading
from base64 import urlsafe_b64encode
from concurrent.futures import ThreadPoolExecutor, as_completed

import httpx
import pytest
from PIL import Image

from app.api import guard
from app.gallery.gallery import Gallery
from tests.support.server import on_sqlite_only, refusal

JSON = {"content-type": "application/json"}


def answer_to_unfinished_upload(server, key, framing):
    """The first line of the answer to an /identify whose body never comes."""
    address = httpx.URL(server.url)
    with socket.create_connection((address.host, address.port), timeout=10) as connection:
        head = f"POST /identify HTTP/1.1\r\nHost: x\r\nAuthorization: {key}\r\n{framing}\r\n"
        connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode())
        return int(connection.recv(100).split()[1])


@on_sqlite_only
def test_the_key_and_the_length_are_checked_before_the_body_is_read(server, admin, monkeypatch):
    monkeypatch.setattr(guard, "STALL_SECONDS", 0.2)
    key = admin.headers["authorization"]
    assert answer_to_unfinished_upload(server, "Bearer wrong", "Content-Length: 9999999999") == 401
    assert answer_to_unfinished_upload(server, key, "Content-Length: 9999999999") == 413
    assert answer_to_unfinished_upload(server, key, "Transfer-Encoding: chunked") == 408
    chunks = (b" " * 10_000 for _ in range(10))
    assert refusal(admin.post("/keys", content=chunks, headers=JSON)) == (413, "too_large")


@on_sqlite_only
def test_wrong_keys_are_slowed_without_locking_out_right_ones(server, admin):
    guesser = server.client("wrong")
    answers = [guesser.get("/me") for _ in range(40)]
    assert answers[0].headers["www-authenticate"] == "Bearer"
    slowed = next(answer for answer in answers if answer.status_code != 401)
    assert refusal(slowed) == (429, "rate_limited")
    assert int(slowed.headers["retry-after"]) >= 1
    assert server.holder_of("kiosk").get("/me").status_code == 200


@on_sqlite_only
def test_each_kiosk_key_has_its_own_rate_and_admins_have_none(start):
    server = start(kiosk_rate=1)
    eager, other = server.holder_of("kiosk"), server.holder_of("kiosk")
    assert {eager.get("/me").status_code for _ in range(25)} == {200, 429}
    assert other.get("/me").status_code == 200
    assert {server.admin.get("/me").status_code for _ in range(25)} == {200}


@on_sqlite_only
def test_work_beyond_the_queue_is_refused_at_once(start, people, monkeypatch):
    admin, go, find_face = start(threads=1, queue=1).admin, threading.Event(), Gallery.find_face
    monkeypatch.setattr(Gallery, "find_face", lambda *arguments: go.wait(30) and find_face(*arguments))
    with ThreadPoolExecutor(3) as pool:
        answers = as_completed([pool.submit(admin.identify, people[0][0]) for _ in range(3)])
        shed = next(answers).result()
        assert admin.get("/readyz").status_code == 200
        go.set()
        assert [answer.result().status_code for answer in answers] == [200, 200]
    assert refusal(shed) == (503, "overloaded")
    assert shed.headers["retry-after"] == "1"


@on_sqlite_only
@pytest.mark.parametrize(("threads", "expected"), [(1, [False, False]), (2, [True, False])])
def test_a_second_core_is_taken_only_while_it_is_idle(start, people, monkeypatch, threads, expected):
    admin, probe, taken = start(threads=threads).admin, Gallery.probe, []

    def note(gallery, face, two_cores):
        taken.append(two_cores)
        if len(taken) == 1 < threads:
            admin.identify(people[0][0])  # beside this one
        return probe(gallery, face)

    monkeypatch.setattr(Gallery, "probe", note)
    while len(taken) < 2:
        admin.identify(people[0][0]).raise_for_status()
    assert taken == expected


@on_sqlite_only
def test_large_photos_queue_apart_and_leave_a_thread_to_the_others(start, people, monkeypatch):
    admin, go, find_face = start(threads=2, queue=1).admin, threading.Event(), Gallery.find_face
    Image.new("L", (3000, 2000)).save(file := io.BytesIO(), "PNG")
    large = file.getvalue()

    def find_slowly(gallery, photo):
        return (photo != large or go.wait(30)) and find_face(gallery, photo)

    monkeypatch.setattr(Gallery, "find_face", find_slowly)
    with ThreadPoolExecutor(3) as pool:
        answers = as_completed([pool.submit(admin.identify, large) for _ in range(3)])
        assert refusal(next(answers).result()) == (503, "overloaded")
        assert admin.identify(people[0][0]).status_code == 200
        go.set()
        assert [answer.result().status_code for answer in answers] == [200, 200]


def test_32_clients_queue_and_succeed_while_people_are_enrolled(admin, ada, people):
    with ThreadPoolExecutor(36) as pool:
        enrolments = [
            pool.submit(admin.enroll, f"p{n % 2}", people[1 + n % 2][:2], force=True) for n in range(4)
        ]
        answers = list(pool.map(admin.identify, [people[0][0]] * 32))
    assert {answer.json()["subject"] for answer in answers} == {"ada"}
    assert {enrolment.result().status_code for enrolment in enrolments} == {201}
    assert admin.get("/model").json()["images"] == 7


def test_odd_input_is_refused_and_never_breaks_the_server(admin, ada, people):
    person = f"/subjects/{ada['subject_id']}"
    bodies = [
        ("PATCH", person, '{"display_name": "a\\u0000b"}'),
        ("PATCH", person, '{"consent": "\\ud800"}'),
        ("PATCH", person, '{"\\ud800": 1}'),
        ("PATCH", person, '{"groups": ["\\u200b"]}'),
        ("PATCH", person, '{"suspend": true}'),
        ("PATCH", person, '{"expires_at": "9999-12-31T23:59:59-23:00"}'),
        ("PATCH", person, '{"expires_at": "2030-01-01T00:00:00"}'),
        ("PATCH", person, '{"expires_at": 1e999}'),
        ("PATCH", person, '{"expires_at": NaN}'),
        ("PATCH", person, '{"subject": "%s"}' % ("\ufdfa" * 200)),
        ("POST", "/keys", "[" * 30_000),
        ("POST", "/keys", "9" * 30_000),
        ("POST", "/keys", b"\xff\xfe\xfd"),
        ("POST", "/doors", '{"name": "d", "lock": {"kind": "\\ud800"}}'),
        ("POST", "/doors", '{"name": "d", "lock": {"kind": "http", "url": "http://a\\u0000/"}}'),
        ("POST", "/doors", '{"name": "d", "lock": {"kind": "http", "url": "file:///x"}}'),
        (
            "POST",
            "/doors",
            '{"name": "d", "hours": [{"days": ["mon"], "start": "08:00\\n", "end": "09:00"}]}',
        ),
    ]
    answers = [admin.request(method, path, content=body, headers=JSON) for method, path, body in bodies]
    cursors = ['"a\\u0000"', '["2030-01-01T00:00:00Z", 99999999999999999999]', "[" * 2000, "{}"]
    for after in ["!", "é", *(urlsafe_b64encode(cursor.encode()).decode() for cursor in cursors)]:
        answers += [admin.get(path, params={"after": after}) for path in ("/subjects", "/audit", "/keys")]
    queries = ["/subjects?q=%00a", "/subjects?limit=" + "9" * 5000, "/audit.csv?action=a%00", "/subjects/%00"]
    answers += [admin.get(query) for query in [*queries, "/audit?since=0001-01-01T00:00:00%2B23:00"]]
    answers += [
        admin.enroll("a\0b", people[1][:1]),
        admin.enroll("many", [b"x"] * 101),
        admin.identify(b""),
        admin.post("/identify", data={"image": "text"}),
        admin.post("/identify", content=b"x", headers={"content-type": "multipart/form-data"}),
    ]
    assert [answer.request for answer in answers if not answer.is_client_error] == []
    assert all(refusal(answer) for answer in answers)


@on_sqlite_only
def test_every_answer_has_an_id_and_safe_headers(admin, people, monkeypatch):
    monkeypatch.setattr(Gallery, "find_face", lambda *_: {}["a secret"])
    failed, lost = admin.identify(people[0][0]), admin.get("/nowhere")
    assert (refusal(failed), refusal(lost)) == ((500, "internal_error"), (404, "not_found"))
    assert failed.headers["x-request-id"] in failed.json()["detail"]
    assert "secret" not in failed.text
    for answer in (failed, lost, admin.get("/subjects")):
        assert (answer.headers["cache-control"], answer.headers["x-content-type-options"]) == (
            "no-store",
            "nosniff",
        )


@on_sqlite_only
def test_the_api_docs_need_no_key_and_no_other_host(server):
    anyone = server.client("none")
    page = anyone.get("/docs").text
    assert "//" not in page
    assert anyone.get("/static-offline-docs/swagger-ui-bundle.js").status_code == 200

import pytest

from app.gallery.gallery import Gallery
from app.problems import Problem
from app.settings import Settings

PAGE = "https://hr.example.com"
ALLOWED = "access-control-allow-origin"


@pytest.fixture
def kind():
    return "sqlite"


def preflight(server, origin):
    asked = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
    return server.client("none").options("/identify", headers={"origin": origin, **asked})


def test_no_other_site_may_call_by_default(server, admin):
    assert ALLOWED not in preflight(server, PAGE).headers
    assert ALLOWED not in admin.get("/me", headers={"origin": PAGE}).headers


def test_a_named_site_reads_every_answer_and_still_needs_a_key(start, monkeypatch):
    server = start(cors_origins=[PAGE])
    assert preflight(server, PAGE).raise_for_status().headers[ALLOWED] == PAGE
    assert ALLOWED not in preflight(server, f"{PAGE}.example.org").headers
    monkeypatch.setattr(Gallery, "find_face", lambda *_: 1 / 0)
    answers = [
        server.admin.get("/me", headers={"origin": PAGE}),
        server.client("wrong").get("/me", headers={"origin": PAGE}),
        server.admin.post("/identify", content=b"\xff", headers={"origin": PAGE}),
    ]
    assert [(each.status_code, each.headers[ALLOWED]) for each in answers] == [
        (s, PAGE) for s in (200, 401, 500)
    ]
    assert "access-control-allow-credentials" not in answers[0].headers


def test_origins_are_read_as_browsers_write_them(monkeypatch):
    monkeypatch.setenv(
        "RDLRR_CORS_ORIGINS", "https://HR.example.com:443/, http://localhost:3000,https://zoë.fr"
    )
    assert Settings.load().cors_origins == [PAGE, "http://localhost:3000", "https://xn--zo-ija.fr"]
    for wrong in ("*", "null", "hr.example.com", f"{PAGE}/app", "https://*.example.com"):
        monkeypatch.setenv("RDLRR_CORS_ORIGINS", wrong)
        with pytest.raises(Problem, match=r"RDLRR_CORS_ORIGINS: .* as in https://"):
            Settings.load()

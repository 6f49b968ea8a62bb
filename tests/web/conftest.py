import shutil
from types import SimpleNamespace

import pytest

from tests.support.server import Api, running_server

FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
)


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    from tests.web.browsing import FakeCamera

    return FakeCamera(tmp_path_factory.mktemp("camera") / "view.y4m")


@pytest.fixture(scope="module")
def browser(camera):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        arguments = [*FLAGS, f"--use-file-for-fake-video-capture={camera.path}"]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture(scope="module")
def server(browser, model_dir):
    with running_server(RDLRR_INPUT="photos", RDLRR_MODEL_DIR=model_dir, RDLRR_COOLDOWN_AFTER="3") as server:
        yield server


@pytest.fixture
def admin(server):
    """A client of the server, which it leaves with no people and no doors."""
    with Api(server.url, server.key) as admin:
        yield admin
        for person in admin.get("/subjects", params={"limit": 1000}).json()["items"]:
            admin.delete(f"/subjects/{person['subject_id']}")
        for door in admin.get("/doors").json()["items"]:
            admin.delete(f"/doors/{door['id']}")
        for group in admin.get("/groups").json()["items"]:
            admin.delete(f"/groups/{group['id']}")


@pytest.fixture
def page(browser, camera, admin):
    """A new profile. A script's error, a breach of the policy or an outside request fails the test."""
    camera.show_nobody()
    faults = []
    context = browser.new_context(base_url=str(admin.base_url), locale="en-GB", timezone_id="Europe/Paris")
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: _is_fault(message) and faults.append(message.text))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    own = ("http://127.0.0.1:", "blob:", "data:")
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert not faults


@pytest.fixture
def console(page, server):
    """The console, signed in as an admin by the link that the server prints."""
    page.goto(f"/console#key={server.key}")
    page.get_by_role("heading", level=1).wait_for()
    return page


@pytest.fixture(scope="session")
def photos(shared):
    folders = {"ada": "c01", "bob": "c02", "stranger": "c04"}
    return SimpleNamespace(
        **{name: sorted((shared / "data/caltech" / folder).iterdir()) for name, folder in folders.items()}
    )


@pytest.fixture
def ada(admin, photos):
    """Her id, once she is enrolled with the badge number 1815."""
    files = [photo.read_bytes() for photo in photos.ada[:3]]
    return admin.enroll("1815", files, display_name="Ada Byron").raise_for_status().json()["subject_id"]


def _is_fault(message):
    """The browser also logs every refused request, and tests cause those on purpose."""
    return message.type == "error" and not message.text.startswith("Failed to load resource")

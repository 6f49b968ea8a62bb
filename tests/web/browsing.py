"""A camera that a test can put things in front of, and the steps that several tests take."""

import cv2
import numpy as np
import pytest

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright, from the dev extra").expect
expect.set_options(timeout=60_000)

WIDTH, HEIGHT = 640, 480
WALL = (150, 155, 160)
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


class FakeCamera:
    """A film of one frame. Chromium reads the file anew for every frame, so rewriting it changes the view."""

    def __init__(self, path):
        self.path = path
        path.touch()
        self.show_nobody()

    def show(self, rgb):
        height, width = rgb.shape[:2]
        zoom = min(WIDTH / width, HEIGHT / height)
        centred = np.array([[zoom, 0, (WIDTH - zoom * width) / 2], [0, zoom, (HEIGHT - zoom * height) / 2]])
        frame = cv2.warpAffine(rgb, centred, (WIDTH, HEIGHT), borderValue=WALL)
        header = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F10:1 Ip A1:1 C420jpeg\nFRAME\n".encode()
        with self.path.open("r+b") as film:
            film.write(header + cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420).tobytes())

    def show_photo(self, path):
        self.show(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))

    def show_nobody(self):
        self.show(np.full((HEIGHT, WIDTH, 3), WALL, np.uint8))


def press(scope, name):
    """The button, or the link that looks like one."""
    button, link = (scope.get_by_role(role, name=name, exact=True) for role in ("button", "link"))
    button.or_(link).click()


def confirm(page, name):
    press(page.get_by_role("dialog"), name)


def choose(page, *photos):
    page.locator("input[type=file]").set_input_files(photos)


def says(page, text):
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()

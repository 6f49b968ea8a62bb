"""The head-turn challenge: its rules on scripted poses, then the whole of it on real heads and on prints."""

import cv2
import numpy as np
import pytest

from app.access.challenge import PATIENCE_SECONDS, Challenge
from app.faces import CHIP, Face
from app.faces.alignment import CHIP_LANDMARKS
from app.faces.geometry import move
from app.faces.pose import Pose
from app.faces.relief import Front
from bench import pointing, visits
from bench.heads import head
from tests.faces.helpers import encoded

LEFT = [0.1, 0.2, 0.25]
RIGHT = [-0.1, -0.2, -0.25]

TEXTURE = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (CHIP, CHIP, 3), np.uint8), (0, 0), 2)


def face(yaw, nose_follows=True):
    """A patch of texture whose nose landmark, and normally the pixels around it, stand off centre."""
    landmarks = CHIP_LANDMARKS.copy()
    landmarks[2, 0] += 55 * yaw
    rows, columns = np.mgrid[:CHIP, :CHIP].astype(np.float32)
    nose = np.exp(-(((columns - landmarks[2, 0]) / 16) ** 2)) * np.interp(rows, [60, 99, 112], [0, 1, 0])
    source = (columns - 35 * yaw * nose * nose_follows).astype(np.float32)
    chip = cv2.remap(TEXTURE, source, rows, cv2.INTER_LINEAR)
    return Face(chip, (36, 20, 120, 150), landmarks, (640, 480))


def after(*frames, interval=0.2, is_same_person=lambda: True):
    """Each frame is a yaw or a Face. The state passes through JSON, as it does between requests."""
    challenge = Challenge(front=Front.of(face(0)), side=1, asked_at=0)
    for number, frame in enumerate(frames, start=1):
        if challenge.status == "pending":
            challenge.see(
                frame if isinstance(frame, Face) else face(frame), number * interval, is_same_person
            )
            challenge = Challenge.model_validate(challenge.model_dump(mode="json"))
    return challenge


def test_no_affine_view_of_a_flat_picture_changes_its_yaw():
    turned = CHIP_LANDMARKS + np.array([[0, 0], [0, 0], [11, 0], [0, 0], [0, 0]])
    view = np.array([[0.6, 0.3, 5], [-0.2, 1.1, 9], [0, 0, 1]])
    assert Pose.of(move(turned, view)).yaw == pytest.approx(Pose.of(turned).yaw) == pytest.approx(0.2, 0.01)


def test_the_first_side_is_random():
    assert {Challenge.draw(face(0), 0).prompt for _ in range(60)} == {"turn_left", "turn_right"}


def test_turning_both_ways_passes():
    assert after(*LEFT).prompt == "turn_right"
    assert after(*LEFT, *RIGHT).status == "passed"


def test_turning_the_wrong_way_fails():
    assert after(*RIGHT).status == "wrong_way"


def test_one_stray_frame_is_no_turn():
    assert after(0.3, 0, 0).prompt == "turn_left"


def test_stills_of_each_pose_fail():
    assert after(*[0.3, 0.3, -0.3, -0.3] * 3).status == "not_continuous"


def test_landmarks_alone_are_no_turn():
    assert after(*[face(0.25, nose_follows=False)] * 3).prompt == "turn_left"


def test_somebody_else_completes_no_turn():
    assert after(*LEFT, *LEFT, is_same_person=lambda: False).prompt == "turn_left"


def test_patience_is_counted_in_seconds():
    assert after(*[0] * 100, *LEFT, *RIGHT, interval=0.01).status == "passed"
    assert after(0, 0, 0, interval=PATIENCE_SECONDS / 2).status == "no_turn"


def test_left_is_the_persons_own_left(reader):
    front, left = (reader.nearest_face(pointing.photo("p01", 1, degrees)) for degrees in (0, 30))
    assert left.landmarks[2, 0] > front.landmarks[2, 0]  # in an unmirrored frame, to the picture's right
    turn = Front.of(front).compare(left)
    assert (turn.side, turn.is_solid) == (1, True)


@pytest.mark.parametrize(
    ("reach", "cover", "speed"),
    [(30, "bare", None), (60, "bare", None), (30, "bare", 10), (45, "mask", None), (45, "sunglasses", None)],
)
def test_a_real_head_passes(reader, reach, cover, speed):
    visitor = visits.real("p03", 1, reader, reach, cover, speed)
    assert visits.visit(visitor, reader, np.random.default_rng(0)).status == "passed"


@pytest.mark.parametrize("attack", visits.FLAT_ATTACKS | visits.HARDER_ATTACKS)
def test_a_print_does_not(reader, scene, attack):
    rng, script = np.random.default_rng(0), (visits.FLAT_ATTACKS | visits.HARDER_ATTACKS)[attack]
    model = head(encoded(scene), reader.nearest_face(encoded(scene)))
    assert visits.visit(script(model, rng), reader, rng).status != "passed"

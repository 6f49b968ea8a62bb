"""The head-turn challenge: its rules on scripted poses, then the whole of it on rendered frames."""

import cv2
import numpy as np
import pytest

from app.access.challenge import PATIENCE_FRAMES, UNCLEAR_FRAMES, UNCOVER_FRAMES, Challenge, side_turned_to
from app.faces import CHIP, Face
from app.faces.alignment import TEMPLATE
from app.faces.geometry import move
from app.faces.pose import Pose
from app.faces.relief import flattened
from bench import visits
from bench.heads import filmed, head
from tests.faces.helpers import encoded

LOOK = [0, 0, 0]
LEFT = [0.1, 0.2, 0.25]
RIGHT = [-0.1, -0.2, -0.25]


TEXTURE = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (CHIP, CHIP, 3), np.uint8), (0, 0), 2)


def face(yaw, nose_follows=True, scale=1, x=0):
    """A patch of texture whose nose landmark, and normally the pixels around it, stand off centre."""
    landmarks = TEMPLATE.copy()
    landmarks[2, 0] += 55 * yaw
    rows, columns = np.mgrid[:CHIP, :CHIP].astype(np.float32)
    nose = np.exp(-(((columns - landmarks[2, 0]) / 16) ** 2)) * np.interp(rows, [60, 99, 112], [0, 1, 0])
    source = (columns - 35 * yaw * nose * nose_follows).astype(np.float32)
    chip = cv2.remap(TEXTURE, source, rows, cv2.INTER_LINEAR)
    return Face(chip, (0, 0, 1, 1), scale * landmarks + (x, 0), (640, 480))


def after(*frames, start=None):
    """Each frame is a yaw, a Face or None. The state passes through JSON, as it does between requests."""
    challenge = start or Challenge(side=1)
    for frame in frames:
        seen = challenge.see(face(frame) if isinstance(frame, int | float) else frame)
        challenge = Challenge.model_validate(seen.model_dump(mode="json"))
    return challenge


def test_no_affine_view_of_a_flat_picture_changes_its_yaw():
    turned = TEMPLATE + np.array([[0, 0], [0, 0], [11, 0], [0, 0], [0, 0]])
    view = np.array([[0.6, 0.3, 5], [-0.2, 1.1, 9], [0, 0, 1]])
    assert Pose.of(move(turned, view)).yaw == pytest.approx(Pose.of(turned).yaw) == pytest.approx(0.2, 0.01)


def test_the_first_side_is_random_and_hidden_until_it_is_due():
    drawn = [Challenge.draw() for _ in range(60)]
    assert {challenge.prompt for challenge in drawn} == {"look"}
    assert {after(*LOOK, start=challenge).prompt for challenge in drawn} == {"turn_left", "turn_right"}


def test_turning_both_ways_passes_despite_dropped_frames():
    assert after(*LOOK, *LEFT).prompt == "turn_right"
    assert after(None, *LOOK, None, *LEFT, None, None, *RIGHT).status == "passed"


def test_a_small_face_is_asked_closer():
    assert after(*[face(0, scale=0.3)] * 5).prompt == "come_closer"


def test_a_restless_or_turned_face_is_still_asked_to_look():
    assert after(0, 0.2, -0.1, 0.4, 0.4, 0.4).prompt == "look"


def test_turning_the_wrong_way_fails_for_good():
    assert after(*LOOK, *RIGHT, *LEFT, *RIGHT).reason == "wrong_way"


def test_one_stray_frame_is_no_turn():
    assert after(*LOOK, 0.3, 0, 0).prompt == "turn_left"


def test_stills_of_each_pose_fail():
    assert after(*LOOK, *[0.3, 0.3, -0.3, -0.3] * 2).reason == "not_continuous"


def test_landmarks_alone_are_no_turn():
    assert after(*LOOK, *[face(0.25, nose_follows=False)] * 3).prompt == "turn_left"


def test_a_turn_that_stays_unclear_is_asked_back_and_counts_on_the_way():
    unclear = after(*LOOK, *[face(0.4, nose_follows=False)] * UNCLEAR_FRAMES)
    assert unclear.prompt == "look"
    assert after(0, start=unclear).prompt == "turn_left"
    assert after(0.25, 0.2, start=unclear).prompt == "turn_right"


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        ([0] * PATIENCE_FRAMES, "no_turn"),
        ([None] * 4, "face_lost"),
        ([face(0, x=300)] * 4, "face_jumped"),
    ],
)
def test_what_cannot_be_judged_starts_again_once(frames, reason):
    asked = after(*LOOK, *LEFT, *frames)
    assert asked.prompt == "uncover"
    again = after(*[None] * UNCOVER_FRAMES, *LOOK, start=asked)
    assert after(*RIGHT, start=again).status == "pending"
    assert after(*RIGHT, *LEFT, start=again).status == "passed"
    assert after(*frames, start=again).reason == reason


def test_left_is_the_persons_own_left(reader, scene):
    """In an unmirrored frame, a nose that turns to its owner's left moves to the picture's right."""
    model, rng = head(encoded(scene), reader.probe(encoded(scene))), np.random.default_rng(0)
    front, left = (reader.probe(filmed(model.turned(degrees), rng)) for degrees in (0, 30))
    assert left.landmarks[2, 0] > front.landmarks[2, 0] + 20
    assert side_turned_to(left, Pose.of(front.landmarks).yaw, flattened(front)) == 1


@pytest.mark.parametrize("cover", ["bare", "mask", "sunglasses"])
def test_a_rendered_head_passes(reader, scene, cover):
    rng = np.random.default_rng(0)
    model, bare = (head(encoded(scene), reader.probe(encoded(scene)), each) for each in (cover, "bare"))
    assert visits.visit(visits.person(model, rng, bare), reader, rng)[0].status == "passed"


@pytest.mark.parametrize("attack", visits.FLAT_ATTACKS)
def test_a_print_does_not(reader, scene, attack):
    rng = np.random.default_rng(0)
    model = head(encoded(scene), reader.probe(encoded(scene)))
    assert visits.visit(visits.FLAT_ATTACKS[attack](model, rng), reader, rng)[0].status != "passed"

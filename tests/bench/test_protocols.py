import io

import numpy as np
import pytest
from PIL import Image

from bench import protocols
from bench.methods import METHODS

pytestmark = pytest.mark.usefixtures("shared")


@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("baboon-20", 0.2),
        ("noise-60", 0.6),
        ("texture-80", 0.8),
        ("mixed-60", 0.84),
        ("sunglasses-band", 0.2),
        ("scarf-band", 0.4),
    ],
)
def test_an_occluder_covers_its_share_the_same_way_every_time(name, share):
    probe = protocols.load(name).probes[5]
    assert probe.mask.mean() == pytest.approx(share, abs=0.01)
    np.testing.assert_array_equal(probe.pixels[~probe.mask], probe.original[~probe.mask])
    np.testing.assert_array_equal(Image.open(io.BytesIO(probe.encoded())), probe.pixels)
    assert protocols.load(name).probes[5].encoded() == probe.encoded()


@pytest.mark.parametrize("name", protocols.NAMES)
def test_probes_are_new_photos_of_enrolled_people_and_strangers_are_not_enrolled(name):
    protocol = protocols.load(name)
    assert {s.subject for s in protocol.probes} <= set(protocol.subjects)
    assert {s.subject for s in protocol.strangers}.isdisjoint(protocol.subjects)
    assert {s.path for s in protocol.probes}.isdisjoint(s.path for s in protocol.gallery)


@pytest.mark.parametrize(
    ("name", "method", "target"),
    [
        ("yaleb-4-5", "RDLRR, normalised", 85),
        ("baboon-60", "RDLRR, normalised", 90),
        ("yaleb-4-5", "LH-ESRC", 95),
    ],
)
def test_real_faces_are_recognised(name, method, target):
    assert METHODS[method](protocols.load(name).thinned(2)) >= target

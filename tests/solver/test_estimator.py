"""The estimator, on the ORL photos."""

import pickle
import subprocess
import sys
from uuid import UUID

import numpy as np
import pytest
from PIL import Image

from solver import RDLRR

PEOPLE, EACH = 4, 6


@pytest.fixture(scope="module")
def images(orl):
    people = [paths[:EACH] for paths in orl.values() if len(paths) >= EACH][:PEOPLE]
    return np.array([Image.open(path) for paths in people for path in paths])


@pytest.fixture(scope="module")
def labels():
    return np.repeat(["dee", "ada", "cy", "bob"], EACH)


@pytest.fixture(scope="module")
def model(images, labels):
    return RDLRR().fit(images[::2], labels[::2])


@pytest.mark.parametrize(
    "convert",
    [
        lambda images: images,
        lambda images: images / 255,
        lambda images: (images / 255).astype(np.float16),
        lambda images: images.astype(np.uint16) * 257,
        lambda images: (images - 128.0).astype(np.int8),
        lambda images: (images - images.mean()) / images.std(),
        lambda images: images.tolist(),
        lambda images: images[:, ::3, ::3],
        lambda images: images.repeat(4, axis=1).repeat(3, axis=2),
        lambda images: [
            Image.fromarray(x).convert("RGBA").resize((50 + n, 70)) for n, x in enumerate(images)
        ],
    ],
)
def test_any_numeric_type_range_and_size_will_do(model, images, labels, convert):
    probes = convert(images[1::2])
    assert RDLRR().fit(convert(images[::2]), labels[::2]).score(probes, labels[1::2]) == 1
    assert model.score(probes, labels[1::2]) == 1


@pytest.mark.parametrize(
    "names", [[40, -3, 7, 10**6], [(1, "a"), (1, "b"), (2, "a"), (2, "b")], [None, 1, "1", UUID(int=1)]]
)
def test_any_labels_come_back_as_they_were_given(images, names):
    given = [name for name in names for _ in range(EACH // 2)]
    assert RDLRR().fit(images[::2], given).predict(images[1::2]).tolist() == given


def test_a_covered_face_is_known_and_uncovered_in_its_own_units(model, images, labels):
    bare = images[1::EACH] / 255
    covered = bare.copy()
    covered[:, 75:] = 0.05
    assert model.predict(covered).tolist() == labels[1::EACH].tolist()
    face, error, hidden = model.decompose(covered)
    np.testing.assert_allclose(face + error, covered, atol=1e-6)
    assert abs(face - bare)[:, 75:].mean() < abs(covered - bare)[:, 75:].mean() / 2
    assert hidden[:, 80:, 25:-25].mean() > 0.9 > 0.2 > hidden[:, 30:65, 25:-25].mean()


def test_an_answer_does_not_depend_on_the_other_probes(model, images):
    together = model.decision_function([images[1], images[7] * 100.0, np.zeros((9, 9))])
    np.testing.assert_allclose(together[0], model.decision_function([images[1]])[0], atol=1e-5)
    assert np.isfinite(together).all()


def test_mistakes_are_named(model, images, labels):
    for mistake, words in [
        (lambda: RDLRR().predict(images), "fit first"),
        (lambda: RDLRR().fit(images, labels[1:]), "24 images but 23 labels"),
        (lambda: RDLRR().fit(images[:2], [1, np.nan]), "label is NaN"),
        (lambda: RDLRR(lam=0).fit(images, labels), "above 0"),
        (lambda: RDLRR().set_params(beta=1), "no parameter beta"),
        (lambda: model.predict(images.reshape(len(images), -1)), "reshape"),
        (lambda: model.predict(images * np.nan), "NaN"),
        (lambda: model.predict([]), "no images"),
        (lambda: model.decompose([images[0], images[0, 1:]]), "one size"),
    ]:
        with pytest.raises(ValueError, match=words):
            mistake()


def test_scikit_learn_clones_validates_and_tunes_it(model, images, labels):
    sklearn = pytest.importorskip("sklearn", reason="needs scikit-learn, from the dev extra")
    from sklearn.model_selection import GridSearchCV, cross_val_score

    copy = sklearn.clone(RDLRR(lam=2).fit(images[::EACH], labels[::EACH]))
    assert (repr(copy), hasattr(copy, "W_")) == ("RDLRR(lam=2, alpha=0.5, gamma=1.0)", False)
    assert (
        cross_val_score(RDLRR(), images, labels, cv=3).mean() > 0.9
    )  # unless folds are stratified, it is 0.5
    assert cross_val_score(RDLRR(), images[:12], labels[:12], cv=2, scoring="roc_auc").min() == 1
    search = GridSearchCV(RDLRR(), {"gamma": [1e-3, 1], "lam": [1, 2]}, cv=2, error_score="raise")
    assert pickle.loads(pickle.dumps(search.fit(images, labels))).score(images, labels) == 1


def test_it_runs_without_scikit_learn():
    program = (
        "import sys; sys.modules['sklearn'] = None; from solver import RDLRR; import numpy as np;"
        "X = np.random.default_rng(0).random((2, 20, 20)); assert RDLRR().fit(X, 'ab').score(X, 'ab') == 1"
    )
    subprocess.run([sys.executable, "-c", program], check=True)

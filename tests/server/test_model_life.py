import io
import threading
from datetime import timedelta

import numpy as np
import pytest

from app.gallery import shards, trainer
from app.problems import Problem
from app.recognition import Recogniser
from app.store import photos
from tests.support.server import on_sqlite_only, refusal


@pytest.fixture
def trainings(monkeypatch):
    """The people in each training so far."""
    seen, train = [], Recogniser.train

    def watched(self, members):
        seen.append({str(member.id) for member in members})
        return train(self, members)

    monkeypatch.setattr(Recogniser, "train", watched)
    return seen


def exported(admin):
    with np.load(io.BytesIO(admin.get("/model/export").content), allow_pickle=False) as arrays:
        return dict(arrays)


def test_a_restart_serves_the_stored_model_without_training(start, people, trainings):
    first = start()
    first.admin.enroll("ada", people[0][:3], wait=True)
    model, answer = first.admin.get("/model").json(), first.admin.identify(people[0][5]).json()
    first.stop()
    second = start().admin

    assert (model["state"], model["groups_trained"]) == ("ready", 1)
    assert model["iterations"] > 0
    assert (second.get("/model").json(), second.identify(people[0][5]).json()) == (model, answer)
    assert {"group0/D", "group0/W"} <= set(exported(second))
    assert len(trainings) == 1


@on_sqlite_only
def test_a_burst_trains_each_changed_group_once(admin, people, trainings, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_PHOTOS", 4)
    monkeypatch.setattr(trainer, "QUIET", timedelta(hours=1))
    for number in range(5):
        admin.enroll(f"p{number}", people[number][:2], force=True)
    assert (admin.get("/model").json()["state"], trainings) == ("training", [])

    monkeypatch.setattr(trainer, "QUIET", timedelta(0))
    assert admin.settled()["groups_trained"] == 3
    admin.enroll("p0", people[0][2:3], force=True, wait=True)
    assert [len(people) for people in trainings] == [2, 2, 1, 2]


@on_sqlite_only
def test_a_refresh_loads_only_templates_that_it_lacks(server, admin, people, monkeypatch):
    loaded, templates = [], photos.templates
    monkeypatch.setattr(photos, "templates", lambda c, ids: loaded.extend(ids) or templates(c, ids))
    with server.site.database.lock("trainer"):
        answers = [admin.enroll(f"p{n}", people[n][:2], force=True).json() for n in range(3)]
    admin.settled()
    assert [str(id) for id in loaded] == [image["id"] for answer in answers for image in answer["images"]]


def test_a_training_under_way_cannot_bring_an_erased_person_back(start, people, trainings, monkeypatch):
    begun, permits, train = threading.Semaphore(0), threading.Semaphore(0), Recogniser.train

    def held(self, members):
        begun.release()
        assert permits.acquire(timeout=30)
        return train(self, members)

    monkeypatch.setattr(Recogniser, "train", held)
    admin = start().admin
    monkeypatch.setattr(trainer, "QUIET", timedelta(hours=1))
    ada, bob = (admin.enroll(name, people[n][:3], force=True).json() for n, name in enumerate(["ada", "bob"]))
    monkeypatch.setattr(trainer, "QUIET", timedelta(0))
    assert begun.acquire(timeout=30)

    assert admin.delete(f"/subjects/{ada['subject_id']}").status_code == 204
    assert admin.identify(people[0][0]).json()["subject"] is None
    assert admin.identify(people[1][0]).json()["subject"] == "bob"
    permits.release()
    assert begun.acquire(timeout=30)
    assert (exported(admin), admin.get("/model").json()["state"]) == ({}, "training")
    permits.release()
    assert admin.settled()["state"] == "ready"
    assert trainings == [{ada["subject_id"], bob["subject_id"]}, {bob["subject_id"]}]


def test_a_failed_training_shows_and_leaves_the_last_model_serving(admin, people, monkeypatch):
    admin.enroll("ada", people[0][:3], wait=True)
    before = exported(admin)
    with monkeypatch.context() as patch:
        patch.setattr(Recogniser, "train", lambda *_: np.linalg.inv(np.zeros((2, 2))))
        failed = admin.post("/model/retrain?wait=true").json()

    assert (failed["state"], failed["error"]) == ("failed", "LinAlgError: Singular matrix")
    assert np.array_equal(exported(admin)["group0/D"], before["group0/D"])
    assert admin.identify(people[0][0]).json()["subject"] == "ada"
    assert admin.post("/model/retrain?wait=true").json()["state"] == "ready"


@on_sqlite_only
def test_a_new_lambda_applies_at_the_next_retrain(start, people):
    first = start()
    for number in range(3):
        first.admin.enroll(f"p{number}", people[number][:3], force=True, wait=True)
    before = exported(first.admin)["group0/D"]
    first.stop()
    admin = start(lam=0.01).admin
    assert np.array_equal(exported(admin)["group0/D"], before)
    assert admin.post("/model/retrain?wait=true").json()["tuning"]["lambda"] == 0.01
    assert not np.array_equal(exported(admin)["group0/D"], before)


def test_other_weights_rebuild_the_gallery_and_stop_older_replicas(start, server, ada, people, monkeypatch):
    initialise, describe, described = Recogniser.__init__, Recogniser.template, []

    def upgraded(self, *arguments):
        initialise(self, *arguments)
        self.fingerprint += "+"

    monkeypatch.setattr(Recogniser, "__init__", upgraded)
    monkeypatch.setattr(
        Recogniser, "template", lambda *all, **named: described.append(1) or describe(*all, **named)
    )
    newer = start().admin

    assert len(described) == 3
    assert newer.identify(people[0][0]).json()["subject"] == "ada"
    assert newer.settled()["state"] == "ready"
    old = server.admin
    for answer in (old.identify(people[0][0]), old.enroll("bob", people[1][:1]), old.get("/readyz")):
        assert refusal(answer) == (503, "model_mismatch")


@on_sqlite_only
def test_a_gallery_of_crops_refuses_to_start_for_photos(start, server):
    with pytest.raises(Problem, match="RDLRR_INPUT=crops"):
        start(input="photos")


@on_sqlite_only
def test_erasing_everybody_leaves_an_empty_model(admin, ada):
    admin.delete(f"/subjects/{ada['subject_id']}")
    model = admin.settled()
    assert (model["state"], model["subjects"], model["images"], model["groups"]) == ("empty", 0, 0, 0)

from pydantic import SecretStr

from tests.support.server import database_url


def send(admin, groups, *others):
    rows = ["id,photo,groups", f"ada,none,{groups}", *(f"{label},none," for label in others)]
    return admin.post("/staff-list", files={"file": "\n".join(rows).encode()}).json()


def test_an_old_list_is_still_old_after_a_restore(
    url, kind, tmp_path, start, server, admin, back_up, restore_to
):
    _, bo = send(admin, "Day;Lab", "bo")["steps"]
    earlier = back_up(server)
    send(admin, "Day")
    admin.delete(f"/subjects/{bo['subject_id']}")
    restore_to(url, earlier)

    with database_url(kind, tmp_path / "new") as address:
        restore_to(address, back_up(server))
        moved = start(database_url=SecretStr(address))
        for site in (admin, moved.admin):
            plan = send(site, "Day;Lab", "bo")
            assert [note["code"] for step in plan["steps"] for note in step["notes"]] == [
                "held_back",
                "erased",
            ]
            assert [person["groups"] for person in site.get("/subjects").json()["items"]] == [["Day"]]
        moved.stop()

"""What holds for every route: the head of the OpenAPI document, which /docs shows."""

from app.access.reasons import REASONS
from app.api.connections import HEADERS_SECONDS
from app.api.fields import MAX_NAME
from app.api.guard import JSON_BYTES, STALL_SECONDS
from app.api.routes.subjects import ENROLMENT_BYTES
from app.faces.photo import MAX_PHOTO_BYTES, MAX_PIXELS
from app.faces.quality import MAX_BYSTANDER_PROMINENCE, MIN_WIDTH
from app.outbox.receivers import MAX_RECEIVERS
from app.recognition import MAX_PHOTOS_A_PERSON

_REASON_ROWS = "\n".join(f"| `{code}` | {words} |" for code, words in REASONS.items())

DESCRIPTION = f"""\
Face recognition for doors. Press **Authorize** and paste a key to try a call. Each route names its roles.

Times are RFC 3339 with an offset. Lists are `{{items, next}}`: ask for up to 1,000 with `limit`, and pass
`next` as `after`. A JSON body with an unknown field is refused.

<details><summary>Photos</summary>

Send a photo as a part of a form, which needs no file name; in JSON, as base64 or a data URI; or as the whole
body, where no other field is needed. In JSON, `images` and `groups` are lists. No path or URL is fetched.

A file is known by its content: JPEG, PNG, WebP, AVIF, TIFF, BMP, GIF, PGM or PPM, and HEIC with the `heic`
extra. A photo may be on its side or upside down. Deep images are scaled to 8 bits, transparency is laid over
white, colour profiles are ignored, and of several frames the first is used. A face is found if its width is
about a sixtieth of the photo's longer side, or more.

</details>
<details><summary>Limits</summary>

The key, the role and the announced length are checked before a body is read.

| What | Limit |
|---|---|
| A photo | {MAX_PHOTO_BYTES >> 20} MiB and {MAX_PIXELS // 10**6} megapixels |
| An enrolment | {MAX_PHOTOS_A_PERSON} photos and {ENROLMENT_BYTES >> 30} GiB. Three such at a time |
| A person | {MAX_PHOTOS_A_PERSON} photos, 100 groups and 100 badges |
| A JSON body | {JSON_BYTES >> 10} KiB. With photos, one and a half times their limit |
| A label or a name | {MAX_NAME} characters, with no control characters |
| A consent record | 2,000 characters |
| Receivers | {MAX_RECEIVERS} |
| A request's headers | {HEADERS_SECONDS} seconds |
| A pause in an upload | {STALL_SECONDS} seconds |
| Wrong keys and codes from one address | 20, then one every 2 seconds. Valid keys are never held up |

</details>
<details><summary>Errors</summary>

Errors are RFC 9457 problem documents. `code` is stable, and `detail` says what to do.

- **400, 422:** `invalid_request` (422 lists the fields in `errors`), `invalid_cursor`, `invalid_pin`,
  `badge_required`, `group_not_admitted`, `challenge_needs_photos`, `unclear_consent`, `bad_list`
- **401:** `missing_key`, `invalid_key`, `invalid_code`
- **403:** `forbidden`
- **404:** `subject_not_found`, `image_not_found`, `key_not_found`, `door_not_found`, `group_not_found`,
  `face_not_found`, `holiday_not_found`, `receiver_not_found`, `attempt_not_found`, `not_found`
- **405, 408, 413:** `method_not_allowed`, `upload_stalled`, `too_large`
- **409:** `already_enrolled`, `subject_exists`, `door_exists`, `group_exists`, `group_in_use`, `badge_taken`,
  `last_photo`, `name_taken`, `too_many_receivers`, `too_many_leavers`, `plan_changed`, `attempt_over`,
  `out_of_turn`, `nobody_at_door`
- **415, 422, for any photo:** `unreadable_image` (415 if it is no image, and 422 if it is damaged),
  `unsupported_format` (HEIC without the extra), `no_face`
- **422, for enrolment:** `no_consent`, `not_the_person`, `too_many_photos`, `no_usable_photo`, `too_dark`,
  `blurred`, `turned_away` (by more than about 50°), `too_small` (under {MIN_WIDTH} pixels wide), `no_face`
  (also if it is not clearly a person's), `several_faces` (three or more, or a second with over
  {MAX_BYSTANDER_PROMINENCE:.0%} of the largest one's area; at the edge of the photo a face counts half)
- **429:** `rate_limited`, `cooldown`, with `Retry-After`
- **500:** `internal_error`. This is a bug, and the log has it under the request's id
- **503:** `overloaded`, `database_unavailable`, `model_mismatch`, `encryption_key_changed`, with
  `Retry-After`; `no_detector`
- **507:** `disk_full`. Nothing was changed, and nobody matches until an event can be written again

</details>
<details><summary>Events</summary>

An event is written in the same transaction as what it records: no event, no grant. Changes, grants and
completed attempts are on disk before they are answered. Events of /identify and /verify survive a crash of
the server, but a crash of the machine or of PostgreSQL can lose the latest.

| `action` | Notes |
|---|---|
| `identify`, `verify` | `match` or `unknown`. A photo with no face is no decision |
| `attempt`, `open_door` | `granted` or `denied`. A grant's `lock` stays null if the server stopped first |
| `lock` | `opened`, or `failed` and why |
| `enroll`, `add_subject`, `import_list` | An enrolment's reason is `forced` if it was |
| `update_subject`, `update_door` | The reason lists the fields. The outcome may be `suspended` or `resumed` |
| `erase_subject`, `erase_image`, `erase_denied_face` | |
| `erase_faces` | By retention. The reason is `expired`, `no_consent` or `unseen` |
| `view_image`, `view_denied_face`, `capture_face` | Somebody asked to see a face |
| `export_subject`, `export_model`, `export_events`, `export_attendance` | Written before the file is made |
| `create_key`, `revoke_key` | A new key's outcome is its role. A printed key ends as `expired` |
| `create_door`, `remove_door`, `offer_pairing` | A removed door keeps its name in its events |
| `door_paused`, `door_offline`, `door_online` | |
| `create_group`, `update_group`, `remove_group`, `set_holiday`, `remove_holiday` | |
| `create_receiver`, `update_receiver`, `remove_receiver`, `update_retention`, `trust_clock` | |
| `backup`, `restore` | They name no key. A restore's reason says when its archive was taken |
| `encrypt` | The reason is `new key` if the key was changed |
| `damaged_image`, `rebuild`, `retrain` | |
| `clock_jump` | `forward` or `back`, and how far |

In `changes`, a label and a name show as `(hidden)`, a consent record as `given` or `refused`, and a lock or a
receiver as its kind alone.

| A decision's `reason` | Meaning |
|---|---|
{_REASON_ROWS}

</details>
"""

// How the API's codes, times and numbers are put to people.

const REASONS = {
  empty_gallery: "Nobody is enrolled",
  below_threshold: "Nobody scored high enough",
  too_close: "Two people were too close to call",
  covered: "Too little of the face was visible",
  suspended: "Suspended",
  no_consent: "They have not consented",
  not_started: "Their access has not begun",
  expired: "Their access has expired",
  erased: "They have been erased",
  not_in_group: "Not in any of this door's groups",
  outside_hours: "Outside this door's hours",
  unknown_badge: "Nobody has that badge",
  picture: "It looked like a picture, not a person",
  face_changed: "Another face took their place",
  no_turn: "No head turn was seen",
  wrong_way: "Turned the wrong way",
  face_lost: "The face left the picture",
  face_jumped: "The face jumped between frames",
  not_continuous: "The turn was not continuous",
  timed_out: "Time ran out",
  abandoned: "Left before a decision",
  too_few_frames: "Did not look at the camera for long enough",
  cooldown: "The door was paused after several denials",
  key_revoked: "The kiosk's key was revoked",
  door_changed: "The door's settings changed meanwhile",
};
const UNITS = { day: 86_400, hour: 3600, minute: 60 };

export function reasonText(reason) {
  return REASONS[reason] ?? reason;
}

export function nameOf(person) {
  return person.display_name ?? person.subject;
}

export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString()} ${number === 1 ? one : many}`;
}

export function dateText(time) {
  return new Date(time).toLocaleDateString([], { dateStyle: "medium" });
}

export function clockText(time) {
  return new Date(time).toLocaleTimeString();
}

export function ago(seconds) {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds >= size) ?? [];
  return unit ? `${count(Math.floor(seconds / size), unit)} ago` : "just now";
}

export function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

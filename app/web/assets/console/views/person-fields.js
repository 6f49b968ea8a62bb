// A person's details, as they are asked for at enrolment and edited later.

import { h } from "../dom.js";
import { commaList, field, input } from "../forms.js";
import { groupPicker } from "./group-picker.js";

export function personFields(session, allGroups, person) {
  const name = input({ required: true, value: person?.display_name ?? person?.subject });
  const label = input({ required: Boolean(person), readOnly: Boolean(person) && !session.isAdmin, value: person?.subject });
  const badges = input({ maxLength: 5000, value: person?.badges.join(", ") });
  const groups = groupPicker(session, allGroups, person?.groups ?? [], { hint: "A door can be kept to some groups." });
  const [start, expiry] = [person?.starts_at, person?.expires_at].map(timeInput);
  const consent = h("textarea", { rows: 2, maxLength: 2000, value: person?.consent });
  const labelHint = person ? "Unique. Only an admin can change it." : "Unique. If it is left empty, the name is used.";

  function checkDates() {
    const ends = new Date(expiry.value);
    if (ends <= new Date(start.value)) expiry.setCustomValidity("Access must end after it starts.");
    else expiry.setCustomValidity(!person && ends <= new Date() ? "This time has passed, so no door would admit them." : "");
  }

  start.oninput = expiry.oninput = checkDates;
  return {
    consent,
    identity: [
      field("Name", name),
      field("ID", label, labelHint),
      field("Badges", badges, "Card numbers, separated by commas. Delete that of a lost card. With none, the ID is their badge."),
    ],
    extras: [
      groups.element,
      field("Access starts", start, "Empty means at once."),
      field("Access ends", expiry, "In this device's time zone. Empty means never."),
      field("Consent record", consent, "How and when they agreed, in your own words. A no ends their access."),
    ],
    read() {
      const subject = label.value.trim() || name.value.trim();
      return {
        subject,
        display_name: name.value.trim() === subject ? null : name.value.trim(),
        badges: commaList(badges.value),
        groups: groups.read(),
        starts_at: timeIn(start),
        expires_at: timeIn(expiry),
        consent: consent.value.trim() || null,
      };
    },
  };
}

export function timeInput(time) {
  return h("input", { type: "datetime-local", max: "9998-12-31T23:59", value: localTime(time) });
}

export function timeIn({ value }) {
  return value ? new Date(value).toISOString() : null;
}

export function localTime(time) {
  if (!time) return "";
  const moment = new Date(time);
  return new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

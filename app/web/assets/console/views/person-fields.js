// A person's details, as they are asked for at enrolment and edited later.

import { h } from "../dom.js";
import { commaList, field, input } from "../forms.js";

export function personFields(person) {
  const name = input({ required: true, value: person?.display_name ?? person?.subject });
  const label = input({ required: Boolean(person), value: person?.subject });
  const groups = input({ maxLength: 5000, value: person?.groups.join(", ") });
  const expiry = h("input", { type: "datetime-local", max: "9998-12-31T23:59", value: localTime(person?.expires_at) });
  const consent = h("textarea", { rows: 2, maxLength: 2000, value: person?.consent });
  const labelHint = person ? "Unique. A badge reader types this." : "Unique. If it is left empty, the name is used.";
  return {
    identity: [field("Name", name), field("ID or badge number", label, labelHint)],
    extras: [
      field("Groups", groups, "Separated by commas. A door can be kept to some groups."),
      field("Access ends", expiry, "In this device's time zone. Empty means never."),
      field("Consent record", consent, "How and when they agreed, in your own words."),
    ],
    read() {
      const subject = label.value.trim() || name.value.trim();
      return {
        subject,
        display_name: name.value.trim() === subject ? null : name.value.trim(),
        groups: commaList(groups.value),
        expires_at: expiry.value ? new Date(expiry.value).toISOString() : null,
        consent: consent.value.trim() || null,
      };
    },
  };
}

function localTime(time) {
  if (!time) return "";
  const moment = new Date(time);
  return new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

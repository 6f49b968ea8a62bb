// What the server must be told before it can read a staff list.

import { h } from "../dom.js";
import { field, form, select } from "../forms.js";
import { card } from "../parts.js";
import { capitalised } from "../words.js";

const COLUMNS = {
  ignored: "Leave it out",
  subject: "ID",
  badges: "Badge number",
  "display name": "Name",
  "first name": "First name",
  "last name": "Last name",
  photo: "Photo file",
  groups: "Groups",
  start: "Access starts",
  expiry: "Access ends",
  consent: "Consent",
  "consent date": "Date of consent",
  status: "Status",
};
const SINGLE = {
  sheet: ["The sheet that holds the list", {}],
  date_order: ["How the list writes dates", { dmy: "Day first: 31/12/2030", mdy: "Month first: 12/31/2030" }],
  encoding: ["The file's language", { cp1252: "Western European", cp1250: "Central European", cp1251: "Cyrillic", shift_jis: "Japanese" }],
};

export function questionView({ question, message }, answers, answer) {
  const [fields, read] = fieldsFor(question, answers);
  return card("A question about this list", h("p", {}, message), form({ submit: "Continue", onSubmit: () => answer(read()) }, fields));
}

/** How each column was taken, and the means to change that. */
export function columnChoices(columns, answers, answer) {
  const controls = columns.map(({ title, column }) => [title, select(COLUMNS, { value: column })]);
  const changed = () => controls.filter(([, { value }], index) => value !== columns[index].column);
  const onSubmit = () => answer({ columns: { ...answers.columns, ...valuesOf(changed()) } });
  const ignored = columns.filter(({ column }) => column === "ignored").map(({ title }) => title);
  return card("Columns",
    ignored.length > 0 && h("p", { class: "muted" }, `Left out: ${ignored.join(", ")}.`),
    h("details", {}, h("summary", {}, "Say which column is which"),
      h("div", {}, form({ submit: "Read it again", onSubmit }, grid(controls)))));
}

/** The fields, and a function that gives their answers. */
function fieldsFor({ option, about, choices }, answers) {
  if (option in SINGLE) {
    const [label, names] = SINGLE[option];
    const control = choose(choices, (choice) => names[choice] ?? choice);
    return [field(label, control), () => ({ [option]: control.value })];
  }
  if (choices.length === 1) {
    const control = choose(about, (title) => title);
    return [field("The column that holds each person's ID", control), () => ({ columns: { ...answers.columns, [control.value]: choices[0] } })];
  }
  const isColumn = option === "columns";
  const each = about.map((text) => [text, isColumn ? choose(Object.keys(COLUMNS), (column) => COLUMNS[column]) : choose(choices, capitalised)]);
  return [
    grid(each.map(([text, control]) => [isColumn ? text : `“${text}” means`, control])),
    () => ({ [option]: { ...answers[option], ...valuesOf(each) } }),
  ];
}

function grid(controls) {
  return h("div", { class: "field-grid" }, controls.map(([label, control]) => field(label, control)));
}

function valuesOf(controls) {
  return Object.fromEntries(controls.map(([text, control]) => [text, control.value]));
}

/** Nothing is chosen for the user. */
function choose(values, label) {
  return h("select", { required: true }, h("option", { value: "" }, "Choose…"), values.map((value) => h("option", { value }, label(value))));
}

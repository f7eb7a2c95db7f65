// Makes elements. Whatever is given as a child goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function svg(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

export const button = (text, onclick, className = "") => element("button", { type: "button", onclick, className }, text);

/** A number above its name. */
export const figure = (number, name) => element("p", {}, element("b", {}, String(number)), element("small", {}, name));

export const percent = (chance, digits = 0) => `${(100 * chance).toFixed(digits)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
export const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export const openedDialog = () => document.querySelector("dialog[open]");

/** Writes the line above the table. */
export function say(text, isRefusal = false) {
  byId("message").textContent = isRefusal ? capital(text) : text;
  byId("message").classList.toggle("refused", isRefusal);
  byId("message").classList.toggle("long", text.length > 60);
}

/** Says it where the person is looking: in the open dialog, or else above the table. */
export function tell(text) {
  const place = openedDialog()?.querySelector(".fault");
  if (place) place.textContent = text;
  else say(text);
}

let isNoticeLasting = false;

/** Tells of a failure. One that `isLasting` holds for as long as the same game is open. */
export function warn(cause, isLasting = false) {
  // A file's name keeps its case.
  const text = cause.replace(/^[a-z']+ /, capital);
  if (openedDialog()?.querySelector(".fault")) return tell(text);
  byId("notice").firstChild.textContent = text;
  byId("notice").hidden = false;
  isNoticeLasting = isLasting;
}

export function dismiss(evenIfLasting = false) {
  if (evenIfLasting || !isNoticeLasting) byId("notice").hidden = true;
}

export function openDialog(id) {
  openedDialog()?.close();
  byId(id).querySelector(".fault")?.replaceChildren();
  byId(id).showModal();
}

/** Resolves to the answer that the person chose, or to "" for Cancel. If the question is just closed, it never does. */
export function chosen(question, ...answers) {
  const dialog = byId("question");
  const choices = answers.map((value, at) => element("button", { value, className: at ? "" : "main" }, value));
  byId("question-text").textContent = question;
  dialog.querySelector("footer").replaceChildren(...choices, element("button", { value: "", autofocus: true }, "Cancel"));
  openDialog("question");
  return new Promise((resolve) => (dialog.onsubmit = ({ submitter }) => resolve(submitter.value)));
}

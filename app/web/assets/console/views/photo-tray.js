// The photos of one enrolment, each with what the server made of it.

import { icon } from "../../shared/icons.js";
import { fill, h, picture } from "../dom.js";
import { button } from "../parts.js";
import { toast } from "../tasks.js";

const MAX_PHOTOS = 100;

export class PhotoTray {
  element = h("ul", { class: "tray" });
  #photos = [];

  get files() {
    return this.#photos.map((photo) => photo.file);
  }

  add(files) {
    const room = MAX_PHOTOS - this.#photos.length;
    if (files.length > room) toast(`A person has at most ${MAX_PHOTOS} photos. The rest were left out.`, "bad");
    for (const file of files.slice(0, room)) {
      const thumb = h("div", { class: "thumb" }, picture(file, file.name));
      thumb.firstChild.onerror = () => fill(thumb, icon("photo"), file.name); // the server reads more formats
      const photo = { file, verdict: h("small") };
      const remove = button("", () => this.#remove(photo), { symbol: "cross", class: "remove", "aria-label": `Remove ${file.name}` });
      photo.item = h("li", {}, thumb, photo.verdict, remove);
      this.#photos.push(photo);
      this.element.append(photo.item);
    }
  }

  /** `outcomes` are in the order of the `files` that were sent. */
  report(files, outcomes) {
    for (const { file, item, verdict } of this.#photos) {
      const outcome = outcomes[files.indexOf(file)];
      if (!outcome) continue;
      item.className = outcome.error ? "bad" : "good";
      verdict.textContent = outcome.detail ?? (outcome.added ? "Enrolled" : "Already enrolled");
    }
  }

  #remove(photo) {
    photo.item.remove();
    this.#photos = this.#photos.filter((other) => other !== photo);
  }
}

// Where photos come from: the camera, the file chooser, or a drop.

import { Camera, jpeg } from "../shared/camera.js";
import { icon } from "../shared/icons.js";
import { fill, h } from "./dom.js";
import { button, row } from "./parts.js";

const PHOTO_SIDE = 1280;
const PHOTO_QUALITY = 0.92;

export class PhotoSource {
  #video = h("video", { class: "mirror", muted: true, playsInline: true, "aria-label": "Camera preview" });
  #camera = new Camera(this.#video);
  #cue = h("p", { class: "cue", role: "status" });
  #stage = h("div", { class: "stage" });
  #buttons = row();
  #error = h("p", { class: "error", role: "alert" });
  #chooser;
  #shutter;
  #resting;
  element = h("div", { class: "stack" }, this.#stage, this.#error, this.#buttons);

  /** `shutter` is the button that is offered while the camera runs. */
  constructor({ multiple, shutter, onFiles, signal }) {
    const take = (files) => {
      if (!files.length) return;
      this.#error.textContent = "";
      onFiles([...files]);
    };
    this.#shutter = shutter;
    this.#chooser = h("input", { type: "file", multiple, accept: "image/*,.heic,.pgm", hidden: true });
    this.#chooser.onchange = () => {
      take(this.#chooser.files);
      this.#chooser.value = "";
    };
    this.element.append(this.#chooser);
    this.element.ondragover = () => this.#stage.classList.add("dropping");
    this.element.ondragleave = () => this.#stage.classList.remove("dropping");
    this.element.ondrop = (event) => {
      this.#stage.classList.remove("dropping");
      take(event.dataTransfer.files);
    };
    signal.addEventListener("abort", () => this.#camera.stop());
    this.rest(h("div", { class: "invitation" }, icon("photo"), multiple ? "Drop photos here" : "Drop a photo here"));
  }

  get isLive() {
    return this.#camera.isLive;
  }

  snapshot() {
    const frame = this.#camera.frame(PHOTO_SIDE);
    this.#video.animate({ opacity: [0.5, 1] }, 250);
    return jpeg(frame, PHOTO_QUALITY);
  }

  cue(text) {
    this.#cue.textContent = text;
  }

  /** Switch the camera off, and show `content` in its place. */
  rest(content = this.#resting) {
    this.#camera.stop();
    fill(this.#stage, (this.#resting = content));
    this.#offer(button("Use the camera", () => this.#film(), { symbol: "camera" }));
  }

  async #film() {
    this.#error.textContent = "";
    fill(this.#stage, this.#video, h("div", { class: "oval" }), this.#cue);
    try {
      await this.#camera.start();
      if (this.#video.isConnected) this.#offer(this.#shutter, button("Stop the camera", () => this.rest()));
    } catch (error) {
      this.rest();
      this.#error.textContent = error.message;
    }
  }

  #offer(...buttons) {
    const hadFocus = this.#buttons.contains(document.activeElement);
    const label = this.#chooser.multiple ? "Choose photos" : "Choose a photo";
    fill(this.#buttons, buttons, button(label, () => this.#chooser.click(), { symbol: "photo" }));
    if (hadFocus) buttons[0].focus();
  }
}

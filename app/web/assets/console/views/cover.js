// A photo that can be painted over, by hand or with a ready-made cover.

import { h } from "../dom.js";

const MAX_SIDE = 1600;
const PAINT = "#15181b";
const BRUSH = 0.45; // in distances between the eyes, as are the shapes, from a point midway between them
const COVERS = {
  Sunglasses: [PAINT, "M-1.02-.26H1.02V-.1Q.98.4.52.38Q.14.38.08-.08H-.08Q-.14.38-.52.38Q-.98.4-1.02-.1Z"],
  Mask: ["#a9cde6", "M-1 .45Q-.4.42 0 .22Q.4.42 1 .45Q.95 1.8 0 1.95Q-.95 1.8-1 .45Z"],
  Scarf: ["#8c2f39", "M-1.25.7Q0 .95 1.25.7Q1.5 1.6 1.2 2.4H-1.2Q-1.5 1.6-1.25.7Z"],
};
export const COVER_NAMES = Object.keys(COVERS);

export class CoverCanvas {
  element = h("canvas", { role: "img", "aria-label": "The photo. Drag over it to paint a cover." });
  isPainted = false;
  #pen = this.element.getContext("2d");
  #photo;
  #eyes;
  #onChange;

  constructor(photo, onChange) {
    const scale = Math.min(1, MAX_SIDE / Math.max(photo.width, photo.height));
    this.element.width = Math.max(1, Math.round(photo.width * scale));
    this.element.height = Math.max(1, Math.round(photo.height * scale));
    this.#photo = photo;
    this.#onChange = onChange;
    this.#drawPhoto();
    this.element.onpointerdown = (event) => event.button === 0 && this.#stroke(event);
  }

  /** Aim covers at a `face` of the server's answer. A crop has no landmarks, and its eyes are taken as usual. */
  locate({ landmarks, box: [left, top, width, height] }) {
    const eyes = landmarks.length ? landmarks.slice(0, 2) : [0.25, 0.75].map((x) => [left + x * width, top + 0.28 * height]);
    this.#eyes = eyes.map((point) => point.map((value) => value * this.#scale));
  }

  isAimedAt({ box }) {
    const [left, top, width, height] = box.map((value) => value * this.#scale);
    const { x, y } = this.#axis;
    return Boolean(this.#eyes) && left < x && x < left + width && top < y && y < top + height;
  }

  put(name) {
    const [colour, outline] = COVERS[name];
    const { x, y, dx, dy } = this.#axis;
    this.#pen.setTransform(dx, dy, -dy, dx, x, y);
    this.#pen.fillStyle = colour;
    this.#pen.fill(new Path2D(outline));
    this.#pen.resetTransform();
    this.#changed(true);
  }

  clear() {
    this.#drawPhoto();
    this.#changed(false);
  }

  /** From the server's pixels to these. It is sent the canvas once that is painted, and until then the file. */
  get #scale() {
    return this.isPainted ? 1 : this.element.width / this.#photo.width;
  }

  get #axis() {
    const { width, height } = this.element;
    const [[x1, y1], [x2, y2]] = this.#eyes ?? [[0.42 * width, 0.4 * height], [0.58 * width, 0.4 * height]];
    return { x: (x1 + x2) / 2, y: (y1 + y2) / 2, dx: x2 - x1, dy: y2 - y1 };
  }

  #drawPhoto() {
    this.#pen.fillStyle = "#fff";
    this.#pen.fillRect(0, 0, this.element.width, this.element.height);
    this.#pen.drawImage(this.#photo, 0, 0, this.element.width, this.element.height);
  }

  #stroke(start) {
    const { dx, dy } = this.#axis;
    Object.assign(this.#pen, { strokeStyle: PAINT, lineWidth: BRUSH * Math.hypot(dx, dy), lineCap: "round" });
    let last = this.#pixelUnder(start);
    const paint = (event) => {
      this.#pen.beginPath();
      this.#pen.moveTo(...last);
      this.#pen.lineTo(...(last = this.#pixelUnder(event)));
      this.#pen.stroke();
    };
    paint(start);
    this.element.setPointerCapture(start.pointerId);
    this.element.onpointermove = paint;
    this.element.onpointerup = this.element.onpointercancel = () => {
      this.element.onpointermove = this.element.onpointerup = this.element.onpointercancel = null;
      this.#changed(true);
    };
  }

  /** The canvas is centred in its box, and scaled to fit. */
  #pixelUnder({ offsetX, offsetY }) {
    const { width, height, clientWidth, clientHeight } = this.element;
    const scale = Math.min(clientWidth / width, clientHeight / height);
    return [(offsetX - clientWidth / 2) / scale + width / 2, (offsetY - clientHeight / 2) / scale + height / 2];
  }

  #changed(isPainted) {
    this.isPainted = isPainted;
    this.#onChange();
  }
}

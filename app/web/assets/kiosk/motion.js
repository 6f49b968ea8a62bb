// An empty doorway is sent only now and then, so that idle kiosks cost the server little.

const SIDE = 24;
const CHANGED_LEVELS = 16;
const CHANGED_SHARE = 0.02;
const ANYWAY_MS = 2000;

export class Motion {
  #pen = new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true });
  #sent = { pixels: [], at: -Infinity };

  isWorthSending(frame) {
    this.#pen.drawImage(frame, 0, 0, SIDE, SIDE);
    const pixels = this.#pen.getImageData(0, 0, SIDE, SIDE).data;
    const changed = pixels.filter((level, at) => Math.abs(level - this.#sent.pixels[at]) > CHANGED_LEVELS);
    const now = performance.now();
    if (changed.length < CHANGED_SHARE * pixels.length && now - this.#sent.at < ANYWAY_MS) return false;
    this.#sent = { pixels, at: now };
    return true;
  }
}

// The device's camera. Only the preview is mirrored: a mirrored frame would turn the wrong way.

import { sleep } from "./time.js";

const START_MS = 8000;
const FROZEN_MS = 3000;
const GLANCE_MS = 250;
const ADVICE = {
  NotAllowedError: "Allow this site to use the camera, in the browser's settings.",
  NotFoundError: "No camera was found. Plug one in.",
  NotReadableError: "The camera is busy. Close other programs that use it.",
};

export class CameraError extends Error {}

export class Camera {
  #video;
  #stream = null;
  #stops = 0;
  #watch = null;

  constructor(video) {
    this.#video = video;
  }

  get isLive() {
    const track = this.#stream?.getVideoTracks()[0];
    return track?.readyState === "live" && !track.muted && this.#video.videoWidth > 0 && !this.#watch.isFrozen;
  }

  async start() {
    this.stop();
    if (!navigator.mediaDevices) {
      throw new CameraError("Browsers give the camera only to https:// addresses and to localhost.");
    }
    const stops = this.#stops;
    try {
      const stream = await navigator.mediaDevices.getUserMedia({
        video: { facingMode: "user", width: { ideal: 1280 }, height: { ideal: 720 } },
      });
      if (stops !== this.#stops) return release(stream); // stopped while the browser was asking
      this.#video.srcObject = this.#stream = stream;
      this.#watch = new FrameWatch(this.#video);
      await Promise.race([this.#video.play(), sleep(START_MS)]);
    } catch (error) {
      throw new CameraError(ADVICE[error.name] ?? "The camera did not start.");
    }
  }

  stop() {
    release(this.#stream);
    this.#watch?.stop();
    this.#video.srcObject = this.#stream = this.#watch = null;
    this.#stops += 1;
  }

  /** What the preview shows, and nobody who stands outside it, at most `side` pixels long. */
  frame(side) {
    if (!this.isLive) throw new CameraError("The camera sends no picture.");
    const { videoWidth, videoHeight, clientWidth, clientHeight } = this.#video;
    const shape = clientWidth / clientHeight || videoWidth / videoHeight;
    const width = Math.min(videoWidth, videoHeight * shape);
    const height = width / shape;
    const scale = Math.min(1, side / Math.max(width, height));
    const canvas = document.createElement("canvas");
    canvas.width = Math.round(width * scale);
    canvas.height = Math.round(height * scale);
    const visible = [(videoWidth - width) / 2, (videoHeight - height) / 2, width, height];
    canvas.getContext("2d").drawImage(this.#video, ...visible, 0, 0, canvas.width, canvas.height);
    return canvas;
  }
}

/** Counts frames, because a frozen camera's track stays live and its `currentTime` runs on. */
class FrameWatch {
  #video;
  #timer;
  #callback;
  #shown = 0;
  #last = { count: 0, at: performance.now() };

  constructor(video) {
    this.#video = video;
    this.#timer = setInterval(() => this.#glance(), GLANCE_MS);
    const onFrame = () => {
      this.#shown += 1;
      this.#callback = video.requestVideoFrameCallback(onFrame);
    };
    onFrame();
  }

  get isFrozen() {
    this.#glance();
    return performance.now() - this.#last.at > FROZEN_MS;
  }

  stop() {
    clearInterval(this.#timer);
    this.#video.cancelVideoFrameCallback(this.#callback);
  }

  #glance() {
    // Neither count is enough: a hidden tab shows no frames, and not every browser counts those of a camera.
    const count = this.#shown + this.#video.getVideoPlaybackQuality().totalVideoFrames;
    if (count !== this.#last.count) this.#last = { count, at: performance.now() };
  }
}

/** Encoded at once: `toBlob` waits for idle time, which a page with a live preview may not have for a second. */
export function jpeg(canvas, quality) {
  const bytes = atob(canvas.toDataURL("image/jpeg", quality).split(",")[1]);
  return new File([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))], "camera.jpg", { type: "image/jpeg" });
}

function release(stream) {
  stream?.getTracks().forEach((track) => track.stop());
}

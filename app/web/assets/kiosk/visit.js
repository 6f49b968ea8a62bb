// One attempt, from an empty doorway to its outcome. The server decides; this sends frames and shows prompts.

import { multipart } from "../shared/api.js";
import { jpeg } from "../shared/camera.js";
import { sleep } from "../shared/time.js";
import { Motion } from "./motion.js";
import { show } from "./screen.js";

const FRAME_SIDE = 640;
const FRAME_QUALITY = 0.85;
const FRAME_MS = 150; // the challenge counts frames, and expects 5 to 10 a second
const IDLE_FRAME_MS = 300;
const GONE_MS = 4000;
const BADGE_TO_FACE_MS = 10_000;

/** Whether somebody who was just admitted still stands there. It asks /identify, which opens nothing. */
export async function isLingering(api, camera, subject) {
  try {
    const answer = await api.post("identify", upload(camera.frame(FRAME_SIDE)), { images: false });
    return answer.decision === "unknown" || answer.subject === subject;
  } catch (problem) {
    if (problem.code === "no_face") return false;
    throw problem;
  }
}

/** The decided attempt, or null if nobody is there to be told. */
export async function visit(api, camera, reader) {
  const badge = reader.take();
  const motion = new Motion();
  let attempt = await api.post("attempts", { badge });
  let faceSeen = false;
  let giveUpAt = badge ? performance.now() + BADGE_TO_FACE_MS : Infinity;
  try {
    while (attempt.outcome === "pending") {
      if (reader.hasBadge || performance.now() > giveUpAt) return null;
      const isIdle = !faceSeen && !badge;
      show(isIdle ? "idle" : attempt.prompt);
      const pace = sleep(isIdle ? IDLE_FRAME_MS : FRAME_MS);
      const frame = camera.frame(FRAME_SIDE);
      if (!isIdle || motion.isWorthSending(frame)) {
        attempt = await api.post(`attempts/${attempt.id}/frames`, upload(frame));
      }
      faceSeen ||= attempt.face_seen;
      if (attempt.face_seen || attempt.prompt === "uncover") giveUpAt = performance.now() + GONE_MS;
      if (attempt.outcome === "pending") await pace;
    }
    return faceSeen ? attempt : null;
  } finally {
    // If this fails too, the attempt runs out by itself.
    if (attempt.outcome === "pending") await api.delete(`attempts/${attempt.id}`).catch(() => {});
  }
}

function upload(frame) {
  return multipart({ image: jpeg(frame, FRAME_QUALITY) });
}

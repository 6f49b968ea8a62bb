// Everything that the door's screen can say. A state with a tone covers the preview.

import { icon } from "../shared/icons.js";

const STATES = {
  starting: { headline: "Starting the camera", advice: "If the browser asks, allow it.", tone: "calm", symbol: "camera" },
  idle: { headline: "Step up to enter", advice: "Put your face in the oval" },
  badge: { headline: "Present your badge", advice: "Then look at the camera", tone: "calm", symbol: "badge" },
  look: { headline: "Look at the camera", advice: "Hold still" },
  come_closer: { headline: "Come closer", advice: "Fill the oval with your face" },
  turn_left: { headline: "Turn your head left", advice: "Toward the arrow" },
  turn_right: { headline: "Turn your head right", advice: "Toward the arrow" },
  uncover: { headline: "Uncover your face", advice: "Then look at the camera" },
  granted: { headline: "Welcome", tone: "good", symbol: "check" },
  lingering: { headline: "Step away", advice: "Then the next person may step up" },
  denied: { headline: "Not admitted", advice: "Step away and try again, or ask for help.", tone: "bad", symbol: "cross" },
  lock_failed: {
    headline: "The lock did not answer",
    advice: "You were recognised. If the door stays shut, step away and try again.",
    tone: "warn",
    symbol: "warning",
  },
  cooldown: { headline: "Please wait", tone: "warn", symbol: "clock" },
  no_camera: { headline: "No camera", tone: "calm", symbol: "camera" },
  offline: {
    headline: "Reconnecting",
    advice: "This door is out of service for now. Please use another way in.",
    tone: "calm",
    symbol: "warning",
  },
};

const part = (id) => document.getElementById(id);

export function show(state, advice = STATES[state].advice) {
  const door = part("door");
  // Unchanged text is left alone, or a screen reader would repeat it with every frame.
  if (door.dataset.state === state && part("advice").textContent === advice) return;
  const { headline, tone, symbol } = STATES[state];
  door.dataset.state = state;
  if (tone) door.dataset.tone = tone;
  else delete door.dataset.tone;
  part("symbol").replaceChildren(symbol ? icon(symbol) : "");
  part("headline").textContent = headline;
  part("advice").textContent = advice;
}

export function showDoorName(name) {
  part("door-name").textContent = name;
}

// Line icons on a 24-pixel grid, each one path.

const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const CORNERS = "M4 9V6a2 2 0 0 1 2-2h3M15 4h3a2 2 0 0 1 2 2v3M20 15v3a2 2 0 0 1-2 2h-3M9 20H6a2 2 0 0 1-2-2v-3";
const PATHS = {
  back: "M14 6l-6 6 6 6",
  badge: "M3 6h18v13H3zM7 11a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0M6 16q2.5-2.5 5 0M14 11h4M14 15h3",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM8.5 13a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${RING}M12 7v5l3 2`,
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  door: "M6 21V4h12v17M3 21h18M14.5 12v1",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  events: "M3 12h4l3-7 4 14 3-7h4",
  expand: CORNERS,
  face: `${CORNERS}M9.5 9.5v1M14.5 9.5v1M9 14.5q3 2.5 6 0`,
  home: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  key: "M3 16a4 4 0 1 0 8 0a4 4 0 1 0-8 0M10 13l9-9M16 7l3 3M13.5 9.5l2 2",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  model: "M12 3l9 5-9 5-9-5zM3 12l9 5 9-5M3 16l9 5 9-5",
  people: "M5.5 8a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0M2.5 20a6.5 5.5 0 0 1 13 0M16 4.7a3.5 3.5 0 0 1 0 6.6M18.5 15q3 1.5 3 5",
  photo: "M4 5h16v14H4zM4 16l5-5 5 5 2-2 4 4M15.5 9h.01",
  plus: "M12 5v14M5 12h14",
  warning: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3h.01",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}

const PATHS = {
  coppice: "M8 14V2M8 14c0-4-5-4-5-9M8 14c0-4 5-4 5-9",
  problem: "M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.2 8 8.7 8 9.7M8 12.7v.1",
  fork: "M2 8h4l3-4h5M6 8l3 4h5",
  generate: "M8 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7",
  merge: "M2 3.5h2.5L8.5 8H14M2 12.5h2.5L8.5 8M11.5 5.5 14 8l-2.5 2.5",
  refine: "M13 8a5 5 0 1 1-1.6-3.7M12.5 1.8v3.2H9.3",
  judge: "M8 2.5v11M5 13.5h6M3 4.5h10M3.5 4.5l-2 5h4zM12.5 4.5l-2 5h4z",
  code: "M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5",
  tool: "M9 1.5 3.5 9H8l-1 5.5L12.5 7H8z",
  vote: "M3 4h10M3 8h6M3 12h3",
  pick: "M2.5 4h3M2.5 8h3M2.5 12h3M8 8.5l2 2 4-5",
  failed: "M4 4l8 8M12 4l-8 8",
  done: "M3 8.5 6.5 12 13 4.5",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  stop: "M4 4h8v8H4z",
  running: "M13 8a5 5 0 1 1-5-5",
  none: "M4 8h8",
  plus: "M3.5 8h9M8 3.5v9",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  edit: "M2.5 13.5l.8-3.3 7.5-7.5 2.5 2.5-7.5 7.5z",
  stack: "M8 2 2 5.5 8 9l6-3.5zM2 10l6 3.5 6-3.5",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14",
  theme: "M13.5 9.5a5.7 5.7 0 0 1-7-7 5.7 5.7 0 1 0 7 7",
  warning: "M8 2 1.5 13.5h13zM8 6.5v3M8 11.6v.1",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

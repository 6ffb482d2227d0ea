type Names = [RegExp, string][];

const BROWSERS: Names = [
  [/Edg/, "Edge"],
  [/Firefox|FxiOS/, "Firefox"],
  [/Chrome|CriOS/, "Chrome"],
  [/Safari/, "Safari"],
];

const SYSTEMS: Names = [
  [/iPhone/, "iPhone"],
  [/iPad/, "iPad"],
  [/Android/, "Android"],
  [/Mac/, "Mac"],
  [/Windows/, "Windows"],
  [/Linux|CrOS/, "Linux"],
];

/** How this device is listed in Settings: "Safari on iPhone". */
export function deviceName(): string {
  const find = (names: Names): string | undefined => names.find(([sign]) => sign.test(navigator.userAgent))?.[1];
  const program = matchMedia("(display-mode: standalone)").matches ? "The app" : (find(BROWSERS) ?? "A browser");
  return [program, find(SYSTEMS)].filter(Boolean).join(" on ");
}

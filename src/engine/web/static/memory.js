// What the browser itself keeps: preferences, and where each tab is. The work is on the server's disk.

const PREFIX = "crownhead.3.";

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** Each key that starts so, with its text. Empty where storage is forbidden. @param {Area} area @param {string} start */
export function entries(area, start) {
  try {
    return Object.entries(/** @type {Record<string, string>} */ (window[area])).filter(([key]) =>
      key.startsWith(start),
    );
  } catch {
    return [];
  }
}

/** The values whose names start so, in the order of those. @param {Area} area @param {string} name @returns {any[]} */
export function read(area, name) {
  return entries(area, PREFIX + name)
    .sort()
    .flatMap(([, text]) => {
      try {
        return [JSON.parse(text)];
      } catch {
        return [];
      }
    });
}

/** False if storage is full or forbidden. Null removes. @param {Area} area @param {string} name @param {unknown} value */
export function write(area, name, value) {
  try {
    if (value === null) window[area].removeItem(PREFIX + name);
    else window[area].setItem(PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export const newId = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

const DEFAULTS = {
  mode: "play",
  level: "",
  side: "turns",
  personStartsNext: true,
  engine: /** @type {Record<string, boolean>} */ ({ play: false, study: true }),
  coach: true,
  numbers: true,
  /** In the notation trainer, by variant, task and side. */
  bestScores: /** @type {Record<string, number>} */ ({}),
};

/** @typedef {typeof DEFAULTS} Preferences */

/** @type {Preferences} */
export const preferences = { ...DEFAULTS, ...read("localStorage", "preferences")[0] };

/** What other tabs have set meanwhile stays. @param {Partial<Preferences>} changes */
export function prefer(changes) {
  Object.assign(preferences, changes);
  write("localStorage", "preferences", { ...read("localStorage", "preferences")[0], ...changes });
}

/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {string} [mode]
 * @property {string} [pane]
 * @property {{ about: string, comment: string }} [draft] of a comment
 * @property {Bookmark} [play]
 * @property {Bookmark} [study]
 * @property {{ game: string, moves: string[], helped: boolean }} [problem]
 * @property {{ asked: Drill | null, helped: boolean, from?: string }} [drill]
 * @property {{ variant: string, pieces: string, turn: Side, flipped: boolean, from: string }} [editor]
 * @property {{ variant: string, task: string, side: Side, right: number, asked: number }} [notation]
 */

const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
export const isReload = navigation?.type === "reload";

/** A duplicated tab inherits this, but must not pass for the same tab. @type {Tab} */
export const tab = { id: newId(), ...read("sessionStorage", "tab")[0], ...(isReload ? {} : { id: newId() }) };

/** @param {Partial<Tab>} changes */
export function remember(changes) {
  write("sessionStorage", "tab", Object.assign(tab, changes));
}

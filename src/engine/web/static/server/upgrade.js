// Hands the server what releases 1.0.0 and 1.1.0 kept in this browser, and frees the space once that is on disk.
import { entries, prefer, remember } from "../memory.js";
import { ask } from "./api.js";

/** @import { Area, Preferences } from "../memory.js" */

/** @param {Area} area */
const oldEntries = (area) => [...entries(area, "crownhead.1."), ...entries(area, "crownhead.2.")];

/** @returns {Promise<Notice | null>} */
export async function upgrade() {
  const [shared, own] = [oldEntries("localStorage"), oldEntries("sessionStorage")];
  if (!shared.length && !own.length) return null;
  /** @type {{ settings: Partial<Preferences>, play?: Bookmark, study?: Bookmark, unread: string[] }} */
  const moved = await ask("upgrade", { shared: Object.fromEntries(shared), own: Object.fromEntries(own) });
  for (const [key] of shared) localStorage.removeItem(key);
  for (const [key] of own) sessionStorage.removeItem(key);
  prefer(moved.settings);
  remember({ play: moved.play, study: moved.study });
  if (!moved.unread.length) return null;
  const text = `All the rest is under Open. The data folder's board.sqlite has a copy of ${moved.unread.join(", ")}.`;
  return { title: "Part of your earlier work could not be read", text, tone: "warning" };
}

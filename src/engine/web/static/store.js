// What outlives a reload. Each tab keeps its own state, and a new tab starts from the last one saved.

const PREFIX = "crownhead.1.";

function read(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(PREFIX + key));
  } catch {
    return null;
  }
}

export const isReload = read("sessionStorage", "state") !== null;

export const restore = (key) => read(isReload ? "sessionStorage" : "localStorage", key);

export function keep(key, value) {
  const text = JSON.stringify(value);
  for (const storage of ["sessionStorage", "localStorage"]) {
    try {
      window[storage].removeItem(PREFIX + key); // If the new value does not fit, the old one must not stand for it.
      window[storage].setItem(PREFIX + key, text);
    } catch {
      // Storage is full or forbidden. The game goes on without it.
    }
  }
}

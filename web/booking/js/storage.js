// What this browser remembers. Where storage is blocked or full, the pages work and remember nothing.

/**
 * @param {string} key
 * @returns {any} null if nothing is stored
 */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`booking.v1.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value null forgets the key
 * @returns {boolean} whether it was stored
 */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`booking.v1.${key}`);
    else localStorage.setItem(`booking.v1.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

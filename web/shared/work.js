// A worker that finds a proof of work. It has its own SHA-256 because plain HTTP lacks crypto.subtle.

/** @type {number[]} */
const primes = [];
for (let n = 2; primes.length < 64; n++) if (primes.every((p) => n % p)) primes.push(n);

/** @param {number} root */
const fraction = (root) => (root % 1) * 2 ** 32;
const initial = Int32Array.from(primes.slice(0, 8), (p) => fraction(Math.sqrt(p)));
const constants = Int32Array.from(primes, (p) => fraction(Math.cbrt(p)));
const words = new Int32Array(64);
const hash = new Int32Array(8);

/** @type {(x: number, n: number) => number} */
const rotate = (x, n) => (x >>> n) | (x << (32 - n));

/**
 * Returns the first 32 bits of the SHA-256 of an ASCII text.
 * @param {string} text
 */
function digest(text) {
  hash.set(initial);
  const padded = `${text}\x80`;
  for (let at = 0; at < text.length + 9; at += 64) {
    for (let i = 0; i < 64; i++) {
      words[i >> 2] = (words[i >> 2] << 8) | (at + i < padded.length ? padded.charCodeAt(at + i) : 0);
    }
    if (at + 64 >= text.length + 9) words[15] = text.length * 8;
    compress();
  }
  return hash[0];
}

function compress() {
  let [a, b, c, d, e, f, g, h] = hash;
  for (let i = 0; i < 64; i++) {
    if (i > 15) {
      const x = words[i - 15];
      const y = words[i - 2];
      const sum = (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3)) + (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10));
      words[i] = words[i - 16] + words[i - 7] + sum;
    }
    const t = (h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + words[i]) | 0;
    const u = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    [a, b, c, d, e, f, g, h] = [(t + u) | 0, a, b, c, (d + t) | 0, e, f, g];
  }
  [a, b, c, d, e, f, g, h].forEach((value, i) => {
    hash[i] += value;
  });
}

addEventListener("message", ({ data: { challenge, bits } }) => {
  let nonce = 0;
  while (Math.clz32(digest(`${challenge}:${nonce}`)) < bits) nonce++;
  postMessage(`${challenge}:${nonce}`);
});

// Draws a barcode as a QR code (ISO/IEC 18004), here and not on the server, which has a rush to serve.
// It does only what a barcode needs: the alphanumeric mode, level M, and one mask, since signed text has no patterns.

const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ $%*+-./:";

/** The standard's blocks at level M for each version from 10 on, and the check bytes of each block. */
const firstVersion = 10;
const blockCounts = [5, 5, 8, 9, 9, 10, 10, 11, 13, 14, 16, 17, 17, 18, 20, 21, 23, 25, 26, 28, 29];
const checkSizes = [26, 30, 22, 22, 24, 24, 28, 28, 26, 26, 26, 26, 28, 28, 28, 28, 28, 28, 28, 28, 28];

/** Level M and mask 0, with their own check bits. */
const formatBits = 0b101010000010010;

/** @typedef {(boolean | undefined)[][]} Grid rows of squares: true is dark, and undefined is still free */

/** @type {<T>(count: number, make: (index: number) => T) => T[]} */
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** @type {(value: number, count: number) => string} */
const bits = (value, count) => value.toString(2).padStart(count, "0");

/**
 * Returns the smallest code from version 10 to 30 that holds text, which is enough for any barcode.
 * @param {string} text
 * @returns {Grid}
 */
export function qrCode(text) {
  const pairs = (text.match(/..?/g) ?? []).map((pair) => [...pair].map((character) => alphabet.indexOf(character)));
  const encoded = pairs.map(([a, b]) => (b === undefined ? bits(a, 6) : bits(45 * a + b, 11))).join("");
  for (const [index, blockCount] of blockCounts.entries()) {
    const version = firstVersion + index;
    const grid = fixedPatterns(version);
    const free = freeSquares(grid);
    const room = Math.floor(free.length / 8) - blockCount * checkSizes[index];
    const stream = `0010${bits(text.length, version < 27 ? 11 : 13)}${encoded}`;
    if (stream.length > room * 8) continue;
    const bytes = interleave(pad(stream, room), blockCount, checkSizes[index]);
    const all = bytes.map((byte) => bits(byte, 8)).join("");
    for (const [at, [x, y]] of free.entries()) grid[y][x] = (all[at] === "1") !== ((x + y) % 2 === 0);
    return grid;
  }
  throw new RangeError("too long for a barcode");
}

/** @type {(stream: string, room: number) => number[]} */
function pad(stream, room) {
  const ended = (`${stream}0000`.match(/.{1,8}/g) ?? []).map((byte) => Number.parseInt(byte.padEnd(8, "0"), 2));
  return times(room, (at) => ended[at] ?? [0xec, 0x11][(at - ended.length) % 2]);
}

/**
 * Cuts data into blocks, of which the last ones may be a byte longer, and reads across them and then their checks.
 * @type {(data: number[], blockCount: number, checkSize: number) => number[]}
 */
function interleave(data, blockCount, checkSize) {
  const rest = [...data];
  const blocks = times(blockCount, (done) => rest.splice(0, Math.floor(rest.length / (blockCount - done))));
  /** @type {(rows: number[][]) => number[]} */
  const across = (rows) => times(rows[blockCount - 1].length, (at) => rows.flatMap((row) => row[at] ?? [])).flat();
  const divisor = generator(checkSize);
  return [...across(blocks), ...across(blocks.map((block) => remainder(block, divisor)))];
}

/**
 * Multiplies in the field of 256 elements.
 * @type {(a: number, b: number) => number}
 */
function multiply(a, b) {
  if (b === 0) return 0;
  const doubled = a < 0x80 ? a << 1 : (a << 1) ^ 0x11d;
  return (b & 1 ? a : 0) ^ multiply(doubled, b >> 1);
}

/**
 * Returns the Reed–Solomon polynomial (x + 1)(x + 2)(x + 4)…, highest power first.
 * @param {number} degree
 */
function generator(degree) {
  let product = [1];
  for (let root = 1; product.length <= degree; root = multiply(root, 2)) {
    product = [...product, 0].map((term, at, terms) => term ^ multiply(terms[at - 1] ?? 0, root));
  }
  return product;
}

/** @type {(block: number[], divisor: number[]) => number[]} */
function remainder(block, divisor) {
  const terms = [...block, ...divisor.slice(1).fill(0)];
  for (const start of block.keys()) {
    const factor = terms[start];
    for (const [at, term] of divisor.entries()) terms[start + at] ^= multiply(term, factor);
  }
  return terms.slice(block.length);
}

/**
 * Draws what a scanner finds its way by, and what tells it the format and the version.
 * @param {number} version
 */
function fixedPatterns(version) {
  const size = 17 + 4 * version;
  /** @type {Grid} */
  const grid = times(size, (y) => times(size, (x) => (x === 6 || y === 6 ? (x + y) % 2 === 0 : undefined)));
  /** @type {(x: number, y: number, dark: boolean[]) => void} */
  function rings(x, y, dark) {
    const offsets = times(2 * dark.length - 1, (at) => at + 1 - dark.length);
    for (const down of offsets.filter((offset) => grid[y + offset])) {
      for (const right of offsets.filter((offset) => grid[x + offset])) {
        grid[y + down][x + right] = dark[Math.max(Math.abs(down), Math.abs(right))];
      }
    }
  }
  const gaps = Math.floor(version / 7) + 1;
  const step = 2 * Math.ceil((size - 13) / gaps / 2);
  const centres = [6, ...times(gaps, (at) => size - 7 - at * step)];
  for (const x of centres) {
    for (const y of centres) {
      const inCorner = Math.min(x, y) === 6 && [6, size - 7].includes(Math.max(x, y));
      if (!inCorner) rings(x, y, [true, false, true]);
    }
  }
  const finder = [true, true, false, true, false];
  rings(3, 3, finder);
  rings(size - 4, 3, finder);
  rings(3, size - 4, finder);

  const formatRows = [0, 1, 2, 3, 4, 5, 7, 8, ...times(7, (at) => size - 7 + at)];
  const formatColumns = [...times(8, (at) => size - 1 - at), 7, 5, 4, 3, 2, 1, 0];
  for (const at of formatRows.keys()) {
    grid[formatRows[at]][8] = grid[8][formatColumns[at]] = ((formatBits >> at) & 1) === 1;
  }
  grid[size - 8][8] = true;

  let check = version << 12;
  for (let shift = 5; shift >= 0; shift--) check ^= check >> (12 + shift) ? 0x1f25 << shift : 0;
  for (const [at, bit] of [...bits((version << 12) | check, 18)].reverse().entries()) {
    const [near, far] = [Math.floor(at / 3), size - 11 + (at % 3)];
    grid[near][far] = grid[far][near] = bit === "1";
  }
  return grid;
}

/**
 * Lists the free squares in the order of the data: up and down in strips of two, from the right, past the dotted column.
 * @param {Grid} grid
 */
function freeSquares(grid) {
  const size = grid.length;
  const columns = times(size, (at) => size - 1 - at).filter((x) => x !== 6);
  const strips = times(columns.length / 2, (strip) => {
    const rows = times(size, (at) => (strip % 2 ? at : size - 1 - at));
    return rows.flatMap((y) => columns.slice(2 * strip, 2 * strip + 2).map((x) => [x, y]));
  });
  return strips.flat().filter(([x, y]) => grid[y][x] === undefined);
}

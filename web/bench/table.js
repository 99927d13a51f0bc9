// The rows that a benchmark gives, and the statistics in them.

/** @typedef {[what: string, measured: string, aim: string]} Row */

/**
 * A row whose figure is held against its aim, and marked if it misses.
 * @param {string} what
 * @param {number} value
 * @param {string} unit With its leading space, if it takes one.
 * @param {{most: number} | {least: number}} [aim]
 * @returns {Row}
 */
export function row(what, value, unit, aim) {
  if (!Number.isFinite(value)) throw new Error(`nothing was measured for: ${what}`);
  if (!aim) return [what, figure(value) + unit, ""];
  const [met, words] =
    "most" in aim
      ? [value <= aim.most, `at most ${figure(aim.most)}`]
      : [value >= aim.least, `at least ${figure(aim.least)}`];
  return [what, `${figure(value)}${unit}${met ? "" : " (**missed**)"}`, words + unit];
}

/** @param {number} value */
export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/**
 * @param {number[]} values
 * @param {number} share From 0 to 1.
 */
export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))] ?? NaN;

/** @param {number[]} values */
export const median = (values) => quantile(values, 0.5);

/**
 * Measures several times, one after another.
 * @template T
 * @param {number} times
 * @param {() => T | Promise<T>} measure
 */
export async function repeat(times, measure) {
  /** @type {T[]} */
  const results = [];
  while (results.length < times) results.push(await measure());
  return results;
}

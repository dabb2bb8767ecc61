// Exact arithmetic on times, which are written as `7` or `15/2`.

/**
 * `base + to - from` in lowest terms. It must not be negative.
 * @param {string} base
 * @param {string} from
 * @param {string} to
 */
function advanced(base, from, to) {
  if (from === to) return base;
  let [numerator, denominator] = [0n, 1n];
  for (const term of [base, to, `-${from}`]) {
    const [above, below = 1n] = term.split("/").map(BigInt);
    [numerator, denominator] = [numerator * below + above * denominator, denominator * below];
  }
  let [divisor, rest] = [denominator, numerator];
  while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
  const whole = `${numerator / divisor}`;
  return divisor === denominator ? whole : `${whole}/${denominator / divisor}`;
}

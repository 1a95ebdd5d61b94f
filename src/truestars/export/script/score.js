// The scoring formula and its explanation. This follows formula.py line by line.

const Z = 1.6448536269514722; // the normal quantile that leaves 5% in each tail
const TINY = 1e-12;

/**
 * Judge an item by its average and count. Where `count` is 0, any average will do.
 * @type {(prior: Prior, average: number, count: number) => Estimate}
 */
export function estimate(prior, average, count) {
  const { curves, percentiles } = prior;
  const low = prior.scale.low;
  const span = prior.scale.high - low;
  const n = count;
  const knots = curves.count.map(Math.log);
  const position = Math.log(Math.max(n, 1));
  const along = (/** @type {number[]} */ values) => interpolate(position, knots, values);

  // From here on the scale runs from 0 to 1.
  const mean = (along(curves.mean) - low) / span;
  let weight = Math.exp(along(curves.weight.map(Math.log)));
  const noise = Math.exp(along(curves.noise.map(Math.log)));
  const doubt = (prior.meanError / span) ** 2;
  if (prior.unknown > 0) {
    const ratingVariance = (noise * mean * (1 - mean) * weight) / (weight + noise);
    weight = 1 / (1 / weight + prior.unknown / span ** 2 / ratingVariance);
  }

  const surprise = n > 0 ? (average - low) / span - mean : 0;
  const share = n / (n + weight);
  const believed = surprise > 0 ? along(curves.praise) : 1;
  const trusting = mean + share * surprise;
  const score = mean + believed * share * surprise;

  // The true mean has a Beta distribution around the undiscounted score.
  const widest = Math.max(trusting * (1 - trusting), TINY);
  const variance = (widest * noise) / (weight + n + noise) + doubt * (1 - share) ** 2;
  const size = Math.max(widest / variance - 1, 1);
  const [lower, upper] = betaInterval(trusting, size);

  const stars = low + span * score;
  return {
    score: stars,
    low: Math.min(low + (span * lower * score) / Math.max(trusting, TINY), stars),
    high: Math.max(low + span * upper, stars),
    percentile: interpolate(stars, percentiles.score, percentiles.percentile),
    priorMean: low + span * mean,
    priorWeight: weight / believed + n * (1 / believed - 1),
  };
}

/**
 * The 5% and 95% points of a Beta with this mean and size, in closed form.
 * @type {(mean: number, size: number) => number[]}
 */
function betaInterval(mean, size) {
  const alpha = Math.max(mean * size, 0.5);
  const beta = Math.max((1 - mean) * size, 0.5);
  const step = (Z / 3) * Math.sqrt(beta / (alpha * (alpha + beta)));
  return [-1, 1].map((sign) => {
    const forIt = Math.max(1 - 1 / (9 * alpha) + sign * step, TINY);
    const against = Math.max(1 - 1 / (9 * beta) - (sign * step * alpha) / beta, TINY);
    return 1 / (1 + (beta / alpha) * (against / forIt) ** 3);
  });
}

/**
 * Straight lines through the points, held level outside them.
 * @type {(x: number, xs: number[], ys: number[]) => number}
 */
function interpolate(x, xs, ys) {
  let right = 0;
  while (right < xs.length && xs[right] <= x) right++;
  if (right === 0) return ys[0];
  if (right === xs.length) return ys[right - 1];
  const left = right - 1;
  return ys[left] + ((ys[right] - ys[left]) * (x - xs[left])) / (xs[right] - xs[left]);
}

/**
 * One sentence on where a score came from.
 * @type {(prior: Prior, average: number, count: number) => string}
 */
export function explanation(prior, average, count) {
  const { score, priorMean, priorWeight } = estimate(prior, average, count);
  if (count === 0) return `With no ratings, it scores the typical ${priorMean.toFixed(2)}.`;
  return (
    `${grouped(count)} averaging ${average.toFixed(2)}, blended with ${grouped(priorWeight)} ` +
    `typical ones of ${priorMean.toFixed(2)}, give ${score.toFixed(2)}.`
  );
}

/**
 * A whole number with commas. Intl would take longer to start than the whole script runs.
 * @type {(value: number) => string}
 */
export const grouped = (value) => value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");

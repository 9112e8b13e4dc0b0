// From timings to the rows of the table, each with its spread and its verdict.

export function spread(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
  return { median, low: sorted[0], high: sorted.at(-1) };
}

/** Seconds for a unit of work, round by round. */
const costs = ({ seconds, amount = 1 }) => seconds.map((value) => value / amount);
const ratios = (above, below) => above.map((value, round) => value / below[round]);

/** What a row can measure. Speeds are better high, and costs low. */
const MEASURES = {
  speed: { high: true, of: (ours, peer) => ratios(costs(peer), costs(ours)) },
  share: { high: true, of: (ours, peer) => ratios(costs(peer), costs(ours)) },
  time: { high: false, of: (ours, peer) => ratios(costs(ours), costs(peer)) },
  memory: { high: false, of: (ours, peer) => ratios(ours.megabytes, peer.megabytes) },
  bytes: { high: false, of: (ours) => ours.bytes },
  megabytes: { high: false, of: (ours) => ours.megabytes },
};

/** Compares `ours` with the fastest of `peers` that ran. If none ran, there is no row. */
export function toRow({ work, ours = 'ours', peers, measure = 'speed', must, aim }, contestants) {
  const own = contestants.find(({ name }) => name === ours);
  const rivals = contestants.filter(({ name }) => peers?.includes(name));
  const [peer] = rivals.toSorted((a, b) => spread(costs(a)).median - spread(costs(b)).median);
  if (!own || (peers && !peer)) return undefined;
  const { high, of } = MEASURES[measure];
  const value = spread(of(own, peer));
  const reaches = (target) => target && (high ? value.median >= target : value.median <= target);
  const met = { must: reaches(must), aim: reaches(aim) };
  return { work, ours, peer: peer?.name, bestOf: rivals.length, measure, ...value, must, aim, met };
}

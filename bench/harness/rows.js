// From timings to the rows of the table, each with its spread.

export function spread(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
  return { median, low: sorted[0], high: sorted.at(-1) };
}

/** Seconds for a unit of work, round by round. */
const costs = ({ seconds, amount = 1 }) => seconds.map((value) => value / amount);
const ratios = (above, below) => above.map((value, round) => value / below[round]);

/** What a row can measure, round by round. `scoring` is the speed of a model that the contestant has just fitted. */
const MEASURES = {
  speed: (ours, peer) => ratios(costs(peer), costs(ours)),
  scoring: (ours, peer) => ratios(peer.scoring, ours.scoring),
  share: (ours, peer) => ratios(costs(peer), costs(ours)),
  time: (ours, peer) => ratios(costs(ours), costs(peer)),
  memory: (ours, peer) => ratios(ours.megabytes, peer.megabytes),
  seconds: (ours) => ours.seconds,
  bytes: (ours) => ours.bytes,
  megabytes: (ours) => ours.megabytes,
};

/** Compares `ours` with the fastest of `peers` that ran. If none ran, there is no row. */
export function toRow({ work, ours = 'ours', peers, measure = 'speed' }, contestants) {
  const own = contestants.find(({ name }) => name === ours);
  const rivals = contestants.filter(({ name }) => peers?.includes(name));
  const [peer] = rivals.toSorted((a, b) => spread(costs(a)).median - spread(costs(b)).median);
  if (!own || (peers && !peer)) return undefined;
  const value = spread(MEASURES[measure](own, peer));
  return { work, ours, peer: peer?.name, bestOf: rivals.length, measure, ...value };
}

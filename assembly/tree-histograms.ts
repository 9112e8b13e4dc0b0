// Finding a tree's next split. Sums are pairs of i32, a Hessian weight and then a gradient, added as one i64.
// A leaf's histogram has a pair for each bin of each feature. Its candidate sums have the leaf's total, a spare pair,
// and then a pair for each candidate split: the sum over the split's range of bins.
import { hashLanes } from './tree-sample';

const TOTAL_BYTES: usize = 16;

function addPair(at: usize, pair: i64): void {
  store<i64>(at, load<i64>(at) + pair);
}

/**
 * Adds the listed rows to the histograms of one to four features, which lie `leafBytes` apart for each leaf. A feature
 * is two words: where its rows' bins are, and its offset in a histogram.
 */
export function fillFour(
  list: usize,
  count: usize,
  pairs: usize,
  leaves: usize,
  features: usize,
  width: i32,
  histograms: usize,
  leafBytes: usize,
): void {
  const bins0 = load<usize>(features);
  const bins1 = load<usize>(features, 8);
  const bins2 = load<usize>(features, 16);
  const bins3 = load<usize>(features, 24);
  const to0 = histograms + load<usize>(features, 4);
  const to1 = histograms + load<usize>(features, 12);
  const to2 = histograms + load<usize>(features, 20);
  const to3 = histograms + load<usize>(features, 28);
  for (const end = list + count * 4; list < end; list += 4) {
    const row = load<usize>(list);
    const pair = load<i64>(pairs + row * 8);
    const leaf = <usize>load<u8>(leaves + row) * leafBytes;
    addPair(to0 + leaf + <usize>load<u8>(bins0 + row) * 8, pair);
    if (width < 2) continue;
    addPair(to1 + leaf + <usize>load<u8>(bins1 + row) * 8, pair);
    if (width < 3) continue;
    addPair(to2 + leaf + <usize>load<u8>(bins2 + row) * 8, pair);
    if (width < 4) continue;
    addPair(to3 + leaf + <usize>load<u8>(bins3 + row) * 8, pair);
  }
}

/** The same for any number of features. */
export function fillHistograms(
  list: usize,
  count: usize,
  pairs: usize,
  leaves: usize,
  features: usize,
  width: i32,
  histograms: usize,
  leafBytes: usize,
): void {
  for (; width > 0; width -= 4, features += 32)
    fillFour(list, count, pairs, leaves, features, width, histograms, leafBytes);
}

/**
 * Turns a leaf's histogram into its candidate sums, and subtracts those from its parent's, which leaves its sibling's
 * there. A run of candidates is three words: the offset of its first bin, its even number of bins, and -1 if each
 * candidate also has the bins before it or else 0. The first feature has `firstBins` bins.
 */
export function cumulate(
  histogram: usize,
  firstBins: usize,
  runs: usize,
  runCount: usize,
  sums: usize,
  parent: usize,
): void {
  let total: i64 = 0;
  for (let bin: usize = 0; bin < firstBins; bin++) total += load<i64>(histogram + bin * 8);
  store<i64>(sums, total);
  store<i64>(parent, load<i64>(parent) - total);
  if (total === 0) return;
  for (const lastRun = runs + runCount * 12; runs < lastRun; runs += 12) {
    const keep = v128.load32_splat(runs, 8);
    const keepHigh = i64x2.replace_lane(keep, 0, 0);
    let from = histogram + load<usize>(runs);
    let before = i64x2.splat(0);
    for (const end = from + load<usize>(runs, 4) * 8; from < end; from += 16) {
      const own = i32x4.add(v128.load(from), v128.and(v128.load64_splat(from), keepHigh));
      const both = i32x4.add(own, before);
      before = i32x4.add(before, v128.and(v128.shuffle<i64>(own, own, 1, 1), keep));
      sums += 16;
      parent += 16;
      v128.store(sums, both);
      v128.store(parent, i32x4.sub(v128.load(parent), both));
    }
  }
}

function sideScore(gradients: v128, hessians: v128, penalty: v128): v128 {
  const g = f32x4.convert_i32x4_s(gradients);
  return f32x4.div(f32x4.mul(g, g), f32x4.add(f32x4.convert_i32x4_s(hessians), penalty));
}

/** Adds to each candidate's f32 what it gains in one leaf: G²/(H + penalty) of both sides, less that of the leaf. */
export function addGains(sums: usize, count: usize, penalty: f32, gains: usize): void {
  const penalties = f32x4.splat(penalty);
  const totalH = v128.load32_splat(sums);
  const totalG = v128.load32_splat(sums, 4);
  // An empty leaf's other sums were not written.
  if (load<i64>(sums) === 0) return;
  const unsplit = inline.always(sideScore(totalG, totalH, penalties));
  for (const end = gains + count * 4; gains < end; gains += 16, sums += 32) {
    const low = v128.load(sums, TOTAL_BYTES);
    const high = v128.load(sums, TOTAL_BYTES + 16);
    const h = v128.shuffle<i32>(low, high, 0, 2, 4, 6);
    const g = v128.shuffle<i32>(low, high, 1, 3, 5, 7);
    const inside = inline.always(sideScore(g, h, penalties));
    const outside = inline.always(sideScore(i32x4.sub(totalG, g), i32x4.sub(totalH, h), penalties));
    v128.store(gains, f32x4.add(v128.load(gains), f32x4.sub(f32x4.add(inside, outside), unsplit)));
  }
}

/**
 * Sets each candidate's gain over all the leaves, from the histograms of those that have `lastBit`, or of the root if
 * that is 0. `sums` keeps each leaf's candidate sums from one level to the next, and `unused` has room for one leaf's.
 */
export function sumGains(
  histograms: usize,
  leafBytes: usize,
  lastBit: usize,
  firstBins: usize,
  runs: usize,
  runCount: usize,
  count: usize,
  penalty: f32,
  sums: usize,
  unused: usize,
  gains: usize,
): void {
  const sumBytes = TOTAL_BYTES + count * 8;
  memory.fill(gains, 0, count * 4);
  for (let leaf: usize = 0; leaf < max(lastBit, 1); leaf++) {
    const child = sums + (lastBit + leaf) * sumBytes;
    const parent = lastBit ? sums + leaf * sumBytes : unused;
    cumulate(histograms + leaf * leafBytes, firstBins, runs, runCount, child, parent);
    addGains(child, count, penalty, gains);
    if (lastBit) addGains(parent, count, penalty, gains);
  }
}

/** Nearly normal numbers with a standard deviation of 1: the sums of four random bytes. */
function noiseLanes(counters: v128): v128 {
  const sums = i32x4.extadd_pairwise_i16x8_s(
    i16x8.extadd_pairwise_i8x16_s(inline.always(hashLanes(counters))),
  );
  return f32x4.mul(f32x4.convert_i32x4_s(sums), f32x4.splat(1 / 147.8));
}

/** The candidate with the highest √gain plus noise, of those that gain anything, or -1. The gains are overwritten. */
export function bestCandidate(gains: usize, count: usize, noise: f32, seed: i32): i32 {
  let top = f32x4.splat(-Infinity);
  for (let at: usize = 0; at < count * 4; at += 16) {
    const gain = v128.load(gains + at);
    const counters = i32x4.add(i32x4.splat(seed + <i32>(at >> 2)), i32x4(0, 1, 2, 3));
    const jitter = f32x4.mul(inline.always(noiseLanes(counters)), f32x4.splat(noise));
    const noisy = f32x4.add(f32x4.sqrt(gain), jitter);
    const score = v128.bitselect(noisy, f32x4.splat(-Infinity), f32x4.gt(gain, f32x4.splat(0)));
    v128.store(gains + at, score);
    top = f32x4.pmax(top, score);
  }
  top = f32x4.pmax(top, v128.shuffle<f32>(top, top, 2, 3, 0, 1));
  top = f32x4.pmax(top, v128.shuffle<f32>(top, top, 1, 0, 3, 2));
  if (f32x4.extract_lane(top, 0) === -Infinity) return -1;
  for (let at: usize = 0; at < count * 4; at += 16) {
    const found = i32x4.bitmask(f32x4.eq(v128.load(gains + at), top));
    if (found) return <i32>(at >> 2) + ctz(found);
  }
  return -1;
}

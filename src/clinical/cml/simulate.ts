import { createRandom, permutation, type Random } from '../../core/random.js';
import { eutos } from './scores.js';

/** The size of the paper's cohort, and its patients at low risk. */
const [PATIENTS, LOW_RISK] = [1640, 758];
const IMPALPABLE = 0.1;

/** Whole centimetres and percents, as a clinic writes them. The shapes are assumed: the paper gives none. */
function drawPatient(random: Random): { basophils: number; spleen: number } {
  const burden = random.normal();
  const whole = (value: number, most: number): number => Math.min(most, Math.max(0, Math.round(value)));
  return {
    basophils: whole(Math.exp(1.7 + 0.2 * burden + 0.6 * random.normal()) - 0.5, 19),
    spleen: random.uniform() < IMPALPABLE ? 0 : whole(14 + 6.5 * burden, 35),
  };
}

/** Simulated patients, as many as the paper had in each risk group. `risk` is the EUTOS group of the other two. */
export function simulateCmlCohort(seed: number): { basophils: number; spleen: number; risk: string }[] {
  const random = createRandom(seed);
  return Array.from(permutation(PATIENTS, random), (rank) => {
    const risk = rank < LOW_RISK ? 'low' : 'high';
    let patient = drawPatient(random);
    while (eutos(patient).group !== risk) patient = drawPatient(random);
    return { ...patient, risk };
  });
}

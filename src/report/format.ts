// Numbers as the pages write them.

export const count = (value: number): string => value.toLocaleString('en-US', { maximumFractionDigits: 1 });

/** Four digits, with no separator that could be taken for a decimal comma. */
export const short = (value: number): string =>
  String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));

/** A risk is never shown as impossible or as certain. */
export function riskText(risk: number): string {
  if (risk < 0.001) return '<0.1%';
  return risk > 0.999 ? '>99.9%' : `${(100 * risk).toFixed(1)}%`;
}

/** A model knows the name of its time column, but not the unit. */
export const horizonText = ({ time }: { time: string }, horizon: unknown, unit?: string): string =>
  unit ? `${horizon} ${unit}` : `${time} ${horizon}`;

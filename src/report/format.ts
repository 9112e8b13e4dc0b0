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

const TIME_UNIT = /(?<![a-z])(?:hour|day|week|month|year)s(?![a-z])/gi;

/** One horizon or several. A model does not know its unit of time, but the name of its column may say. */
export function horizonText({ time }: { time: string }, horizons: unknown, given?: string): string {
  const times = [horizons]
    .flat()
    .join(', ')
    .replace(/, (?!.*,)/, ' and ');
  const named = time.match(TIME_UNIT);
  const unit =
    given ?? (named?.length === 1 ? named[0].toLowerCase().replace(times === '1' ? /s$/ : '', '') : '');
  return unit ? `${times} ${unit}` : `${time} ${times}`;
}

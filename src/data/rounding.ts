/** About the relative error that some dozens of operations on doubles leave. */
const ROUNDING = 2 ** -46;

/** Whether two numbers are the same but for rounding, as 0.3 and 0.1 + 0.2 are. Different whole numbers never are. */
export const differOnlyByRounding = (a: number, b: number): boolean =>
  a === b ||
  (Math.abs(a - b) <= ROUNDING * Math.abs(a) && !(Number.isSafeInteger(a) && Number.isSafeInteger(b)));

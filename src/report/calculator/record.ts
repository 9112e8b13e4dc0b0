// The record of one result, which the reader prints, copies or saves.
import { byId } from './dom.js';
import type { Entry } from './form.js';

/** Such as 2025-03-04 09:30, by the reader's clock. */
function localTime(): string {
  const now = new Date();
  return new Date(now.getTime() - 60_000 * now.getTimezoneOffset())
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}

/** The parts of the result that are text. They are read from the page, so that the record says what the page does. */
const RESULT_LINES = '#result > *, #details :is(h3, .causes li, .drivers li, p)';

function lineOf(part: Element): string {
  if (part.matches('h3')) return `\n${part.textContent}`;
  if (part.matches('p')) return part.textContent ?? '';
  const [name, ...values] = [...part.children].map(({ textContent }) => textContent).filter(Boolean);
  return `${name}: ${values.join('; ')}`;
}

function recordText(stamp: readonly string[], entries: readonly Entry[]): string {
  const [title, summary] = ['h1', 'header h1 + p'].map((part) => document.querySelector(part)?.textContent);
  const inputs = entries.map(
    ({ label, text, state, note }) => `${label}: ${text}${state === 'given' ? '' : `. ${note}`}`,
  );
  const result = [...document.querySelectorAll(RESULT_LINES)].map(lineOf);
  return [title, ...stamp, '', 'Inputs', ...inputs, '', 'Result', ...result, '', summary, ''].join('\n');
}

/** `finish` brings the page's details up to date, and gives the form's entries. */
export function offerRecord(modelName: string, finish: () => readonly Entry[]): void {
  const stamp = (): string[] => [`Date: ${localTime()}`, `Model: ${modelName}`];
  const text = (): string => recordText(stamp(), finish());
  // The browser's own Print command comes here too.
  addEventListener('beforeprint', () => {
    finish();
    byId('stamp').textContent = stamp().join(' · ');
  });
  byId('print').addEventListener('click', () => print());
  byId('copy').addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(text());
      byId('copied').textContent = 'Copied the inputs and the result.';
    } catch {
      byId('copied').textContent = 'This browser did not allow copying. Use Save instead.';
    }
  });
  let address = '';
  byId('save').addEventListener('click', () => {
    URL.revokeObjectURL(address);
    address = URL.createObjectURL(new Blob([text()], { type: 'text/plain;charset=utf-8' }));
    const download = `result-${localTime().replace(' ', '-').replace(':', '')}.txt`;
    Object.assign(document.createElement('a'), { href: address, download }).click();
  });
}

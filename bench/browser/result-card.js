// One case's result, as a card with a bar for each library.
import { cells, figure, remarks } from '../harness/format.js';
import { spread } from '../harness/rows.js';

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const speedOf = ({ seconds, amount = 1 }) => amount / spread(seconds).median;

function bar(contestant, fastest) {
  const isOurs = contestant.name === 'ours';
  const fill = element('span', isOurs ? 'bar ours' : 'bar');
  fill.style.width = `${(100 * speedOf(contestant)) / fastest}%`;
  return element(
    'li',
    '',
    element('span', '', isOurs ? 'extreme-logistic' : contestant.name),
    element('b', '', figure(contestant)),
    fill,
    element('small', 'quiet', remarks(contestant)),
  );
}

export function resultCard(title, { size, contestants, rows, skipped, failed }) {
  const fastest = Math.max(...contestants.map(speedOf));
  const verdicts = rows.map(cells).map(([, peer, result, range], at) => {
    const subject = peer ? `as ${peer}` : `for ${rows[at].ours}`;
    return element('p', '', element('b', 'verdict', result), ` ${subject}; ${range} over the rounds`);
  });
  const absent = skipped.map(({ name }) => name).join(', ');
  return element(
    'section',
    '',
    element('div', '', element('h2', '', title), element('p', 'quiet', `${size}. A longer bar is faster.`)),
    ...(failed ? [element('p', 'failed', `Failed: ${failed}`)] : verdicts),
    element('ul', 'bars', ...contestants.map((contestant) => bar(contestant, fastest))),
    absent && element('small', 'quiet', `Not installed: ${absent}. To install them: ${skipped[0].install}`),
  );
}

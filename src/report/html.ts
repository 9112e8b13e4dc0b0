// Blocks as one HTML file that asks for nothing. All text goes through `escaped`.
import { sum } from '../linalg/matrix.js';
import type { Block, Chart, Drawing, Matrix, Pairs } from './blocks.js';
import { count } from './format.js';

export const escaped = (text: unknown): string =>
  String(text).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** JSON that cannot end its element. */
export const dataElement = (id: string, data: unknown): string =>
  `<script type="application/json" id="${id}">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>`;

const each = <T>(items: readonly T[], html: (item: T, at: number) => string): string =>
  items.map(html).join('');

const scrolling = (name: string, table: string): string =>
  `<div class="scroll" role="group" tabindex="0" aria-label="Table: ${escaped(name)}">${table}</div>`;

/** A cell may break before its bracket and between two dates, and nowhere else. */
const cellHtml = (cell: string): string =>
  `<td><span>${escaped(cell).replace(/ (?=\()|(?<=-\d\d to) /g, '</span> <span>')}</span></td>`;

function tableHtml([head, ...body]: Pairs): string {
  const heads = each(head, (cell) => (cell ? `<th scope="col">${escaped(cell)}</th>` : '<td></td>'));
  const rows = each(body, ([name, ...cells]) => {
    const first = `<th scope="row"${name.startsWith(' ') ? ' class="inner"' : ''}>${escaped(name)}</th>`;
    return `<tr>${first}${each(cells, cellHtml)}</tr>\n`;
  });
  return scrolling(head.join(', '), `<table><thead><tr>${heads}</tr></thead><tbody>${rows}</tbody></table>`);
}

function matrixHtml({ labels, cells }: Matrix): string {
  const rows = each(cells, (row, k) => {
    const total = sum(row) || 1;
    const cell = (value: number): string =>
      `<td style="--share:${Math.round((40 * value) / total)}%"><b>${count(value)}</b>${Math.round((100 * value) / total)}%</td>`;
    return `<tr><th scope="row"><small>Actual</small>${escaped(labels[k])}</th>${each(row, cell)}</tr>`;
  });
  const heads = each(labels, (label) => `<th scope="col"><small>Predicted</small>${escaped(label)}</th>`);
  return scrolling('confusion matrix', `<table class="matrix"><tr><td></td>${heads}</tr>${rows}</table>`);
}

function legendHtml(drawing: Drawing): string {
  if (!('series' in drawing)) return '';
  const guides = drawing.series.filter(({ style }) => style === 'guide');
  const keys = [
    ...drawing.series
      .filter(({ style }) => style !== 'guide')
      .map(({ name }, k) => [`series-${k % 6}`, name]),
    ...guides.map(({ name }, k) => [`guide-${k}`, name]),
  ];
  return `<ul class="legend">${each(keys, ([kind, name]) => `<li class="${kind}">${escaped(name)}</li>`)}</ul>`;
}

/** Four digits are more than a screen shows. */
const rounded = (_: string, value: unknown): unknown =>
  typeof value === 'number' ? Number(value.toPrecision(4)) : value;

function chartHtml({ title, caption, ...content }: Chart): string {
  const body =
    'cells' in content
      ? matrixHtml(content)
      : `${legendHtml(content)}<div class="plot" role="img" aria-label="Plot: ${escaped(title)}" data-drawing="${escaped(JSON.stringify(content, rounded))}"></div>`;
  return `<figure><h3>${escaped(title)}</h3>${body}<figcaption>${escaped(caption)}</figcaption></figure>\n`;
}

const pairsHtml = (kind: string, pairs: Pairs): string =>
  `<dl class="${kind}">${each(pairs, ([name, ...values]) => `<div><dt>${escaped(name)}</dt>${each(values, (value) => `<dd>${escaped(value)}</dd>`)}</div>`)}</dl>`;

function blockHtml(block: Block): string {
  if (typeof block === 'string') return `<p>${escaped(block)}</p>`;
  if ('heading' in block) return `<h2>${escaped(block.heading)}</h2>`;
  if ('table' in block) return tableHtml(block.table);
  if ('notice' in block) return `<p class="notice">${escaped(block.notice)}</p>`;
  if ('code' in block) return `<pre><code>${escaped(block.code)}</code></pre>`;
  if ('facts' in block) return pairsHtml('facts', block.facts);
  if ('figures' in block) return pairsHtml('figures', block.figures);
  if ('tiles' in block) return pairsHtml('tiles', block.tiles);
  return block.charts.length > 0 ? `<div class="charts">${each(block.charts, chartHtml)}</div>` : '';
}

export const blocksHtml = (blocks: readonly Block[]): string => blocks.map(blockHtml).join('\n');

export interface Page {
  /** What kind of page it is, shown above the title. */
  readonly kind: string;
  readonly title: string;
  readonly summary: string;
  readonly footer: string;
}

async function sourceHash(script: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(script));
  return `'sha256-${btoa(String.fromCharCode(...new Uint8Array(digest)))}'`;
}

/** `body` is HTML. The page's policy runs only these scripts, and allows no request. */
export async function pageHtml(page: Page, body: string, own: readonly string[] = []): Promise<string> {
  const { text: style } = await import('./generated/style.js');
  const plotted = body.includes('<div class="plot"');
  const scripts = plotted ? [...own, (await import('./generated/plots.js')).text] : own;
  const hashes = (await Promise.all(scripts.map(sourceHash))).join(' ');
  const policy = `default-src 'none'; script-src ${hashes} 'wasm-unsafe-eval'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(page.title)}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<header><p class="kind">${escaped(page.kind)}</p><h1>${escaped(page.title)}</h1><p>${escaped(page.summary)}</p></header>
<main>
<noscript><p class="notice">Part of this page needs JavaScript. Open the file in a web browser, not in a preview.</p></noscript>
${body}
</main>
<footer>${escaped(page.footer)}</footer>
${each(scripts, (script) => `<script>${script}</script>\n`)}</body>
</html>
`;
}

// Renders blocks as one HTML file that makes no request. All text goes through `escaped`.
import { sum } from '../linalg/matrix.js';
import type { Content, Fact, TableBlock } from './blocks.js';
import type { Chart, ConfusionChart, Drawing } from './chart.js';
import { count, present } from './format.js';

/** A table with more columns is set smaller, so that it fits the page. */
const MOST_ROOMY_COLUMNS = 8;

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

function tableHtml({ table: [head, ...body], align, caption }: TableBlock): string {
  const heads = each(head, (cell) => (cell ? `<th scope="col">${escaped(cell)}</th>` : '<td></td>'));
  const classes = present(align, head.length > MOST_ROOMY_COLUMNS && 'crowded');
  const rows = each(body, ([name, ...cells]) => {
    const first = `<th scope="row"${name.startsWith(' ') ? ' class="inner"' : ''}>${escaped(name)}</th>`;
    return `<tr>${first}${each(cells, cellHtml)}</tr>\n`;
  });
  const note = caption ? `<p class="quiet">${escaped(caption)}</p>` : '';
  return (
    note +
    scrolling(
      head.join(', '),
      `<table class="${classes.join(' ')}"><thead><tr>${heads}</tr></thead><tbody>${rows}</tbody></table>`,
    )
  );
}

function matrixHtml({ labels, cells }: ConfusionChart): string {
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
const fourDigits = (_: string, value: unknown): unknown =>
  typeof value === 'number' ? Number(value.toPrecision(4)) : value;

function chartHtml({ title, caption, ...content }: Chart): string {
  const body =
    'cells' in content
      ? matrixHtml(content)
      : `${legendHtml(content)}<div class="plot" role="img" aria-label="Plot: ${escaped(title)}" data-drawing="${escaped(JSON.stringify(content, fourDigits))}"></div>`;
  return `<figure><h3>${escaped(title)}</h3>${body}<figcaption>${escaped(caption)}</figcaption></figure>\n`;
}

const valueHtml = (value: Fact[1]): string =>
  `<dd>${typeof value === 'string' ? escaped(value) : blockHtml(value)}</dd>`;

const listHtml = (className: string, items: readonly (Fact | readonly string[])[]): string =>
  `<dl class="${className}">${each(items, ([name, ...values]) => `<div><dt>${escaped(name)}</dt>${each(values, valueHtml)}</div>`)}</dl>`;

function blockHtml(block: Content): string {
  if (typeof block === 'string') return `<p>${escaped(block)}</p>`;
  if ('heading' in block) return `<h2>${escaped(block.heading)}</h2>`;
  if ('lines' in block) return `<p>${block.lines.map(escaped).join('<br>')}</p>`;
  if ('table' in block) return tableHtml(block);
  if ('notice' in block) return `<p class="notice">${escaped(block.notice)}</p>`;
  if ('code' in block) return `<pre><code>${escaped(block.code)}</code></pre>`;
  if ('facts' in block) return listHtml('facts', block.facts);
  // The heading above a page's figures already says what their title does.
  if ('figures' in block) return listHtml('figures', block.figures);
  if ('tiles' in block) return listHtml('tiles', block.tiles);
  if ('conclusion' in block) {
    const sentences = each(block.conclusion, blockHtml);
    return sentences && `<section class="conclusion"><h2>Conclusion</h2>${sentences}</section>`;
  }
  if ('header' in block) return '';
  return block.charts.length > 0 ? `<div class="charts">${each(block.charts, chartHtml)}</div>` : '';
}

/** What a page has besides its blocks. */
export interface PageParts {
  readonly footer: string;
  /** HTML that comes before the blocks, and the script that runs it. */
  readonly application?: { readonly html: string; readonly script: string };
}

async function sourceHash(script: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(script));
  return `'sha256-${btoa(String.fromCharCode(...new Uint8Array(digest)))}'`;
}

/** The page's policy runs only its own scripts, and allows no request. */
export async function pageHtml(
  blocks: readonly Content[],
  { footer, application }: PageParts,
): Promise<string> {
  const [page] = blocks.flatMap((block) =>
    typeof block === 'object' && 'header' in block ? block.header : [],
  );
  const body = [application?.html ?? '', ...blocks.map(blockHtml)].join('\n');
  const own = application ? [application.script] : [];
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
<footer>${escaped(footer)}</footer>
${each(scripts, (script) => `<script>${script}</script>\n`)}</body>
</html>
`;
}

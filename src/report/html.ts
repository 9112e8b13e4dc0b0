// Renders blocks as one HTML file that makes no request.
import type { Content, Fact } from './blocks.js';
import { type Chart, COLOURS, type Drawing } from './chart.js';
import { isLargeMatrix, matrixHtml, tableHtml } from './html-tables.js';
import { each, escaped, wrapping } from './html-text.js';

/** JSON that cannot end its element. */
export const dataElement = (id: string, data: unknown): string =>
  `<script type="application/json" id="${id}">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>`;

function legendHtml(drawing: Drawing): string {
  if (!('series' in drawing)) return '';
  const guides = drawing.series.filter(({ style }) => style === 'guide');
  const keys = [
    ...drawing.series
      .filter(({ style }) => style !== 'guide')
      .map(({ name }, k) => [`series-${k % COLOURS} dashes-${Math.floor(k / COLOURS) % 3}`, name]),
    ...guides.map(({ name }, k) => [`guide-${k}`, name]),
  ].filter(([, name]) => name);
  const items = each(keys, ([kind, name]) => `<li class="${kind}">${wrapping(name)}</li>`);
  return items && `<ul class="legend">${items}</ul>`;
}

/** A screen shows fewer than four digits of an axis's span. Values that lie close together, such as years, need more. */
function digitsToKeep(drawing: Drawing): number {
  const axes =
    'series' in drawing
      ? [0, 1].map((axis) =>
          drawing.series.flatMap(({ points }) => points.map((point) => Number(point[axis]))),
        )
      : [drawing.estimates.map(({ value }) => value)];
  const shared = axes.map((values) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return high > low ? Math.ceil(Math.log10(Math.max(-low, high) / (high - low))) : 0;
  });
  return Math.min(15, 4 + Math.max(0, ...shared));
}

/** The label of the x axis is text of the page, so that a long one wraps. */
function plotHtml(title: string, drawing: Drawing): string {
  const digits = digitsToKeep(drawing);
  const json = JSON.stringify(drawing, (_, value) =>
    typeof value === 'number' ? Number(value.toPrecision(digits)) : value,
  );
  const plot = `<div class="plot" role="img" aria-label="Plot: ${escaped(title)}" data-drawing="${escaped(json)}"></div>`;
  return `${legendHtml(drawing)}${plot}<p class="axis">${wrapping(drawing.x.label)}</p>`;
}

function chartHtml({ title, caption, ...content }: Chart): string {
  const body = 'cells' in content ? matrixHtml(content) : plotHtml(title, content);
  const shares = 'cells' in content && !isLargeMatrix(content) ? ' A percentage is of the actual class.' : '';
  const tag = 'cells' in content && isLargeMatrix(content) ? '<figure class="wide">' : '<figure>';
  return `${tag}<h3>${wrapping(title)}</h3>${body}<figcaption>${escaped(caption + shares)}</figcaption></figure>\n`;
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
  if ('tiles' in block)
    return (
      listHtml('tiles', block.tiles) + (block.caption ? `<p class="quiet">${escaped(block.caption)}</p>` : '')
    );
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
<header><p class="kind">${escaped(page.kind)}</p><h1>${wrapping(page.title)}</h1><p>${escaped(page.summary)}</p></header>
<main>
<noscript><p class="notice">Part of this page needs JavaScript. Open the file in a web browser, not in a preview.</p></noscript>
${body}
</main>
<footer>${escaped(footer)}</footer>
${each(scripts, (script) => `<script>${script}</script>\n`)}</body>
</html>
`;
}

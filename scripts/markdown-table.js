/** The first row is the heading. The columns are padded, as the formatter wants them. */
export function markdownTable(given) {
  const [head, ...body] = given.map((row) => row.map((cell) => cell.replaceAll('|', '\\|')));
  const widths = head.map((_, j) => Math.max(...[head, ...body].map((row) => row[j].length)));
  const rows = [head, widths.map((width) => '-'.repeat(width)), ...body];
  return rows.map((row) => `| ${row.map((cell, j) => cell.padEnd(widths[j])).join(' | ')} |`).join('\n');
}

// The calculator's HTML, with the model inside it.

import { coreOf } from '../../api/model.js';
import type { Model } from '../../api/types.js';
import { type Input, isEmpty, type NumberInput } from '../../data/schema.js';
import { toBase64 } from '../../engine/base64.js';
import { version } from '../../engine/generated/version.js';
import { formatVersion, writeContainer } from '../../io/container.js';
import { isPortable } from '../../learners/portable.js';
import type { Content } from '../blocks.js';
import { dataElement, pageHtml } from '../html.js';
import { escaped } from '../html-text.js';
import { columnLabel, type Labels } from '../labels.js';
import { blankHandling } from '../learner-details.js';
import { presenterOf } from '../tasks/index.js';
import { cellText, choicesOf, OTHER, shownRange } from './fields.js';
import type { CalculatorData } from './results.js';

/** The fit's warnings quote cells of the data, so they stay behind. */
function withoutWarnings(model: Model): CalculatorData['model'] {
  const { meta, arrays } = coreOf(model);
  const bytes = writeContainer({ meta: { ...meta, summary: { ...meta.summary, warnings: [] } }, arrays });
  return { format: 'extreme-logistic', bytes: toBase64(bytes) };
}

/** A list with a longer entry than this gets a line of its own, where the entry is not cut off. */
const SHORT_ENTRY = 14;

function listHtml(j: number, entries: readonly string[], hasOther: boolean): string {
  const options = entries.map((entry, k) => `<option value="${k}">${escaped(entry)}</option>`).join('');
  const other = hasOther ? `<option value="${OTHER}">Other…</option>` : '';
  return `<select id="input-${j}" aria-describedby="note-${j}"><option value="">(unknown)</option>${options}${other}</select>`;
}

function fieldHtml(input: Input, j: number, { labels, choices }: CalculatorData): string {
  if (isEmpty(input)) return '';
  const name = escaped(columnLabel(labels, input.name) ?? input.name);
  const label = `<label for="input-${j}">${name}</label>`;
  const after = `<b class="printed" id="printed-${j}"></b><p class="note" id="note-${j}"></p>`;
  const listed = input.type === 'category' ? input.levels : choices[j]?.values;
  if (listed) {
    const entries = listed.map((value) => cellText(input, value, labels));
    const hasOther = choices[j]?.other !== undefined;
    const other = hasOther
      ? `<input class="other" id="other-${j}" type="text" aria-label="${name}: other value" aria-describedby="note-${j}" hidden>`
      : '';
    const wide = entries.some((entry) => entry.length > SHORT_ENTRY) ? ' wide' : '';
    return `<div class="field${wide}">${label}${listHtml(j, entries, hasOther)}${other}${after}</div>`;
  }
  const number = input as NumberInput;
  // A phone's decimal keypad may have no minus sign.
  const kind = number.date
    ? 'type="date"'
    : `type="text" spellcheck="false"${number.range[0] < 0 ? '' : ' inputmode="decimal"'}`;
  const range = `<span class="range" id="range-${j}">Range: ${shownRange(number)}</span>`;
  return `<div class="field"><div>${label}${range}</div><input id="input-${j}" ${kind} aria-describedby="range-${j} note-${j}">${after}</div>`;
}

interface PageOptions {
  readonly timeUnit?: string;
  readonly labels?: Labels;
  /** The name of the model's file. */
  readonly fileName?: string;
}

/** The start of the file's SHA-256 tells apart two models that were saved under one name. */
async function modelName(model: Model, fileName: string = model.learner): Promise<string> {
  const digest = new DataView(await crypto.subtle.digest('SHA-256', model.toBytes()));
  return `${fileName} (${digest.getUint32(0).toString(16).padStart(8, '0')})`;
}

async function calculatorData(
  model: Model,
  { timeUnit, labels, fileName }: PageOptions,
): Promise<CalculatorData> {
  const format = formatVersion(model.toBytes());
  return {
    model: withoutWarnings(model),
    modelName: await modelName(model, fileName),
    ...presenterOf(model).calculator(model, timeUnit, labels),
    labels,
    choices: model.inputs.map((input) => choicesOf(input, format) ?? null),
    blankHandling: blankHandling(model.summary)?.ofOne,
  };
}

/** The blocks follow the calculator. */
export async function calculatorHtml(
  model: Model,
  blocks: readonly Content[],
  options: PageOptions = {},
): Promise<string> {
  const data = await calculatorData(model, options);
  const answers = data.answers.map(
    ({ name, index, shortName = name }) => `<option value="${index}">${escaped(shortName)}</option>`,
  );
  const { text: script } = await (isPortable(model.learner)
    ? import('../generated/calculator.js')
    : import('../generated/calculator-any.js'));
  const html = `<p class="printed" id="stamp"></p>
<div class="calculator">
<form id="form" class="card" autocomplete="off" novalidate>
<h2>Inputs</h2>
<p class="quiet on-screen">Leave blank what you do not know.</p>
<div class="fields">
${model.inputs.map((input, j) => fieldHtml(input, j, data)).join('\n')}
</div>
<div class="actions"><button type="button" class="button" id="typical">Use typical values</button><button type="button" class="button" id="clear">Clear</button></div>
<div id="strip" aria-hidden="true"></div>
</form>
<section class="card outcome">
<div class="top"><h2>Result</h2><div class="actions" id="record" hidden><button type="button" class="button" id="print">Print</button><button type="button" class="button" id="copy">Copy</button><button type="button" class="button" id="save">Save</button></div></div>
<p class="quiet on-screen" id="copied" aria-live="polite"></p>
<div id="result" role="status"></div>
<div id="details" hidden>
<label class="choice" id="picker"${answers.length > 1 ? '' : ' hidden'}>Show the details of<select id="answer">${answers.join('')}</select></label>
<div id="curve"></div><div id="drivers"></div>
</div>
</section>
</div>
<section class="on-screen">
<h2>Score a file</h2>
<div id="drop">
<p>Drop a CSV file here, with a column for each input. It is read on this device and sent nowhere.</p>
<input type="file" id="file"><label class="button" for="file">Choose a file</label>
<div id="scored" role="status"></div>
<div id="reading"></div>
</div>
</section>
${dataElement('calculator', data)}`;
  const footer = `Made with extreme-logistic ${version}. This page works offline: nothing that you enter leaves this device.`;
  return pageHtml(blocks, { footer, application: { html, script } });
}

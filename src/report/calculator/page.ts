// The calculator's HTML, with the model inside it.

import { coreOf } from '../../api/model.js';
import type { Model } from '../../api/types.js';
import { type Input, isEmpty } from '../../data/schema.js';
import { toBase64 } from '../../engine/base64.js';
import { version } from '../../engine/generated/version.js';
import { writeContainer } from '../../io/container.js';
import { isPortable } from '../../learners/portable.js';
import type { Content } from '../blocks.js';
import { dataElement, pageHtml } from '../html.js';
import { escaped } from '../html-text.js';
import { blankHandling } from '../learner-details.js';
import { presenterOf } from '../tasks/index.js';
import { shownRange } from './fields.js';
import type { CalculatorData } from './results.js';

/** The fit's warnings quote cells of the data, so they stay behind. */
function withoutWarnings(model: Model): CalculatorData['model'] {
  const { meta, arrays } = coreOf(model);
  const bytes = writeContainer({ meta: { ...meta, summary: { ...meta.summary, warnings: [] } }, arrays });
  return { format: 'extreme-logistic', bytes: toBase64(bytes) };
}

function fieldHtml(input: Input, j: number): string {
  if (isEmpty(input)) return '';
  const label = `<label for="input-${j}">${escaped(input.name)}</label>`;
  const note = `<p class="note" id="note-${j}"></p>`;
  if (input.type === 'category') {
    const options = input.levels
      .map((level, k) => `<option value="${k}">${escaped(level)}</option>`)
      .join('');
    return `<div class="field">${label}<select id="input-${j}" aria-describedby="note-${j}"><option value="">(unknown)</option>${options}</select>${note}</div>`;
  }
  // A phone's decimal keypad may have no minus sign.
  const kind = input.date
    ? 'type="date"'
    : `type="text" spellcheck="false"${input.range[0] < 0 ? '' : ' inputmode="decimal"'}`;
  const range = `<span class="range" id="range-${j}">Range: ${shownRange(input)}</span>`;
  return `<div class="field"><div>${label}${range}</div><input id="input-${j}" ${kind} aria-describedby="range-${j} note-${j}">${note}</div>`;
}

function calculatorData(model: Model, timeUnit?: string): CalculatorData {
  return {
    model: withoutWarnings(model),
    ...presenterOf(model).calculator(model, timeUnit),
    blankHandling: blankHandling(model.summary)?.ofOne,
  };
}

/** The blocks follow the calculator. */
export async function calculatorHtml(
  model: Model,
  blocks: readonly Content[],
  timeUnit?: string,
): Promise<string> {
  const { text: script } = await (isPortable(model.learner)
    ? import('../generated/calculator.js')
    : import('../generated/calculator-any.js'));
  const html = `<div class="calculator">
<form id="form" class="card" autocomplete="off" novalidate>
<h2>Inputs</h2>
<p class="quiet">Leave blank what you do not know.</p>
<div class="fields">
${model.inputs.map(fieldHtml).join('\n')}
</div>
<div class="actions"><button type="button" class="button" id="typical">Use typical values</button><button type="button" class="button" id="clear">Clear</button></div>
<div id="strip" aria-hidden="true"></div>
</form>
<section class="card outcome"><h2>Result</h2><div id="result" role="status"></div><div id="drivers"></div></section>
</div>
<section class="on-screen">
<h2>Score a file</h2>
<div id="drop">
<p>Drop a CSV file here, with a column for each input. It is read on this device and sent nowhere.</p>
<input type="file" id="file"><label class="button" for="file">Choose a file</label>
<div id="scored" role="status"></div>
</div>
</section>
${dataElement('calculator', calculatorData(model, timeUnit))}`;
  const footer = `Made with extreme-logistic ${version}. This page works offline: nothing that you enter leaves this device.`;
  return pageHtml(blocks, { footer, application: { html, script } });
}

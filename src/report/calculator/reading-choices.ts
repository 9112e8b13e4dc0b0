// The controls that say how to read a file. Each is shown once a message names its option.
import type { ReadOptions } from '../../io/source.js';
import { element } from './dom.js';

/** A control with no entries takes typed words. The empty value leaves the option out. */
const CONTROLS: readonly { option: string; label: string; entries?: Readonly<Record<string, string>> }[] = [
  {
    option: 'encoding',
    label: 'Encoding',
    entries: {
      '': 'UTF-8',
      'windows-1252': 'Western European (Excel’s CSV)',
      'utf-16le': 'UTF-16 (Excel’s Unicode text)',
      'utf-16be': 'UTF-16, big-endian',
      'windows-1250': 'Central European',
      'windows-1251': 'Cyrillic',
      'windows-1253': 'Greek',
      'windows-1254': 'Turkish',
      macintosh: 'Western European (older Macs)',
      shift_jis: 'Japanese',
      gb18030: 'Chinese, simplified',
      big5: 'Chinese, traditional',
      'euc-kr': 'Korean',
    },
  },
  {
    option: 'delimiter',
    label: 'Separator',
    entries: { '': 'Choose…', ',': 'Comma', ';': 'Semicolon', tab: 'Tab', '|': 'Vertical bar' },
  },
  {
    option: 'decimal',
    label: 'Decimal mark',
    entries: { '': 'Choose…', '.': 'Point, as in 1.5', ',': 'Comma, as in 1,5' },
  },
  {
    option: 'dateOrder',
    label: 'Order of dates',
    entries: {
      '': 'Choose…',
      dmy: 'Day first, as in 31/12/2024',
      mdy: 'Month first, as in 12/31/2024',
      ymd: 'Year first, as in 24/12/31',
    },
  },
  { option: 'missing', label: 'Words for a blank: separate them with commas, then press Enter' },
];

export interface ReadingChoices {
  /** What the reader has chosen. */
  options(): ReadOptions;
  /** Shows the controls of these options, beside those that are shown already. */
  offer(options: readonly string[]): void;
  /** Forgets the choices. One file's encoding could silently misread the next file. */
  reset(): void;
}

export function readingChoices(parent: HTMLElement, onChange: () => void): ReadingChoices {
  const controls = CONTROLS.map(({ option, label, entries }) => {
    const listed = Object.entries(entries ?? {}).map(([value, text]) => new Option(text, value));
    const control = element(entries ? 'select' : 'input', '', ...listed) as HTMLInputElement;
    control.id = `read-${option}`;
    return {
      option,
      control,
      field: Object.assign(element('label', 'choice', label, control), { hidden: true }),
    };
  });
  parent.append(...controls.map(({ field }) => field));
  parent.addEventListener('change', onChange);
  return {
    options: () =>
      Object.fromEntries(
        controls
          .filter(({ control }) => control.value)
          .map(({ option, control: { value } }) => [option, option === 'missing' ? value.split(',') : value]),
      ),
    offer(options) {
      for (const { option, field } of controls) if (options.includes(option)) field.hidden = false;
    },
    reset() {
      for (const { control, field } of controls) {
        control.value = '';
        field.hidden = true;
      }
    },
  };
}

// The codes that make a treatment of prostate cancer "aggressive". The ELR paper names the treatments and lists
// no codes, so these are a compilation; docs/reference/clinical.md gives its sources.

import { ElrError } from '../../core/errors.js';
import { describeCell, findColumn } from '../../data/columns.js';
import type { Table } from '../../data/table.js';
import { CODE_SYSTEMS, type CodeSystem, expandRanges, tidyCode } from './codes.js';

export interface TreatmentCode {
  readonly treatment: string;
  readonly system: CodeSystem;
  readonly code: string;
}

const RANGES: Record<string, Partial<Record<CodeSystem, string>>> = {
  surgery: { hcpcs: '55810 55812 55815 55840 55842 55845 55866', 'icd9-procedure': '605' },
  'external-beam': {
    hcpcs:
      '77373 77385-77386 77401-77404 77406-77409 77411-77414 77416 77418-77420 77425 77427 77430-77431 77435 77520 77522-77523 77525 G0339-G0340 G6003-G6016',
  },
  brachytherapy: { hcpcs: '55859-55860 55862 55865 55875 77772 77776-77778 77781-77787 77799' },
  'radiation-unspecified': { 'icd9-procedure': '9220-9229', icd9: 'V580 V661 V671' },
  cryotherapy: { hcpcs: '55873', 'icd9-procedure': '6062' },
  hormone: { hcpcs: '54520 J1950 J3315 J9202 J9217-J9219 J9225', 'icd9-procedure': '6241-6242' },
};

export const builtInTreatments = (): TreatmentCode[] =>
  Object.entries(RANGES).flatMap(([treatment, systems]) =>
    Object.entries(systems).flatMap(([system, ranges]) =>
      expandRanges(ranges).map((code) => ({ treatment, system: system as CodeSystem, code })),
    ),
  );

/** A user's table, with the columns `treatment`, `system` and `code`. */
export async function readTreatments(table: Table): Promise<TreatmentCode[]> {
  const columns = ['treatment', 'system', 'code'].map((name) =>
    findColumn(table, name, 'in the treatment codes'),
  );
  const found: TreatmentCode[] = [];
  for await (const batch of table.batches()) {
    const cells = columns.map((column) => batch.cells(column));
    for (let row = 0; row < batch.rows; row++) {
      const [treatment, named, written] = cells.map((column) => String(column[row] ?? ''));
      const refuse = (at: number, wanted: string): ElrError =>
        new ElrError(
          'BAD_VALUE',
          `${describeCell(batch, columns[at], table.names[columns[at]], row)}, not ${wanted}.`,
        );
      const system = CODE_SYSTEMS.find((name) => name === named.toLowerCase().replace('-diagnosis', ''));
      if (!treatment) throw refuse(0, "a treatment's name");
      if (!system) throw refuse(1, `one of ${CODE_SYSTEMS.join(', ')}`);
      const code = tidyCode(written, system);
      if (!code) throw refuse(2, `a code of ${system}`);
      found.push({ treatment, system, code });
    }
  }
  if (found.length === 0) throw new ElrError('BAD_DATA', 'The table of treatment codes has no rows.');
  return found;
}

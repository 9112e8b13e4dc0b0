// The patients of the CML study, for its table of characteristics.
import { findSources, type Layout, readPatients } from '../../clinical/cml/patients.js';
import { FORMULAS, scoreOf } from '../../clinical/cml/scores.js';
import type { CmlStudy } from '../../clinical/cml/study.js';
import { openData } from '../../data/memory-table.js';
import type { Table } from '../../data/table.js';
import type { Cohort } from '../../validation/cohort.js';
import { cohortOf } from './cohort.js';

/** Those with both measurements, in the study's units. A patient with no risk group counts as left out. */
export async function cmlCohort(table: Table, layout: Layout, { columns }: CmlStudy): Promise<Cohort> {
  const sources = findSources(table, FORMULAS.eutos.needs, layout);
  const rows: object[] = [];
  for await (const batch of table.batches()) {
    const labels = columns.risk === undefined ? undefined : batch.cells(table.names.indexOf(columns.risk));
    readPatients(table, sources, batch).forEach((patient, row) => {
      const group = scoreOf('eutos', patient)?.group;
      const risk = labels ? labels[row] : group;
      if (group) rows.push({ 'basophils, %': patient.basophils, 'spleen, cm': patient.spleen, risk });
    });
  }
  return cohortOf((await openData(rows)).table, { target: 'risk' });
}

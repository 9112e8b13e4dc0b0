// From patient, registry and claims files to one analysis table.
import { ElrError, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { sum } from '../../linalg/matrix.js';
import type { Warn } from '../../tasks/evaluation.js';
import { type CodeSystem, unknownCodesWarning } from '../codes/codes.js';
import { groupingOf, inOrder, scorerOf, withHierarchy } from '../codes/indices.js';
import { builtInTreatments } from '../codes/treatments.js';
import { type Analysis, type ColumnValues, isSimulated, PREFIXES, UNKNOWN } from './analysis.js';
import { NO_DATE } from './cells.js';
import { type ClaimCounts, type ClaimRows, type ClaimsFile, claimsReader } from './claims.js';
import { Codebook, type Family, IS_PROSTATE_CANCER } from './codebook.js';
import { applyEligibility, daysLived, dayText, followUpOf, MONTH_DAYS, type Step } from './eligibility.js';
import { ClaimFindings } from './findings.js';
import { findFileColumns, type InputFile } from './layout.js';
import { type CohortOptions, type CohortSettings, readCohortOptions } from './options.js';
import { type People, readPeople } from './people.js';
import { type FACTORS, noSharedIds, readRegistry } from './registry.js';

export interface CohortFiles {
  readonly patients: readonly InputFile[];
  /** Without one, the diagnosis is the first claim with prostate cancer. */
  readonly registry?: InputFile;
  readonly claims: readonly ClaimsFile[];
}

export interface CohortSummary {
  readonly simulated: boolean;
  readonly settings: CohortSettings;
  readonly steps: readonly Step[];
  readonly men: number;
  readonly meanAge: number;
  /** The deaths during follow-up. */
  readonly deaths: number;
  readonly treated: number;
  readonly withoutClaims: number;
  /** How many columns of flags start with each prefix. */
  readonly flags: Readonly<Record<string, number>>;
  readonly claims: readonly ClaimCounts[];
  /** How often each unknown code was met, by system. */
  readonly unknownCodes: Partial<Record<CodeSystem, Record<string, number>>>;
  readonly warnings: readonly Warning[];
}

/** With fewer procedure or service codes than this, most of them could be unknown by chance. */
const FEW_CODES = 20;

/** The families of flag columns. The comorbidity index's comes first. */
function familiesOf(
  { index, system }: CohortSettings,
  { groups, ccs, ccsProcedures }: CohortOptions,
): Family[] {
  const family = (prefix: keyof typeof PREFIXES, ...[by, of]: Parameters<typeof groupingOf>): Family => ({
    prefix: PREFIXES[prefix],
    system: of,
    grouping: groupingOf(by, of),
  });
  const procedures = `${system}-procedure` as const;
  const families = [family(index === 'charlson' ? index : 'elixhauser', index, system)];
  if (groups === false) return families;
  families.push(family(ccs ? 'ccs' : 'stems', ccs ?? 'three-digit', system));
  if (ccsProcedures) families.push(family('ccsProcedures', ccsProcedures, procedures));
  else if (!ccs) families.push(family('procedureStems', 'three-digit', procedures));
  return families;
}

function warnOfGaps({ has }: People, files: CohortFiles, { groups, ccs }: CohortOptions, warn: Warn): void {
  const notes = [
    [
      'no-registry',
      !files.registry,
      'With no registry, the diagnosis is the first claim with prostate cancer, although the cancer may be older than that, and there are no tumour factors.',
    ],
    [
      'no-enrolment',
      !has.enrolment,
      'The patient files have no enrolment (enrolled_from or enrolled_months), so it was not checked.',
    ],
    [
      'three-digit-groups',
      groups !== false && !ccs,
      `With no CCS table (${optionName('ccs')}), diagnoses are grouped by three-digit ICD category, which is not the paper's grouping.`,
    ],
  ] as const;
  for (const [code, applies, message] of notes) if (applies) warn({ code, message });
}

function checkClaims(
  claims: readonly ClaimCounts[],
  book: Codebook,
  warn: Warn,
): CohortSummary['unknownCodes'] {
  for (const { name, rows, unmatched, undated } of claims) {
    if (rows === 0) warn({ code: 'empty-claims', value: name, message: `${name} has no claims.` });
    else if (unmatched === rows) throw noSharedIds(name);
    const note = (code: string, value: number, why: string): void => {
      if (value > 0) warn({ code, value, message: `Rows of ${name} left out because ${why}: ${value}.` });
    };
    note('unmatched-claims', unmatched, 'no patient has their id');
    note('undated-claims', undated, 'they have no date');
  }
  const found: CohortSummary['unknownCodes'] = {};
  for (const system of book.systems) {
    const { codes, unknown } = book.tally(system);
    if (unknown.size === 0) continue;
    const warning = unknownCodesWarning(unknown, system);
    const isDiagnosis = system === book.systems[0];
    if (2 * Number(warning.value) > codes && (isDiagnosis || codes >= FEW_CODES)) {
      const causes = `Were they saved as numbers${system === 'hcpcs' ? '' : `, or is ${optionName('system')} wrong`}?`;
      throw new ElrError('BAD_DATA', `Most ${system} codes are not understood. ${causes} ${warning.message}`);
    }
    warn(warning);
    found[system] = Object.fromEntries(unknown);
  }
  return found;
}

/** The index gets a column for every category. Other families get one only for a category that some man has. */
function flagColumns(
  men: readonly number[],
  findings: ClaimFindings,
  book: Codebook,
  families: Family[],
  settings: CohortSettings,
) {
  const byNumber = book.flags.map((): Uint8Array | undefined => undefined);
  findings.forEachFlag(men, (row, flag) => {
    byNumber[flag] ??= new Uint8Array(men.length);
    byNumber[flag][row] = 1;
  });
  const columns = new Map<string, ColumnValues>();
  for (const family of families) {
    const met = new Map<string, Uint8Array>();
    byNumber.forEach((values, flag) => {
      if (values && book.flags[flag].family === family) met.set(book.flags[flag].category, values);
    });
    const categories = family.grouping.categories ?? inOrder(new Set(met.keys()), family.grouping);
    for (const category of categories)
      columns.set(family.prefix + category, met.get(category) ?? new Uint8Array(men.length));
  }
  const { index, hierarchy, score } = settings;
  if (!hierarchy && !score) return columns;
  const scoreOf = scorerOf(index, score);
  const [{ prefix, grouping }] = families;
  const categories = grouping.categories ?? [];
  const own = categories.map((category) => columns.get(prefix + category) as Uint8Array);
  const scores = Float64Array.from(men, (_, row) => {
    const found = categories.filter((_, at) => own[at][row]);
    const kept = withHierarchy(found, index);
    for (const category of hierarchy ? found : [])
      (columns.get(prefix + category) as Uint8Array)[row] = Number(kept.includes(category));
    return scoreOf(kept);
  });
  return score ? columns.set(`score_${score}`, scores) : columns;
}

function manColumns(
  people: People,
  men: readonly number[],
  factors: readonly (typeof FACTORS)[number][],
  settings: CohortSettings,
) {
  const { ids, diagnosis, tumour } = people;
  const followUp = followUpOf(people, settings);
  const [months, died, ages] = [0, 1, 2].map(() => new Float64Array(men.length));
  const dates = new Map<number, string>();
  men.forEach((man, row) => {
    const own = followUp(man);
    months[row] = Math.round((1000 * own.days) / MONTH_DAYS) / 1000;
    died[row] = Number(own.died);
    ages[row] = people.ageAtDiagnosis(man);
    if (!dates.has(diagnosis[man])) dates.set(diagnosis[man], dayText(diagnosis[man]));
  });
  return new Map<string, ColumnValues>([
    ['id', men.map((man) => ids[man])],
    ['diagnosis_date', men.map((man) => dates.get(diagnosis[man]) as string)],
    ['months', months],
    ['died', died],
    ['age', ages],
    ...factors.map((factor): [string, ColumnValues] => [
      factor,
      factor === 'psa' || factor === 'gleason'
        ? new Float64Array(men.map((man) => tumour[man]?.[factor] ?? NaN))
        : men.map((man) => tumour[man]?.[factor] ?? UNKNOWN),
    ]),
  ]);
}

/** Reads each claims file once, or twice if there is no registry. Memory grows only with the patients. */
export async function buildCohort(
  files: CohortFiles,
  options: CohortOptions = {},
): Promise<{ analysis: Analysis; summary: CohortSummary }> {
  const settings = readCohortOptions(options);
  const { onProgress, onWarning, layout } = options;
  const warnings: Warning[] = [];
  const warn: Warn = (warning) => {
    warnings.push(warning);
    onWarning?.(warning);
  };
  if (settings.score) scorerOf(settings.index, settings.score);
  const families = familiesOf(settings, options);
  const treatments =
    options.treatments ?? builtInTreatments().filter(({ system }) => !settings.paper || system === 'hcpcs');
  const book = new Codebook(settings.system, families, treatments, settings.exclude);
  const claimColumns = findFileColumns('claims', files.claims, options);

  onProgress?.('reading the patients', 0);
  const people = await readPeople(files.patients, findFileColumns('patients', files.patients, options));
  const { diagnosis } = people;
  if (settings.excludeManagedCare && !people.has.managedCare)
    throw new ElrError(
      'MISSING_COLUMN',
      `${optionName('excludeManagedCare')} needs enrolment and managed_care in every patient file.`,
    );
  const readers = files.claims.map((file, at) => claimsReader(file, claimColumns[at], people, book));
  async function pass(verb: string, visit: (rows: ClaimRows) => void): Promise<ClaimCounts[]> {
    const counts: ClaimCounts[] = [];
    book.resetCounts();
    for (const [at, read] of readers.entries()) {
      const report = (rows: number): void => onProgress?.(`${verb} ${files.claims[at].name}`, rows);
      report(0);
      counts.push(await read(visit, report));
    }
    return counts;
  }

  let factors: (typeof FACTORS)[number][] = [];
  if (files.registry) {
    const [columns] = findFileColumns('registry', [files.registry], options);
    factors = await readRegistry(files.registry, columns, people, layout?.unknown, warn);
  } else {
    const counts = await pass('finding diagnoses in', ({ who, days, codes }) => {
      for (const column of codes)
        for (let row = 0; row < who.length; row++)
          if (book.kinds[column[row]] & IS_PROSTATE_CANCER && who[row] >= 0)
            diagnosis[who[row]] = Math.min(diagnosis[who[row]], days[row]);
    });
    // If the codes cannot be understood, say so now, or the error would be that nobody has cancer.
    checkClaims(counts, book, () => {});
  }
  warnOfGaps(people, files, options, warn);
  const { eligible, steps } = applyEligibility(people, settings, files.registry !== undefined);

  const diagnoses = new Int32Array(diagnosis.length).fill(NO_DATE);
  for (const at of eligible) diagnoses[at] = diagnosis[at];
  const findings = new ClaimFindings(diagnoses, book, settings);
  const claims = await pass('reading', (rows) => findings.take(rows));
  const unknownCodes = checkClaims(claims, book, warn);

  const columns = manColumns(people, eligible, factors, settings);
  const treatment = eligible.map((at) => findings.treatmentOf(at, daysLived(people, at)));
  columns.set(
    'treatment',
    treatment.map((name) => name ?? 'none'),
  );
  columns.set('aggressive', new Uint8Array(treatment.map((name) => Number(name !== undefined))));
  const flags = flagColumns(eligible, findings, book, families, settings);
  const analysis = { rows: eligible.length, columns: new Map([...columns, ...flags]) };
  const total = (name: string): number => sum(columns.get(name) as Float64Array);
  const summary = {
    simulated: isSimulated(analysis),
    settings,
    steps,
    men: eligible.length,
    meanAge: total('age') / eligible.length,
    deaths: total('died'),
    treated: total('aggressive'),
    withoutClaims: eligible.filter((at) => !findings.hasClaims[at]).length,
    flags: Object.fromEntries(
      families.map(({ prefix }) => [
        prefix,
        [...flags.keys()].filter((name) => name.startsWith(prefix)).length,
      ]),
    ),
    claims,
    unknownCodes,
    warnings,
  };
  return { analysis, summary };
}

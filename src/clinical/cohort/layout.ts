// Which columns of the patient, registry and claims files hold what.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import {
  checkOptions,
  either,
  LABEL,
  NAME,
  NAMES,
  OBJECT,
  oneOf,
  type Rule,
  rule,
} from '../../core/options.js';
import { findColumn } from '../../data/columns.js';
import type { Table } from '../../data/table.js';

/** The columns that are looked for when the user names none. `#` stands for any number, or for none. */
const PLAIN = {
  patients: {
    id: 'id',
    birth: 'birth_date',
    death: 'death_date',
    sex: 'sex',
    lastSeen: 'last_seen',
    enrolledFrom: 'enrolled_from',
    enrolledTo: 'enrolled_to',
    year: 'year',
    enrolledMonths: 'enrolled_months',
    managedCare: 'managed_care',
  },
  registry: {
    id: 'id',
    date: 'diagnosis_date',
    site: 'site',
    stage: 'stage',
    psa: 'psa',
    gleason: 'gleason',
    pap: 'pap',
  },
  claims: {
    id: 'id',
    date: 'date',
    source: 'source',
    claim: 'claim',
    diagnoses: ['diagnosis#', 'diagnosis_#'],
    procedures: ['procedure#', 'procedure_#'],
    hcpcs: ['hcpcs#', 'hcpcs_#'],
    code: 'code',
    codeType: 'code_type',
  },
};

export type FileKind = keyof typeof PLAIN;
type Role<Kind extends FileKind> = keyof (typeof PLAIN)[Kind] & string;
/** `null` turns a role off. */
type Names = string | readonly string[] | null;

/** A column map. It need only have what differs from the plain layout, or from a preset. */
export type Layout = { readonly [Kind in FileKind]?: Partial<Record<Role<Kind>, Names>> } & {
  /** How the registry writes an unknown value, besides the usual ways: 999, say. */
  readonly unknown?: Partial<Record<'stage' | 'psa' | 'gleason' | 'pap', readonly (string | number)[]>>;
};

export const PRESETS = {
  synpuf: {
    patients: {
      id: 'DESYNPUF_ID',
      birth: 'BENE_BIRTH_DT',
      death: 'BENE_DEATH_DT',
      sex: 'BENE_SEX_IDENT_CD',
      enrolledMonths: ['BENE_HI_CVRAGE_TOT_MONS', 'BENE_SMI_CVRAGE_TOT_MONS'],
      managedCare: 'BENE_HMO_CVRAGE_TOT_MONS',
    },
    registry: { id: ['DESYNPUF_ID', 'id'] },
    claims: {
      id: 'DESYNPUF_ID',
      date: 'CLM_FROM_DT',
      claim: 'CLM_ID',
      diagnoses: 'ICD9_DGNS_CD_#',
      // The other procedure columns of this data hold diagnoses.
      procedures: 'ICD9_PRCDR_CD_1',
      hcpcs: 'HCPCS_CD_#',
    },
  },
} satisfies Record<string, Layout>;

const SEVERAL = ['enrolledMonths', 'diagnoses', 'procedures', 'hcpcs'];
const VALUES = rule('an array of values', (value) => Array.isArray(value) && value.every(LABEL.test));
const rulesFor = (names: readonly string[], of: (name: string) => Rule): Record<string, Rule> =>
  Object.fromEntries(names.map((name) => [name, of(name)]));

export function checkLayout(layout: Layout): void {
  checkOptions(
    layout,
    rulesFor([...Object.keys(PLAIN), 'unknown'], () => OBJECT),
    'the column map',
  );
  const names = (role: string): Rule => either(NAME, ...(SEVERAL.includes(role) ? [NAMES] : []), oneOf(null));
  for (const [kind, roles] of Object.entries(PLAIN))
    checkOptions(
      layout[kind as FileKind] ?? {},
      rulesFor(Object.keys(roles), names),
      `the column map's "${kind}"`,
    );
  const factors = rulesFor(['stage', 'psa', 'gleason', 'pap'], () => VALUES);
  checkOptions(layout.unknown ?? {}, factors, `the column map's "unknown"`);
}

export interface InputFile {
  readonly name: string;
  readonly table: Table;
}

export interface Columns<Kind extends FileKind> {
  all(role: Role<Kind>): number[];
  optional(role: Role<Kind>): number | undefined;
  required(role: Role<Kind>): number;
}

const fold = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s_.-]+/g, '_');

function matching({ names }: Table, wanted: Names): number[] {
  const patterns = [wanted ?? []].flat().map((name) => {
    const literal = fold(name).replace(/[\\^$*+?()[\]{}|]/g, '\\$&');
    return new RegExp(`^${literal.replaceAll('#', '(?:\\d*|#)')}$`);
  });
  return names.flatMap((name, at) => (patterns.some((pattern) => pattern.test(fold(name))) ? at : []));
}

/** Finds the columns of some files of one kind. A name that the user gave must be in at least one of them. */
export function findFileColumns<Kind extends FileKind>(
  kind: Kind,
  files: readonly InputFile[],
  { preset, layout }: { readonly preset?: keyof typeof PRESETS; readonly layout?: Layout },
): Columns<Kind>[] {
  const given = (layout?.[kind] ?? {}) as Record<string, Names>;
  const names = { ...PLAIN[kind], ...(preset && PRESETS[preset][kind]), ...given } as Record<string, Names>;
  const lacking = ({ name, table }: InputFile, role: string, wanted: string): ElrError => {
    let text = `The data has no column ${quote(wanted)}.`;
    try {
      findColumn(table, wanted, `${kind}.${role} in the column map, ${optionName('layout')}`);
    } catch (error) {
      text = (error as Error).message;
    }
    return new ElrError('MISSING_COLUMN', name + text.slice('The data'.length));
  };
  for (const [role, wanted] of Object.entries(given))
    for (const name of [wanted ?? []].flat())
      if (files.length > 0 && files.every(({ table }) => matching(table, name).length === 0))
        throw lacking(files[0], role, name);
  return files.map((file) => {
    const all = (role: string): number[] => matching(file.table, names[role]);
    return {
      all,
      optional: (role) => all(role).at(0),
      required(role) {
        const [column] = all(role);
        if (column === undefined) throw lacking(file, role, [names[role] ?? role].flat()[0]);
        return column;
      },
    };
  });
}

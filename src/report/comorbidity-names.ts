// The comorbidities of Elixhauser's and Charlson's indices, as a clinician would name them.
import { PREFIXES } from '../clinical/cohort/analysis.js';

const NAMES: Readonly<Record<string, string>> = {
  aids: 'AIDS or HIV',
  alcohol: 'Alcohol abuse',
  blane: 'Blood loss anaemia',
  canc: 'Cancer',
  carit: 'Cardiac arrhythmia',
  cevd: 'Cerebrovascular disease',
  chf: 'Congestive heart failure',
  coag: 'Coagulopathy',
  cpd: 'Chronic pulmonary disease',
  dane: 'Deficiency anaemia',
  dementia: 'Dementia',
  depre: 'Depression',
  diab: 'Diabetes without complications',
  diabc: 'Diabetes with complications',
  diabunc: 'Diabetes without complications',
  diabwc: 'Diabetes with complications',
  drug: 'Drug abuse',
  fed: 'Fluid and electrolyte disorders',
  hp: 'Hemiplegia or paraplegia',
  hyp: 'Hypertension',
  hypc: 'Hypertension with complications',
  hypothy: 'Hypothyroidism',
  hypunc: 'Hypertension without complications',
  ld: 'Liver disease',
  lymph: 'Lymphoma',
  metacanc: 'Metastatic cancer',
  mi: 'Myocardial infarction',
  mld: 'Mild liver disease',
  msld: 'Moderate or severe liver disease',
  obes: 'Obesity',
  ond: 'Other neurological disorders',
  para: 'Paralysis',
  pcd: 'Pulmonary circulation disorders',
  psycho: 'Psychoses',
  pud: 'Peptic ulcer disease',
  pvd: 'Peripheral vascular disease',
  rend: 'Renal disease',
  rf: 'Renal failure',
  rheumd: 'Rheumatic disease',
  solidtum: 'Solid tumour without metastasis',
  valv: 'Valvular disease',
  wloss: 'Weight loss',
};

/** Such as "Renal failure (elix_rf)". A column that is not a comorbidity has none. */
export function comorbidityName(column: string): string | undefined {
  const prefix = [PREFIXES.elixhauser, PREFIXES.charlson].find((start) => column.startsWith(start));
  if (prefix === undefined) return undefined;
  const key = column.slice(prefix.length);
  return Object.hasOwn(NAMES, key) ? `${NAMES[key]} (${column})` : column;
}

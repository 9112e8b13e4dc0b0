// Charlson's categories, as ranges of the prefixes that their codes start with.

/** Quan et al., Med Care 2005;43:1130: enhanced ICD-9-CM. */
export const CHARLSON_ICD9 = {
  mi: '410 412',
  chf: '39891 40201 40211 40291 40401 40403 40411 40413 40491 40493 4254-4259 428',
  pvd: '0930 4373 440-441 4431-4439 4471 5571 5579 V434',
  cevd: '36234 430-438',
  dementia: '290 2941 3312',
  cpd: '4168-4169 490-505 5064 5081 5088',
  rheumd: '4465 7100-7104 7140-7142 7148 725',
  pud: '531-534',
  mld: '07022-07023 07032-07033 07044 07054 0706 0709 570-571 5733-5734 5738-5739 V427',
  diab: '2500-2503 2508-2509',
  diabwc: '2504-2507',
  hp: '3341 342-343 3440-3446 3449',
  rend: '40301 40311 40391 40402-40403 40412-40413 40492-40493 582 5830-5837 585-586 5880 V420 V451 V56',
  canc: '140-172 174-195 200-208 2386',
  msld: '4560-4562 5722-5728',
  metacanc: '196-199',
  aids: '042-044',
};

/** The same paper's ICD-10. */
export const CHARLSON_ICD10 = {
  mi: 'I21-I22 I252',
  chf: 'I099 I110 I130 I132 I255 I420 I425-I429 I43 I50 P290',
  pvd: 'I70-I71 I731 I738-I739 I771 I790 I792 K551 K558-K559 Z958-Z959',
  cevd: 'G45-G46 H340 I60-I69',
  dementia: 'F00-F03 F051 G30 G311',
  cpd: 'I278-I279 J40-J47 J60-J67 J684 J701 J703',
  rheumd: 'M05-M06 M315 M32-M34 M351 M353 M360',
  pud: 'K25-K28',
  mld: 'B18 K700-K703 K709 K713-K715 K717 K73-K74 K760 K762-K764 K768-K769 Z944',
  diab: 'E100-E101 E106 E108-E111 E116 E118-E121 E126 E128-E131 E136 E138-E141 E146 E148-E149',
  diabwc: 'E102-E105 E107 E112-E115 E117 E122-E125 E127 E132-E135 E137 E142-E145 E147',
  hp: 'G041 G114 G801-G802 G81-G82 G830-G834 G839',
  rend: 'I120 I131 N032-N037 N052-N057 N18-N19 N250 Z490-Z492 Z940 Z992',
  canc: 'C00-C26 C30-C34 C37-C41 C43 C45-C58 C60-C76 C81-C85 C88 C90-C97',
  msld: 'I850 I859 I864 I982 K704 K711 K721 K729 K765-K767',
  metacanc: 'C77-C80',
  aids: 'B20-B22 B24',
};

/** Each milder category, and the one that supersedes it. */
export const CHARLSON_HIERARCHY = { mld: 'msld', diab: 'diabwc', canc: 'metacanc' };

/** Charlson et al., J Chronic Dis 1987;40:373. */
export const CHARLSON_1987 = {
  mi: 1,
  chf: 1,
  pvd: 1,
  cevd: 1,
  dementia: 1,
  cpd: 1,
  rheumd: 1,
  pud: 1,
  mld: 1,
  diab: 1,
  diabwc: 2,
  hp: 2,
  rend: 2,
  canc: 2,
  msld: 3,
  metacanc: 6,
  aids: 6,
};

/** Quan et al., Am J Epidemiol 2011;173:676. The other categories weigh 0. */
export const QUAN_2011 = {
  chf: 2,
  dementia: 2,
  cpd: 1,
  rheumd: 1,
  mld: 2,
  diabwc: 1,
  hp: 2,
  rend: 1,
  canc: 2,
  msld: 4,
  metacanc: 6,
  aids: 4,
};

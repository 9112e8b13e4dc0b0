// Types for parts of Flechette.
// Its own entry point decodes only whole files. The build bundles these parts, so their version is fixed.
declare module '@uwdata/flechette/src/compression.js' {
  export { setCompressionCodec } from '@uwdata/flechette';
}
declare module '@uwdata/flechette/src/decode/block.js' {
  export * from '@uwdata/flechette/dist/types/decode/block.js';
}
declare module '@uwdata/flechette/src/decode/dictionary-batch.js' {
  export * from '@uwdata/flechette/dist/types/decode/dictionary-batch.js';
}
declare module '@uwdata/flechette/src/decode/record-batch.js' {
  export * from '@uwdata/flechette/dist/types/decode/record-batch.js';
}
declare module '@uwdata/flechette/src/decode/schema.js' {
  export * from '@uwdata/flechette/dist/types/decode/schema.js';
}
declare module '@uwdata/flechette/src/decode/table-from-ipc.js' {
  export * from '@uwdata/flechette/dist/types/decode/table-from-ipc.js';
}
declare module '@uwdata/flechette/src/util/read.js' {
  export * from '@uwdata/flechette/dist/types/util/read.js';
}

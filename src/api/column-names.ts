// Types that check the column names in a call's options against the type of its rows. None of this exists at run time.
// A name is refused only when it is known to be wrong, so rows of unknown shape and names held in a `string` pass.
import type { Data } from '../data/memory-table.js';

/**
 * Any data. If its rows are typed objects, the compiler infers their keys as `Key`. Inferring the keys, and not the type
 * of the row, gathers those of every member of a union, and uses the constraint of a caller's own type parameter.
 */
export type DataWithKeys<Key extends PropertyKey> =
  | Data
  | readonly Record<Key, unknown>[]
  | (() => Iterable<Record<Key, unknown>> | AsyncIterable<Record<Key, unknown>>);

/** The options that name columns of the data. */
type ColumnOption =
  | 'by'
  | 'categorical'
  | 'entry'
  | 'event'
  | 'features'
  | 'group'
  | 'id'
  | 'ignore'
  | 'orderBy'
  | 'origin'
  | 'score'
  | 'splines'
  | 'target'
  | 'time'
  | 'weights';

/** A name without its letter case and spaces, which `findColumn` forgives too. */
type Folded<Name extends string> = Name extends `${infer Start} ${infer Rest}`
  ? Folded<`${Start}${Rest}`>
  : Lowercase<Name>;

type ColumnOf<Key> = Key extends string | number ? `${Key}` : never;

/** A column, or one inside it, such as `lab.ldl` or `emb[0]`. */
type Within<Column extends string> = Column | `${Column}${'.' | '['}${string}`;

/** Those of the names that are single literals, and not `string` or a pattern such as `lab_${number}`. */
type Literal<Name extends string> = Name extends unknown
  ? Record<never, never> extends Record<Name, unknown>
    ? never
    : Name
  : never;

/** Those of the names that match no column. A column may itself be written as `lab.ldl`, which `lab` then selects. */
type Unknown<Name extends string, Column extends string> = Name extends unknown
  ? Folded<Name> extends Within<Folded<Column>>
    ? never
    : [Extract<Column, Within<Name>>] extends [never]
      ? Name
      : never
  : never;

/**
 * What a column's name may be: any string while no name is wrong, and otherwise a list of the columns, from which the
 * compiler words its error and its "Did you mean". `${Name}` collects the literals that the call gives, and nothing from a `string`.
 */
type Allowed<Column extends string, Name extends string> = [Literal<Column>] extends [never]
  ? string
  : [Unknown<Literal<Name>, Column>] extends [never]
    ? string
    : Column | Exclude<`${Name}`, Unknown<Literal<Name>, Column>>;

/** A list of each row's value must be an object, since any string would pass for an `ArrayLike`. */
type WithNames<Value, Name> = Value extends string
  ? Name
  : Value extends readonly string[]
    ? readonly Name[]
    : Value extends ArrayLike<unknown>
      ? Value & object
      : Value;

/** `Options`, in which each column name that is written out must belong to rows with the keys `Key`. */
export type WithColumns<Options, Key extends PropertyKey, Name extends string> = {
  [Option in keyof Options]: Option extends ColumnOption
    ? WithNames<Options[Option], Allowed<NoInfer<ColumnOf<Key>>, Name>>
    : Options[Option];
};

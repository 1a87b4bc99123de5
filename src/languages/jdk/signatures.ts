import type { Long } from '../../values/value.js';

/** The JavaScript representation of each Java type, by id. Each file that defines a class adds it to this interface. */
export interface Held {
  void: unknown;
  boolean: boolean;
  byte: number;
  short: number;
  char: number;
  int: number;
  long: Long;
  float: number;
  double: number;
  'byte[]': Int8Array;
  Object: unknown;
  String: string;
  Boolean: boolean;
  Double: number;
}

type HeldAs<Id> = Id extends keyof Held
  ? Held[Id]
  : Id extends `${infer Inner}=`
    ? HeldAs<Inner> | undefined
    : Id extends `${infer Inner}?`
      ? HeldAs<Inner> | null
      : Id extends `${infer Element}[]` | `${infer Element}...`
        ? HeldAs<Element>[]
        : unknown;

type Arguments<List> = List extends ''
  ? []
  : List extends `${infer First},${infer Rest}`
    ? [HeldAs<First>, ...Arguments<Rest>]
    : [HeldAs<List>];

type ArgumentsIn<Rest> = Rest extends `${string}(${infer List})` ? Arguments<List> : [];

type Implementation<Self, Signature> = Signature extends `new(${infer List})`
  ? (...values: Arguments<List>) => Self
  : Signature extends `static ${infer Result} ${infer Rest}`
    ? (...values: ArgumentsIn<Rest>) => HeldAs<Result> | null
    : Signature extends `${infer Result} ${infer Rest}`
      ? (self: Self, ...values: ArgumentsIn<Rest>) => HeldAs<Result> | null
      : never;

export type Implementations<Self, Signatures extends string> = { [Each in Signatures]: Implementation<Self, Each> };

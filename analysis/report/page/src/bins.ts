// Groups the rows along a column: a bin for each value where there are few, and equal bins where there are many.
import { type Axis, padded } from "./chart";
import type { Column } from "./data";
import { title } from "./format";
import { extent } from "./model";

export interface Bins {
  centres: number[];
  /** One more than the centres. */
  edges: number[];
  exact: boolean;
  /** -1 for NaN. */
  of: (value: number) => number;
}

const distinctValues = new WeakMap<Column, number[]>();

export function distinct(column: Column): number[] {
  let values = distinctValues.get(column);
  if (!values) {
    values = [...new Set(column.values)].filter(Number.isFinite).sort((a, b) => a - b);
    distinctValues.set(column, values);
  }
  return values;
}

/** Whether the values are positive and so crowded at the low end that only a logarithmic axis shows them. */
export function isLogarithmic(column: Column): boolean {
  const values = distinct(column);
  const greatest = values[values.length - 1];
  const middle = values[(values.length - 1) >> 1];
  return values.length > 2 && values[0] > 1e-18 && greatest >= 50 * values[0] && middle < 0.15 * greatest;
}

export function axisOf(column: Column, rows: number[], other?: Column, logarithmic = false): Axis {
  const [low, high] = extent(rows, column.values, other?.values ?? []);
  const whole = distinct(column).every(Number.isInteger);
  if (logarithmic && low > 0) return { title: title(column), range: [low / 1.3, high * 1.3], logarithmic };
  const range = column.labels ? ([low - 0.5, high + 0.5] as [number, number]) : padded([low, high]);
  return { title: title(column), range, whole, labels: column.labels };
}

export function binsOf(column: Column, most: number, equal = false): Bins {
  const values = distinct(column);
  const [forth, back] = isLogarithmic(column) ? [Math.log, Math.exp] : [Number, Number];
  const places = values.map((value) => forth(value));
  const first = places[0];
  const last = places[places.length - 1];
  if (values.length <= (equal ? 1 : most)) {
    const between = places.slice(1).map((place, i) => (place + places[i]) / 2);
    const edges = between.length
      ? [2 * first - between[0], ...between, 2 * last - between[between.length - 1]]
      : [first - 0.5, first + 0.5];
    const index = new Map(values.map((value, i) => [value, i]));
    return {
      centres: values,
      edges: edges.map((at) => back(at)),
      exact: true,
      of: (value) => index.get(value) ?? -1,
    };
  }
  const width = (last - first) / most;
  return {
    centres: Array.from({ length: most }, (_, i) => back(first + (i + 0.5) * width)),
    edges: Array.from({ length: most + 1 }, (_, i) => back(first + i * width)),
    exact: false,
    of: (value) =>
      Number.isFinite(value) ? Math.min(Math.floor((forth(value) - first) / width), most - 1) : -1,
  };
}

export function group(rows: number[], count: number, binOf: (row: number) => number): number[][] {
  const groups = Array.from({ length: count }, (): number[] => []);
  for (const row of rows) groups[binOf(row)]?.push(row);
  return groups;
}

/** Leaves out NaN, and is NaN for nothing. */
export function mean(rows: number[], values: ArrayLike<number>): number {
  const finite = rows.filter((row) => Number.isFinite(values[row]));
  return finite.reduce((sum, row) => sum + values[row], 0) / finite.length;
}

// What the views share: the report, the rows that pass the filters, and the chosen variant.
import type { Column, Replay, Report } from "./data";
import { assignment } from "./format";

export class Model {
  readonly numbers;
  readonly statuses;
  /** The swept keys that differ between variants. Seeds only repeat the others, so they are not among them. */
  readonly keys: Column[];
  readonly inputs: Column[];
  readonly metrics: Column[];
  readonly allRows: number[];
  readonly replays = new Map<number, Replay>();
  rows: number[];
  chosen = 0;
  readonly whenFiltered: (() => void)[] = [];
  readonly whenChosen: ((byHand: boolean) => void)[] = [];

  constructor(readonly report: Report) {
    const { columns, replays } = report;
    this.numbers = columns[0].values;
    this.statuses = columns[1].values;
    this.inputs = columns.filter((column) => column.varies && ["swept", "parameter"].includes(column.role));
    const unseeded = this.inputs.filter((column) => column.name !== "seed");
    const swept = unseeded.filter((column) => column.role === "swept");
    this.keys = swept.length ? swept : unseeded;
    this.metrics = columns.filter((column) => column.role === "metric");
    this.rows = this.allRows = Array.from(this.numbers.keys());
    for (const replay of replays) this.replays.set(this.numbers.indexOf(replay.runs[0].variant), replay);
  }

  choose(row: number, byHand = true): void {
    this.chosen = row;
    for (const listener of this.whenChosen) listener(byHand);
  }

  filter(keep: (row: number) => boolean): void {
    this.rows = this.allRows.filter(keep);
    for (const listener of this.whenFiltered) listener();
  }

  /** The same column of the second file. */
  counterpart(column: Column): Column | undefined {
    return this.report.comparison?.columns.find((other) => other.name === column.name);
  }

  describe(row: number): string {
    const values = this.keys.slice(0, 4).map((key) => assignment(key, row));
    return `variant ${this.numbers[row]}${values.length ? ` (${values.join(", ")})` : ""}`;
  }

  /** The row with a replay that is most like this one in its keys, or in its metrics where there are none. */
  nearestReplayed(row: number): number | undefined {
    const distances = new Map([...this.replays.keys()].map((other) => [other, 0]));
    for (const { values } of this.keys.length ? this.keys : this.metrics) {
      const [low, high] = extent(this.allRows, values);
      for (const [other, sum] of distances)
        distances.set(other, sum + (((values[other] - values[row]) / (high - low)) ** 2 || 0));
    }
    return [...distances].sort((a, b) => a[1] - b[1])[0]?.[0];
  }
}

/** The least and greatest finite values in some rows of some arrays; [0, 1] if there are none. */
export function extent(rows: Iterable<number>, ...arrays: ArrayLike<number>[]): [number, number] {
  let low = Infinity;
  let high = -Infinity;
  for (const row of rows)
    for (const values of arrays)
      if (Number.isFinite(values[row])) {
        low = Math.min(low, values[row]);
        high = Math.max(high, values[row]);
      }
  return low <= high ? [low, high] : [0, 1];
}

// The table of variants, a page at a time, sorted by any column.
import { type Column, STATUSES } from "./data";
import { box, button, element, fill } from "./dom";
import { cell, title } from "./format";
import type { Model } from "./model";

const PAGE_ROWS = 15;

function columnsOf(model: Model): Column[] {
  const { columns, comparison } = model.report;
  const made = (name: string, values: ArrayLike<number>, labels: string[]): Column => ({
    name,
    unit: "",
    role: "parameter",
    varies: true,
    values: Float32Array.from(values),
    labels,
  });
  const paired = (column: Column) => {
    const other = model.counterpart(column);
    return other
      ? [column, other].map((side, i) => ({ ...side, name: `${side.name} ${"AB"[i]}` }))
      : [column];
  };
  return [
    columns[0],
    made(
      "replay",
      model.allRows.map((row) => Number(!model.replays.has(row))),
      ["▶", ""],
    ),
    ...paired(columns[1]),
    ...(comparison
      ? [
          made(
            "A and B",
            comparison.differs.map((differs) => 1 - differs),
            ["differ", ""],
          ),
        ]
      : []),
    ...(model.allRows.length > 1 ? model.inputs : columns.filter(({ role }) => role === "parameter")),
    ...model.metrics.flatMap(paired),
  ];
}

export class TableView {
  readonly root = element("section", { id: "variants" });
  private readonly columns: Column[];
  private sorted: Column;
  private falling = false;
  private rows: number[] = [];
  private first = 0;

  constructor(private readonly model: Model) {
    this.columns = columnsOf(model);
    this.sorted = this.columns[0];
    model.whenFiltered.push(() => this.sort());
    model.whenChosen.push((byHand) => {
      const place = this.rows.indexOf(model.chosen);
      this.show(byHand && place >= 0 ? place - (place % PAGE_ROWS) : this.first);
    });
    this.sort();
  }

  /** NaN goes last in both directions. */
  private sort(): void {
    const { values, labels, role } = this.sorted;
    const byText = labels && this.model.inputs.includes(this.sorted) && role !== "status";
    const compare = (a: number, b: number) => (byText ? labels[a].localeCompare(labels[b]) : a - b);
    const known = this.model.rows.filter((row) => !Number.isNaN(values[row]));
    known.sort((a, b) => (this.falling ? -1 : 1) * compare(values[a], values[b]));
    this.rows = known.concat(this.model.rows.filter((row) => Number.isNaN(values[row])));
    this.show(0);
  }

  private header(column: Column): HTMLElement {
    const active = column === this.sorted;
    const sort = () => {
      this.falling = active ? !this.falling : column.role === "status";
      this.sorted = column;
      this.sort();
    };
    const text = title(column) + (active ? (this.falling ? " ↓" : " ↑") : "");
    const ariaSort = active ? (this.falling ? "descending" : "ascending") : "none";
    return element("th", { scope: "col", ariaSort }, button(text, sort));
  }

  private line(row: number): HTMLElement {
    const { model } = this;
    const cells = this.columns.map((column) => {
      const text = cell(column, row, 6);
      const className = column.role === "status" && text !== STATUSES[0] ? "wrong" : "";
      return element("td", { className, title: column.labels ? "" : String(column.values[row]) }, text);
    });
    const onclick = () => model.choose(row);
    const onkeydown = (event: KeyboardEvent) => void (event.key === "Enter" && onclick());
    return element(
      "tr",
      { className: row === model.chosen ? "chosen" : "", tabIndex: 0, onclick, onkeydown },
      ...cells,
    );
  }

  private show(first: number): void {
    const { rows, columns } = this;
    const end = Math.min(first + PAGE_ROWS, rows.length);
    this.first = first;
    const head = element("thead", {}, element("tr", {}, ...columns.map((column) => this.header(column))));
    const body = element("tbody", {}, ...rows.slice(first, end).map((row) => this.line(row)));
    const scrolled = this.root.querySelector(".scroller")?.scrollLeft ?? 0;
    const scroller = box("card scroller", element("table", {}, head, body));
    fill(
      this.root,
      element("h2", {}, "Variants"),
      scroller,
      rows.length > PAGE_ROWS &&
        box(
          "controls",
          button("Previous", () => this.show(first - PAGE_ROWS), { disabled: first === 0 }),
          button("Next", () => this.show(end), { disabled: end === rows.length }),
          `${first + 1} to ${end} of ${rows.length.toLocaleString("en")}`,
        ),
    );
    scroller.scrollLeft = scrolled;
  }
}

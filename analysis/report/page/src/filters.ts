// Limits on the columns, which narrow the plots and the table alike.
import { type Column, STATUSES } from "./data";
import { box, element, labelled, menu } from "./dom";
import { counted, figure, title } from "./format";
import { extent, type Model } from "./model";

const MOST_FILTERS = 40;
const MOST_LABELS = 200;

export function filterPanel(model: Model): HTMLElement {
  const limits = new Map<Column, [number, number]>();
  const summary = element("summary", {}, "Filters");
  const limit = (column: Column, low: number, high: number) => {
    if (low === -Infinity && high === Infinity) limits.delete(column);
    else limits.set(column, [low, high]);
    const active = [...limits];
    model.filter((row) =>
      active.every(([{ values }, [from, to]]) => values[row] >= from && values[row] <= to),
    );
    summary.textContent = limits.size ? `Filters: ${counted(model.rows.length, "variant")} left` : "Filters";
  };
  const choice = (column: Column, labels: string[]) =>
    menu(["any", ...labels], 0, (i) =>
      i ? limit(column, i - 1, i - 1) : limit(column, -Infinity, Infinity),
    );
  const range = (column: Column) => {
    const ends = extent(model.allRows, column.values).map((end, i) =>
      element("input", {
        type: "number",
        step: "any",
        placeholder: figure(end),
        ariaLabel: `${column.name} ${i ? "at most" : "at least"}`,
      }),
    );
    const read = (input: HTMLInputElement, open: number) => (input.value === "" ? open : input.valueAsNumber);
    for (const end of ends)
      end.oninput = () => limit(column, read(ends[0], -Infinity), read(ends[1], Infinity));
    return element("span", {}, ends[0], " to ", ends[1]);
  };
  const controls = model.report.columns
    .filter(
      (column) => column.varies && column.role !== "variant" && (column.labels?.length ?? 0) <= MOST_LABELS,
    )
    .slice(0, MOST_FILTERS)
    .map((column) => {
      const labels = column.role === "status" ? STATUSES : column.labels;
      return labelled(title(column), labels ? choice(column, labels) : range(column));
    });
  return element(
    "details",
    { id: "filters", open: model.keys.length > 2 && innerWidth > 860 },
    summary,
    box("filters", ...controls),
  );
}

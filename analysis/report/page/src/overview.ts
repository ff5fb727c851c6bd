// The top of the page: what went wrong, what was left out, and each metric's range.
import type { Column, ResultsFile, Summary } from "./data";
import { box, element, link, note } from "./dom";
import { assignment, counted, figure, quantity, title } from "./format";
import type { Model } from "./model";

const MOST_LISTED = 5;
const MOST_TILES = 12;

function finding(
  level: "good" | "bad" | "warning" | "plain",
  text: string,
  ...details: HTMLElement[]
): HTMLElement {
  return box(`finding ${level}`, element("strong", {}, text), ...details);
}

function failureList(model: Model, file: ResultsFile): HTMLElement {
  const own = file === model.report.files[0];
  const failures = file.failureMessages.map((message, i) => {
    return { message, i, row: own ? model.numbers.indexOf(file.failedVariants[i]) : -1 };
  });
  failures.sort((a, b) => (model.statuses[b.row] ?? 0) - (model.statuses[a.row] ?? 0));
  const items = failures.slice(0, MOST_LISTED).map(({ message, i, row }) => {
    const name = `variant ${file.failedVariants[i]}`;
    const jump = row < 0 ? name : link(model.describe(row), () => model.choose(row));
    return element("li", {}, jump, `: ${message}`);
  });
  const more = file.variants - file.statuses[0] - items.length;
  return element(
    "ul",
    {},
    ...items,
    more > 0 && element("li", {}, `and ${more} more; sort the table by status`),
  );
}

function verdict(model: Model, file: ResultsFile, prefix: string): HTMLElement[] {
  const [ok, unmet, failed] = file.statuses;
  const all = counted(file.variants, model.report.tuning ? "evaluation" : "variant");
  if (model.report.tuning && ok > 0)
    return [finding("plain", `${prefix}${all}: ${unmet} broke a condition, ${failed} failed`)];
  const faults = [failed && `${failed} failed`, unmet && `${unmet} with a false expectation`].filter(Boolean);
  return [
    ok === file.variants
      ? finding("good", `${prefix}✓ ${all}: ${ok === 1 ? "ok" : "all ok"}`)
      : finding("bad", `${prefix}× ${all}: ${faults.join(", ")}, ${ok} ok`, failureList(model, file)),
    ...file.falseOverall.map((text) => finding("bad", `${prefix}× An overall expectation is false: ${text}`)),
    ...file.warnings.map((text) => finding("warning", `${prefix}Warning: ${text}`)),
  ];
}

function comparisonFinding({ report }: Model): HTMLElement[] {
  if (!report.comparison) return [];
  const { matched, differing } = report.comparison;
  const alone = report.files.flatMap((file, i) =>
    file.variants > matched
      ? [note(`${counted(file.variants - matched, "variant")} only in ${"AB"[i]}.`)]
      : [],
  );
  const shared = counted(matched, "shared variant");
  if (!matched) return [finding("warning", "A and B have no variant in common")];
  if (!differing) return [finding("good", `✓ A and B are the same, bit for bit, in ${shared}`, ...alone)];
  return [finding("warning", `A and B differ in ${differing.toLocaleString("en")} of ${shared}`, ...alone)];
}

function tuningFinding(model: Model): HTMLElement[] {
  const [row] = [...model.replays].find(([, replay]) => replay.reason.split(", ").includes("best")) ?? [];
  const objective = model.metrics.find((metric) => metric.name === "objective");
  if (!model.report.tuning || row === undefined || !objective) return [];
  return [
    finding("plain", `Best: ${[...model.keys, objective].map((key) => assignment(key, row)).join(", ")}`),
  ];
}

function omissions(model: Model): string {
  const { files, replays } = model.report;
  const [{ variants, sweepVariants }] = files;
  return [
    variants < sweepVariants &&
      (model.report.tuning
        ? "A replay shows the first of the variants that an evaluation was scored on."
        : `The file holds ${variants} of the sweep's ${sweepVariants} variants.`),
    model.allRows.length < variants &&
      `The figures above count every variant; the plots and the table hold a random ${model.allRows.length}.`,
    replays.length < variants &&
      `Replays of ${replays.length} of ${counted(variants, "variant")}; --variants LIST adds others.`,
    replays.some(({ runs }) => runs.some((run) => run.simulated)) &&
      "No trajectory was recorded, so the replays were simulated again.",
  ]
    .filter(Boolean)
    .join(" ");
}

function spark({ counts, from, width }: Summary): HTMLElement {
  const tallest = Math.max(...counts);
  const bars = Array.from(counts, (count, i) => {
    const bar = element("i", {
      title: `${figure(from + i * width)} to ${figure(from + (i + 1) * width)}: ${count}`,
    });
    bar.style.height = `${count ? Math.max(6, (100 * count) / tallest) : 0}%`;
    return bar;
  });
  return box("spark", ...bars);
}

function metricTile(model: Model, metric: Column): HTMLElement {
  const { summary, varies } = metric;
  const other = model.counterpart(metric)?.summary;
  if (!summary) return box("tile", box("name", metric.name));
  return box(
    "tile",
    box("name", varies ? `mean ${title(metric)}` : title(metric)),
    box("value", figure(summary.mean), other && ` → ${figure(other.mean)}`),
    varies && spark(summary),
    varies && box("name", `${figure(summary.least)} to ${figure(summary.greatest)}`),
    varies && summary.missing > 0 && box("name missing", `leaving out ${summary.missing} NaN`),
  );
}

export function overview(model: Model): HTMLElement {
  const { files, tuning } = model.report;
  const prefix = (i: number) => (files.length > 1 ? `${"AB"[i]}: ` : "");
  const overall = files[0].overall.map(({ name, unit, value }) => {
    const other = files[1]?.overall.find((figure) => figure.name === name);
    const values = box("value", quantity(value, unit), other && ` → ${quantity(other.value, unit)}`);
    return box("tile", box("name", `overall ${name}`), values);
  });
  const metrics = model.metrics.filter(({ name }) => !(tuning && name === "generation"));
  const tiles = metrics.map((metric) => metricTile(model, metric));
  return element(
    "header",
    { id: "overview" },
    element("h1", {}, files.map((file, i) => prefix(i) + file.name).join("  ·  ")),
    element("p", { className: "description" }, files[0].description),
    ...comparisonFinding(model),
    ...tuningFinding(model),
    ...files.flatMap((file, i) => verdict(model, file, prefix(i))),
    box("tiles", ...overall, ...tiles.slice(0, MOST_TILES)),
    tiles.length > MOST_TILES &&
      element(
        "details",
        {},
        element("summary", {}, "More metrics"),
        box("tiles", ...tiles.slice(MOST_TILES)),
      ),
    note(omissions(model)),
  );
}

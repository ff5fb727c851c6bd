// One metric over the sweep, in each of the ways to draw it. Every mark leads to a variant.
import { axisOf, binsOf, distinct, group, isLogarithmic, mean } from "./bins";
import { type Axis, type ChartOptions, drawBand, drawDot, drawLine, type Pen } from "./chart";
import type { Column } from "./data";
import { box, element, swatch } from "./dom";
import { assignment, BLUE, counted, figure, GREEN, INK, ORANGE, quantity, RED, shade, title } from "./format";
import { extent, type Model } from "./model";

export interface Plot extends Omit<ChartOptions, "height"> {
  heading: string;
  legend?: HTMLElement;
}

const MOST_DOTS = 6000;

function colorBar(name: string, [low, high]: [number, number]): HTMLElement {
  const bar = element("i", { className: "ramp" });
  bar.style.background = `linear-gradient(to right, ${[0, 0.2, 0.4, 0.6, 0.8, 1].map(shade).join()})`;
  return box("legend", `${name}:`, box("scale", figure(low), bar, figure(high)));
}

function fileLegend(other?: Column): HTMLElement | undefined {
  return other && box("legend", swatch(BLUE, "A"), swatch(ORANGE, "B"));
}

function drawCross({ context, x, y }: Pen, [across, up]: [number, number]): void {
  context.beginPath();
  for (const sign of [-1, 1]) {
    context.moveTo(x(across) - 3, y(up) - 3 * sign);
    context.lineTo(x(across) + 3, y(up) + 3 * sign);
  }
  for (const [color, width] of [
    ["white", 3.5],
    [RED, 1.6],
  ] as const) {
    context.strokeStyle = color;
    context.lineWidth = width;
    context.stroke();
  }
}

/** Marks the variants that went wrong, those with a replay, and the chosen one. */
function drawMarks(pen: Pen, model: Model, at: (row: number) => [number, number]): void {
  const wrong = model.rows.filter((row) => model.statuses[row] > 0);
  // Of too many, a sample from all over: steps of the golden ratio never fall in step with a grid.
  for (const row of wrong)
    if ((row * 0.618033988749895) % 1 < MOST_DOTS / wrong.length) drawCross(pen, at(row));
  for (const row of model.rows)
    if (model.replays.has(row)) {
      drawDot(pen, at(row), 5, undefined, "white");
      drawDot(pen, at(row), 4, undefined, INK);
    }
  drawDot(pen, at(model.chosen), 9.5, undefined, "white");
  drawDot(pen, at(model.chosen), 8, undefined, INK);
}

/** Hints and clicks go to the nearest variant, with a slight pull towards those that have a replay. */
function picking(
  model: Model,
  at: (row: number) => [number, number],
  shown: Column,
): Pick<Plot, "hint" | "click"> {
  const nearest = (pen: Pen, left: number, top: number) => {
    let best: number | undefined;
    let least = 40;
    for (const row of model.rows) {
      const [x, y] = at(row);
      const distance = Math.hypot(pen.x(x) - left, pen.y(y) - top) - (model.replays.has(row) ? 3 : 0);
      if (distance < least) [best, least] = [row, distance];
    }
    return best;
  };
  return {
    hint(pen, left, top) {
      const row = nearest(pen, left, top);
      return row === undefined ? undefined : `${model.describe(row)}\n${assignment(shown, row)}`;
    },
    click(pen, left, top) {
      const row = nearest(pen, left, top);
      if (row !== undefined) model.choose(row);
    },
  };
}

/** A variant whose metric is NaN sits on the lower edge, where it can still be seen and chosen. */
function placer(x: Column, metric: Column, axis: Axis): (row: number) => [number, number] {
  return (row) => [x.values[row], Number.isFinite(metric.values[row]) ? metric.values[row] : axis.range[0]];
}

/** The mean at each value of a key, in a band from the least to the greatest. */
export function curve(model: Model, metric: Column, x: Column): Plot {
  const { rows } = model;
  const other = model.counterpart(metric);
  const bins = binsOf(x, 400);
  const groups = group(rows, bins.centres.length, (row) => bins.of(x.values[row]));
  const y = axisOf(metric, rows, other);
  const drawOne = (pen: Pen, { values }: Column, color: string) => {
    const filled = groups.flatMap((members, i) => (members.length ? [i] : []));
    const xs = filled.map((i) => bins.centres[i]);
    const means = filled.map((i) => mean(groups[i], values));
    const ranges = filled.map((i, k) => (Number.isNaN(means[k]) ? [NaN, NaN] : extent(groups[i], values)));
    drawBand(
      pen,
      xs,
      ranges.map((range) => range[0]),
      ranges.map((range) => range[1]),
      `${color}26`,
    );
    if (!x.labels) drawLine(pen, xs, means, color, color === ORANGE);
    if (xs.length <= 100) xs.forEach((at, k) => drawDot(pen, [at, means[k]], 2.5, color));
  };
  const at = placer(x, metric, y);
  return {
    heading: groups.some((members) => members.length > 1) ? `${metric.name}: mean and range` : metric.name,
    legend: fileLegend(other),
    x: axisOf(x, rows, undefined, isLogarithmic(x)),
    y,
    draw(pen) {
      drawOne(pen, metric, BLUE);
      if (other) drawOne(pen, other, ORANGE);
      drawMarks(pen, model, at);
    },
    ...picking(model, at, metric),
  };
}

function grid(model: Model, x: Column, y: Column, most: number) {
  const across = binsOf(x, most);
  const up = binsOf(y, most);
  const width = across.centres.length;
  const cells = group(model.rows, width * up.centres.length, (row) => {
    const [i, k] = [across.of(x.values[row]), up.of(y.values[row])];
    return i < 0 || k < 0 ? -1 : k * width + i;
  });
  const axis = (column: Column, edges: number[]): Axis => ({
    ...axisOf(column, model.rows, undefined, isLogarithmic(column)),
    range: edges.every(Number.isFinite) ? [edges[0], edges[edges.length - 1]] : [0, 1],
  });
  const paint = (pen: Pen, values: number[], [low, high]: [number, number]) =>
    cells.forEach((members, index) => {
      if (!members.length) return;
      const [i, k] = [index % width, Math.floor(index / width)];
      const [left, top] = [Math.floor(pen.x(across.edges[i])), Math.floor(pen.y(up.edges[k + 1]))];
      pen.context.fillStyle = shade(
        high > low ? (values[index] - low) / (high - low) : values[index] * 0 + 0.5,
      );
      pen.context.fillRect(left, top, pen.x(across.edges[i + 1]) - left + 1, pen.y(up.edges[k]) - top + 1);
    });
  return { cells, paint, x: axis(x, across.edges), y: axis(y, up.edges) };
}

/** With two files it shows the change from the first to the second. */
export function heatMap(model: Model, metric: Column, x: Column, y: Column): Plot {
  const other = model.counterpart(metric);
  const values = other
    ? Float64Array.from(metric.values, (value, row) => other.values[row] - value)
    : metric.values;
  const shown = { ...metric, values, name: other ? `${metric.name}, B − A` : metric.name };
  const count = model.allRows.length;
  const isGrid = distinct(x).length * distinct(y).length <= 2 * count;
  const map = grid(model, x, y, isGrid ? 160 : Math.min(80, Math.max(4, Math.round(Math.sqrt(count / 4)))));
  const means = map.cells.map((members) => mean(members, values));
  const range = extent(means.keys(), means);
  const at = (row: number): [number, number] => [x.values[row], y.values[row]];
  return {
    heading: map.cells.some((members) => members.length > 1)
      ? `${shown.name}: mean of each cell`
      : shown.name,
    legend: colorBar(title(shown), range),
    x: map.x,
    y: map.y,
    draw(pen) {
      map.paint(pen, means, range);
      drawMarks(pen, model, at);
    },
    ...picking(model, at, shown),
  };
}

/** Past what can be drawn as dots, it shows how many variants fall in each cell. */
export function scatter(model: Model, metric: Column, x: Column, tint?: Column): Plot {
  const { rows } = model;
  if (rows.length > MOST_DOTS) {
    const map = grid(model, x, metric, 80);
    const counts = map.cells.map((members) => members.length);
    const range: [number, number] = [1, Math.max(...counts)];
    const at = placer(x, metric, map.y);
    const draw = (pen: Pen) => {
      map.paint(pen, counts, range);
      drawMarks(pen, model, at);
    };
    const legend = colorBar("variants in a cell", range);
    return { heading: metric.name, legend, x: map.x, y: map.y, draw, ...picking(model, at, metric) };
  }
  const other = model.counterpart(metric);
  const y = axisOf(metric, rows, other);
  const at = placer(x, metric, y);
  const [low, high] = extent(rows, tint?.values ?? []);
  const radius = rows.length > 500 ? 2 : 3;
  return {
    heading: metric.name,
    legend: fileLegend(other) ?? (tint && colorBar(title(tint), [low, high])),
    x: axisOf(x, rows, undefined, isLogarithmic(x)),
    y,
    draw(pen) {
      for (const row of rows) {
        drawDot(
          pen,
          at(row),
          radius,
          tint && !other ? shade((tint.values[row] - low) / (high - low)) : `${BLUE}b0`,
        );
        if (other) drawDot(pen, [x.values[row], other.values[row]], radius, `${ORANGE}b0`);
      }
      drawMarks(pen, model, at);
    },
    ...picking(model, at, metric),
  };
}

export function histogram(model: Model, metric: Column): Plot {
  const other = model.counterpart(metric);
  const both = { ...metric, values: Float64Array.from([...metric.values, ...(other?.values ?? [])]) };
  const most = Math.min(40, Math.max(8, Math.round(Math.sqrt(model.rows.length))));
  const counting = distinct(both).every((value, i, all) => Number.isInteger(value) && value === all[0] + i);
  const bins = binsOf(both, most, !counting);
  const sides = (other ? [metric, other] : [metric]).map(({ values }) =>
    group(model.rows, bins.centres.length, (row) => bins.of(values[row])),
  );
  const binAt = (pen: Pen, left: number) => bins.edges.findIndex((edge) => pen.x(edge) > left) - 1;
  const range: [number, number] = bins.centres.length
    ? [bins.edges[0], bins.edges[bins.centres.length]]
    : [0, 1];
  return {
    heading: metric.name,
    legend: fileLegend(other),
    x: { ...axisOf(metric, model.rows, other, isLogarithmic(both)), range },
    y: {
      title: "variants",
      whole: true,
      range: [0, 1.05 * Math.max(1, ...sides.flat().map((rows) => rows.length))],
    },
    draw(pen) {
      sides.forEach((groups, side) =>
        groups.forEach(({ length }, i) => {
          const width = (pen.x(bins.edges[i + 1]) - pen.x(bins.edges[i]) - 1) / sides.length;
          pen.context.fillStyle = side ? ORANGE : BLUE;
          pen.context.fillRect(
            pen.x(bins.edges[i]) + side * width,
            pen.y(0),
            width,
            pen.y(length) - pen.y(0),
          );
        }),
      );
    },
    hint(pen, left) {
      const i = binAt(pen, left);
      const span = bins.exact
        ? figure(bins.centres[i])
        : `${figure(bins.edges[i])} to ${figure(bins.edges[i + 1])}`;
      return i < 0 ? undefined : `${span}: ${counted(sides[0][i].length, "variant")}`;
    },
    click(pen, left) {
      const members = sides[0][binAt(pen, left)] ?? [];
      if (members.length) model.choose(members.find((row) => model.replays.has(row)) ?? members[0]);
    },
  };
}

/** A tuning's objective at each evaluation, with the best so far. */
export function progress(model: Model, objective: Column): Plot {
  const evaluation = { ...model.report.columns[0], name: "evaluation" };
  const better = model.report.tuning === "maximize" ? Math.max : Math.min;
  const y = axisOf(objective, model.rows, undefined, isLogarithmic(objective));
  const at = placer(evaluation, objective, y);
  let best = NaN;
  const bests = Array.from(objective.values, (value, row) => {
    if (Number.isFinite(value) && !model.statuses[row])
      best = Number.isNaN(best) ? value : better(best, value);
    return best;
  });
  return {
    heading: `objective: best ${quantity(best, objective.unit)}`,
    legend: box("legend", swatch(BLUE, "each evaluation"), swatch(GREEN, "best so far")),
    x: axisOf(evaluation, model.rows),
    y,
    draw(pen) {
      for (const row of model.rows) drawDot(pen, at(row), 2, `${BLUE}90`);
      drawLine(pen, evaluation.values, bests, GREEN);
      drawMarks(pen, model, at);
    },
    ...picking(model, at, objective),
  };
}

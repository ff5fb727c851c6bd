// A chart: uPlot's axes in a card that keeps its width, with drawing and picking left to the caller.
import uPlot from "uplot";
import { box, element } from "./dom";
import { figure } from "./format";

export interface Axis {
  title: string;
  range: [number, number];
  logarithmic?: boolean;
  whole?: boolean;
  labels?: string[];
}

/** Draws in CSS pixels from the corner of the plotting area. */
export interface Pen {
  context: CanvasRenderingContext2D;
  x: (value: number) => number;
  y: (value: number) => number;
}

export interface ChartOptions {
  x: Axis;
  y: Axis;
  height: number;
  draw: (pen: Pen) => void;
  /** What lies at a point, as text. */
  hint?: (pen: Pen, left: number, top: number) => string | undefined;
  click?: (pen: Pen, left: number, top: number) => void;
  /** Told the value along x while the pointer is down. */
  drag?: (value: number) => void;
}

const FONT = "12px system-ui, sans-serif";

export function padded([low, high]: [number, number], share = 0.05): [number, number] {
  const margin = high - low > 1e-9 * Math.abs(high) ? (high - low) * share : Math.abs(high) * 0.1 || 1;
  return [low - margin, high + margin];
}

function shortFigure(value: number): string {
  const [plain, exponential] = [figure(value, 10), value.toExponential().replace("+", "")];
  return plain.length > 6 && exponential.length < plain.length - 1 ? exponential : plain;
}

function tickText(axis: Axis, value: number | null): string {
  if (value === null) return "";
  const text = axis.labels ? (axis.labels[value] ?? "") : shortFigure(value);
  return text.length > 14 ? `${text.slice(0, 13)}…` : text;
}

function axisOptions(axis: Axis, vertical: boolean): uPlot.Axis {
  const wholeSteps = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].flatMap((power) =>
    [1, 2, 5].map((n) => n * 10 ** power),
  );
  const widest = (texts: string[] | null) => Math.max(3, ...(texts ?? []).map((text) => text.length));
  return {
    label: axis.title,
    font: FONT,
    labelFont: FONT,
    labelSize: 18,
    stroke: "#4a5462",
    grid: { stroke: "#edf0f3", width: 1 },
    ticks: { stroke: "#c9ced6", width: 1, size: 4 },
    gap: 3,
    space: vertical ? 32 : 60,
    size: vertical ? (_, texts) => 12 + 7.7 * widest(texts) : 24,
    values: (_, values) => values.map((value) => tickText(axis, value)),
    ...((axis.whole || axis.labels) && !axis.logarithmic ? { incrs: wholeSteps } : {}),
  };
}

export class Chart {
  readonly plot: uPlot;
  private readonly observer: ResizeObserver;

  constructor(
    parent: HTMLElement,
    private readonly options: ChartOptions,
  ) {
    const { x, y, height } = options;
    const holder = element("div", {
      className: "chart",
      role: "img",
      ariaLabel: `${y.title} against ${x.title}`,
    });
    const scale = (axis: Axis): uPlot.Scale => ({
      time: false,
      range: axis.range,
      distr: axis.logarithmic ? 3 : 1,
    });
    parent.append(holder);
    this.plot = new uPlot(
      {
        width: holder.clientWidth || 320,
        height,
        padding: [8, 14, 0, 0],
        legend: { show: false },
        cursor: { show: false },
        scales: { x: scale(x), y: scale(y) },
        axes: [axisOptions(x, false), axisOptions(y, true)],
        series: [{}, { paths: () => null, points: { show: false } }],
        hooks: { draw: [(plot) => this.draw(plot)] },
      },
      [x.range, y.range],
      holder,
    );
    this.observer = new ResizeObserver(() => {
      if (holder.clientWidth && holder.clientWidth !== this.plot.width)
        this.plot.setSize({ width: holder.clientWidth, height });
    });
    this.observer.observe(holder);
    this.listen();
  }

  destroy(): void {
    this.observer.disconnect();
    this.plot.destroy();
  }

  private pen(plot: uPlot): Pen {
    return {
      context: plot.ctx,
      x: (value) => plot.valToPos(value, "x"),
      y: (value) => plot.valToPos(value, "y"),
    };
  }

  private draw(plot: uPlot): void {
    const { ctx: context, bbox } = plot;
    context.save();
    context.beginPath();
    context.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    context.clip();
    context.translate(bbox.left, bbox.top);
    context.scale(uPlot.pxRatio, uPlot.pxRatio);
    this.options.draw(this.pen(plot));
    context.restore();
  }

  private listen(): void {
    const { hint, click, drag } = this.options;
    const { over } = this.plot;
    const tip = box("tip");
    const place = (event: MouseEvent): [number, number] => {
      const area = over.getBoundingClientRect();
      return [event.clientX - area.left, event.clientY - area.top];
    };
    tip.hidden = true;
    over.append(tip);
    over.style.cursor = drag ? "col-resize" : click ? "pointer" : "";
    over.onpointerleave = () => (tip.hidden = true);
    over.onclick = (event) => click?.(this.pen(this.plot), ...place(event));
    over.onpointerdown = over.onpointermove = (event) => {
      const [left, top] = place(event);
      if (event.buttons) drag?.(this.plot.posToVal(left, "x"));
      tip.textContent = hint?.(this.pen(this.plot), left, top) ?? "";
      tip.hidden = !tip.textContent;
      tip.style.left = `${Math.max(-40, Math.min(left + 12, over.clientWidth - tip.offsetWidth))}px`;
      tip.style.top = `${top + 16}px`;
    };
  }
}

/** A line through the points, broken where one is NaN. */
export function drawLine(
  pen: Pen,
  xs: ArrayLike<number>,
  ys: ArrayLike<number>,
  color: string,
  dashed = false,
) {
  const { context } = pen;
  context.beginPath();
  for (let i = 0; i < xs.length; i++)
    if (Number.isFinite(ys[i]))
      context[Number.isFinite(ys[i - 1]) ? "lineTo" : "moveTo"](pen.x(xs[i]), pen.y(ys[i]));
  context.setLineDash(dashed ? [5, 4] : []);
  context.strokeStyle = color;
  context.lineWidth = 1.6;
  context.lineJoin = "round";
  context.stroke();
  context.setLineDash([]);
}

export function drawBand(pen: Pen, xs: ArrayLike<number>, lows: number[], highs: number[], color: string) {
  const { context } = pen;
  context.beginPath();
  for (let i = 0; i < xs.length; i++) context.lineTo(pen.x(xs[i]), pen.y(highs[i]));
  for (let i = xs.length - 1; i >= 0; i--) context.lineTo(pen.x(xs[i]), pen.y(lows[i]));
  context.fillStyle = color;
  context.fill();
}

export function drawDot(
  { context, x, y }: Pen,
  at: [number, number],
  radius: number,
  fill?: string,
  edge?: string,
) {
  context.beginPath();
  context.arc(x(at[0]), y(at[1]), radius, 0, 2 * Math.PI);
  context.lineWidth = 1.5;
  if (fill) context.fillStyle = fill;
  if (fill) context.fill();
  if (edge) context.strokeStyle = edge;
  if (edge) context.stroke();
}

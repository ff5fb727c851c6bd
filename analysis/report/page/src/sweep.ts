// The metrics over the sweep: a plot for each, in the form that suits the number of swept keys.
import { distinct } from "./bins";
import { Chart } from "./chart";
import type { Column } from "./data";
import { box, button, element, fill, labelled, menu, note } from "./dom";
import { filterPanel } from "./filters";
import type { Model } from "./model";
import { curve, heatMap, histogram, type Plot, progress, scatter } from "./sweep_plots";

type View = "Progress" | "Curves" | "Heat maps" | "Scatter" | "Histograms";

const PLOTS_AT_A_TIME = 12;

function firstView({ keys, report, allRows }: Model): View {
  if (report.tuning) return "Progress";
  if (keys.length < 2) return keys.length ? "Curves" : "Histograms";
  const filled =
    distinct(keys[0]).length * distinct(keys[1]).length <= 2 * allRows.length || allRows.length > 2000;
  return keys.length === 2 && filled ? "Heat maps" : "Scatter";
}

export class SweepView {
  readonly root = element("section", { id: "sweep" });
  private readonly controls = box("controls");
  private readonly cards = box("cards");
  private readonly choices: Column[];
  private readonly metrics: Column[];
  private readonly axes: Record<"x" | "y", Column>;
  private view: View;
  private charts: Chart[] = [];
  private shown = PLOTS_AT_A_TIME;

  constructor(private readonly model: Model) {
    const { keys, inputs, metrics, report } = model;
    const varies = (metric: Column) => metric.varies || model.counterpart(metric)?.varies;
    this.metrics = metrics.filter(
      (metric) => varies(metric) && !(report.tuning && metric.name === "generation"),
    );
    this.choices = [...new Set([...keys, ...inputs, ...this.metrics, report.columns[0]])];
    this.axes = { x: this.choices[0], y: this.choices[1] ?? this.choices[0] };
    this.view = firstView(model);
    this.root.hidden = model.allRows.length < 2 || !this.metrics.length;
    fill(
      this.root,
      element("h2", {}, report.tuning ? "Tuning" : "Metrics over the sweep"),
      this.controls,
      filterPanel(model),
      this.cards,
      note("Click a plot to choose a variant. ○ has a replay. × failed, or an expectation is false."),
    );
    model.whenFiltered.push(() => this.render());
    model.whenChosen.push(() => this.charts.forEach((chart) => chart.plot.redraw(false)));
  }

  render(): void {
    for (const chart of this.charts) chart.destroy();
    this.charts = [];
    this.renderControls();
    const plots = this.root.hidden ? [] : this.plots();
    fill(this.cards);
    const made = plots.slice(0, this.shown).map((make) => ({ plot: make(), card: box("card") }));
    this.cards.append(...made.map(({ card }) => card));
    for (const { plot, card } of made) {
      card.append(element("h3", {}, plot.heading));
      this.charts.push(new Chart(card, { ...plot, height: 250 }));
      if (plot.legend) card.append(plot.legend);
    }
    const more = () => {
      this.shown += PLOTS_AT_A_TIME;
      this.render();
    };
    if (plots.length > this.shown)
      this.controls.append(button(`More plots (${plots.length - this.shown})`, more));
  }

  private plots(): (() => Plot)[] {
    const { model, metrics, view } = this;
    const { x, y } = this.axes;
    const objective = model.metrics.find((metric) => metric.name === "objective");
    if (view === "Progress" && objective) {
      const generation = model.metrics.find((metric) => metric.name === "generation");
      const fits = model.keys.map((key) => () => scatter(model, objective, key, generation));
      return [() => progress(model, objective), ...fits];
    }
    return metrics.map((metric) => () => {
      if (view === "Curves") return curve(model, metric, x);
      if (view === "Heat maps") return heatMap(model, metric, x, y);
      return view === "Scatter"
        ? scatter(model, metric, x, y.labels ? undefined : y)
        : histogram(model, metric);
    });
  }

  private renderControls(): void {
    const { view, choices, axes, model } = this;
    const views: View[] = ["Curves", "Heat maps", "Scatter", "Histograms"];
    const offered = views.filter((name) => name !== "Heat maps" || model.keys.length > 1);
    const tabs = (model.report.tuning ? ["Progress" as const, ...offered] : offered).map((name) => {
      const show = () => {
        this.view = name;
        this.render();
      };
      return button(name, show, { ariaPressed: String(name === view) });
    });
    const names = choices.map((column) => column.name);
    const axisMenu = (text: string, axis: "x" | "y") =>
      labelled(
        text,
        menu(names, choices.indexOf(axes[axis]), (index) => {
          axes[axis] = choices[index];
          this.render();
        }),
      );
    fill(
      this.controls,
      box("tabs", ...tabs),
      view !== "Histograms" && view !== "Progress" && axisMenu("across", "x"),
      view === "Heat maps" && axisMenu("up", "y"),
      view === "Scatter" && !model.report.comparison && axisMenu("colour", "y"),
    );
  }
}

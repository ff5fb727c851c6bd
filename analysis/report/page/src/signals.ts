// A replay's plots against time, which share the replay's cursor and move it when dragged.
import { Chart, drawBand, drawDot, drawLine, padded, type Pen } from "./chart";
import { MEASURED_WIDTH, type Replay, type ResultsFile, type Run } from "./data";
import { box, element, fill, labelled, menu, note, swatch } from "./dom";
import * as format from "./format";
import { extent } from "./model";
import { endOf, momentAt, strand, trackedBodies, trackOf, valueAt } from "./motion";

interface Line {
  name: string;
  color: string;
  times: ArrayLike<number>;
  values: number[];
  dashed?: boolean;
}

interface Signal {
  name: string;
  unit: string;
  lines: (run: Run, body: number) => Line[];
}

const { BLUE, GREEN, GREY, INK, ORANGE, PALETTE, PURPLE, RED, SKY, YELLOW } = format;
const MOST_JOINT_LINES = PALETTE.length;

function signalsOf(run: Run, joints: string[]): Signal[] {
  return Object.entries(run.series).flatMap(([path, series]): Signal[] => {
    const [group, ...rest] = path.split("/");
    if (!series || group === "energy" || /^network\/(position|rotation)$/.test(path)) return [];
    const components = path === "trajectory/rotation" ? "xyzw" : "xyz";
    const lines = (of: Run, body: number): Line[] => {
      const found = of.series[path];
      const first = group === "trajectory" ? trackOf(of, body) * components.length : 0;
      if (!found || first < 0) return [];
      const names =
        group === "joints"
          ? joints.slice(0, MOST_JOINT_LINES)
          : found.width > 1
            ? [...components]
            : rest.slice(-1);
      return names.map((name, i) => ({
        name,
        color: PALETTE[i],
        times: of.time,
        values: strand(found.values, found.width, first + i),
      }));
    };
    const name =
      group === "joints" || group === "network"
        ? `${group.replace(/s$/, "")} ${rest[0]}`
        : rest.join(".").replace("_", group === "trajectory" ? " " : "_");
    return [{ name, unit: path === "joints/position" ? "rad or m" : series.unit, lines }];
  });
}

/** Where the energy is, and where it has gone. Stacked, they reach what the run started with and was given. */
const LEDGER: [string, string][] = [
  ["potential", SKY],
  ["kinetic", BLUE],
  ["elastic", GREEN],
  ["loss_impact", RED],
  ["loss_friction", ORANGE],
  ["loss_damping", PURPLE],
  ["loss_joints", YELLOW],
  ["loss_limits", GREY],
];

export class SignalPlots {
  readonly root = box("plots");
  private charts: { chart: Chart; cursor: HTMLElement; readout: HTMLElement; lines: Line[] }[] = [];
  private signalName = "position";
  private replay?: Replay;
  private end = 1;
  private time = 0;
  body = -1;

  constructor(
    private readonly files: ResultsFile[],
    private readonly seek: (time: number) => void,
    private readonly whenBodyChosen: () => void,
  ) {}

  load(replay: Replay): void {
    const [run] = replay.runs;
    const tracked = trackedBodies(run);
    this.replay = replay;
    this.end = Math.max(...replay.runs.map(endOf)) || 1;
    this.body =
      [replay.divergence?.body, this.body, run.measured?.body].find((body) => tracked.includes(body ?? -1)) ??
      tracked[0] ??
      -1;
    this.render();
  }

  show(time: number): void {
    this.time = time;
    for (const { cursor, readout, lines } of this.charts) {
      cursor.style.left = `${(100 * time) / this.end}%`;
      if (!lines.length) continue;
      const entries = lines.map(({ name, color, times, values, dashed }) => {
        const entry = swatch(color, `${name} `);
        entry.classList.toggle("dashed", !!dashed);
        entry.append(element("output", { name }, format.figure(valueAt(values, momentAt(times, time)))));
        return entry;
      });
      fill(readout, ...entries);
    }
  }

  private render(): void {
    for (const { chart } of this.charts) chart.destroy();
    this.charts = [];
    fill(this.root);
    if (!this.replay) return;
    this.plotSignal(this.replay.runs);
    this.plotLedger(this.replay.runs[0]);
    this.plotImpacts(this.replay.runs);
    this.show(this.time);
  }

  private add(
    id: string,
    head: HTMLElement[],
    y: string,
    range: [number, number],
    lines: Line[],
    draw: (pen: Pen) => void,
  ) {
    const card = box("card", box("controls", ...head));
    const [cursor, readout] = [box("cursor"), box("legend")];
    card.id = id;
    this.root.append(card);
    const chart = new Chart(card, {
      x: { title: "time (s)", range: [0, this.end] },
      y: { title: y, range },
      height: id === "impacts" ? 145 : 170,
      draw,
      drag: this.seek,
    });
    chart.plot.over.append(cursor);
    card.append(readout);
    this.charts.push({ chart, cursor, readout, lines });
    return readout;
  }

  private plotSignal([run, other]: Run[]): void {
    const signals = signalsOf(run, this.files[0].joints);
    const signal = signals.find(({ name }) => name === this.signalName) ?? signals[0];
    if (!signal) return;
    const names = this.files[0].bodies;
    const lines = signal.lines(run, this.body);
    const twins = other ? signal.lines(other, this.files[1].bodies.indexOf(names[this.body])) : [];
    lines.push(...twins.map((line) => ({ ...line, name: `${line.name} B`, dashed: true })));
    if (signal.name === "position" && run.measured?.body === this.body) {
      const column = (i: number) => strand(run.measured?.rows ?? run.time, MEASURED_WIDTH, i);
      [..."xyz"].forEach((axis, i) =>
        lines.push({
          name: `${axis} measured`,
          color: PALETTE[i],
          times: column(0),
          values: column(i + 1),
          dashed: true,
        }),
      );
    }
    const tracked = trackedBodies(run);
    const bodyMenu = menu(
      tracked.map((body) => names[body]),
      tracked.indexOf(this.body),
      (index) => {
        this.body = tracked[index];
        this.render();
        this.whenBodyChosen();
      },
    );
    const signalMenu = menu(
      signals.map(({ name }) => name),
      signals.indexOf(signal),
      (index) => {
        this.signalName = signals[index].name;
        this.render();
      },
    );
    const all = lines.flatMap(({ values }) => values);
    const head = [labelled("signal", signalMenu), ...(tracked.length ? [labelled("body", bodyMenu)] : [])];
    this.add("signal", head, format.title(signal), padded(extent(all.keys(), all)), lines, (pen) => {
      for (const { times, values, color, dashed } of lines) drawLine(pen, times, values, color, dashed);
    });
  }

  private plotLedger(run: Run): void {
    if (!run.series["energy/total"]) return;
    const term = (name: string) => Array.from(run.series[`energy/${name}`]?.values ?? run.time.map(() => 0));
    const line = (name: string, color: string, values = term(name)): Line => ({
      name,
      color,
      values,
      times: run.time,
    });
    const parts = LEDGER.map(([name, color]) => line(name, color)).filter(({ values }) =>
      values.some(Boolean),
    );
    const inputs = ["work_drives", "work_fields", "work_actions", "solver_gain"].map(term);
    const start = term("total")[0];
    const supplied = line(
      "start + inputs",
      INK,
      inputs[0].map((_, i) => inputs.reduce((sum, of) => sum + of[i], start)),
    );
    // Potential energy has no natural zero, so the stack stands on its lowest value.
    const potential = term("potential");
    const floor = extent(potential.keys(), potential)[0];
    const tops = [potential.map(() => floor), potential];
    const stacked = parts.filter(({ name }) => name !== "potential");
    for (const { values } of stacked) tops.push(tops[tops.length - 1].map((top, i) => top + values[i]));
    const high = extent(potential.keys(), tops[tops.length - 1], supplied.values)[1];
    const lines = [...parts, supplied, line("solver_gain", "transparent"), line("residual", "transparent")];
    const range: [number, number] = high > floor ? [floor, padded([floor, high])[1]] : padded([floor, high]);
    const heading = element("h3", {}, this.files.length > 1 ? "Energy ledger of A" : "Energy ledger");
    this.add("ledger", [heading], "energy (J)", range, lines, (pen) => {
      [SKY, ...stacked.map(({ color }) => color)].forEach((color, i) =>
        drawBand(pen, run.time, tops[i], tops[i + 1], color),
      );
      drawLine(pen, run.time, supplied.values, INK);
    });
  }

  private plotImpacts(runs: Run[]): void {
    const [{ impacts }] = runs;
    if (!runs.some((run) => run.impacts.total)) {
      this.root.append(note(impacts.time ? "No impacts." : "Impacts were not recorded."));
      return;
    }
    const hardest = Math.max(
      ...runs.map(({ impacts: { impulse } }) => extent(impulse?.keys() ?? [], impulse ?? [])[1]),
    );
    const heading = element("h3", {}, format.counted(impacts.total, "impact"));
    const readout = this.add("impacts", [heading], "impulse (N s)", [0, 1.12 * hardest || 1], [], (pen) =>
      runs.forEach(({ impacts: { time, impulse = [] } }, side) =>
        time?.forEach((at, i) => {
          drawLine(pen, [at, at], [0, impulse[i]], side ? INK : RED, side > 0);
          drawDot(pen, [at, impulse[i]], 2.5, side ? "white" : RED, side ? INK : undefined);
        }),
      ),
    );
    const shown = impacts.time?.length ?? 0;
    if (runs.length > 1) readout.append(swatch(RED, "A"), swatch(INK, "B"));
    if (shown < impacts.total) readout.append(`Only the first ${shown} are shown.`);
  }
}

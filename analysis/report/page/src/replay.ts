// The chosen variant: its values, its replay in 3D, and its plots, all on one clock.
import { BODY_WIDTH, Placing, type Replay, type Run, STATUSES } from "./data";
import { box, button, element, fill, labelled, link, menu, note, toggle } from "./dom";
import { assignment, figure } from "./format";
import type { Model } from "./model";
import { endOf, strand } from "./motion";
import { Player } from "./player";
import { SignalPlots } from "./signals";
import { Stage } from "./stage";

const MOST_VALUES = 24;
const MOST_EVENTS = 200;

function caveats(run: Run): string {
  const unrecorded = strand(run.bodies, BODY_WIDTH, 0).filter((track) => track === Placing.unrecorded).length;
  return [
    run.simulated && !run.departs && "Simulated again for this page; its hash matches the results.",
    run.departs && "Simulated again, and its hash is NOT that of the results: this may differ from the run.",
    run.stride > 1 && `One sample in ${run.stride} is kept.`,
    unrecorded > 0 && `record.bodies leaves out ${unrecorded} of the moving bodies.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export class ReplayView {
  readonly root = element("section", { id: "replay" });
  private readonly head = element("div");
  private readonly view = element("div", { className: "view", tabIndex: 0, id: "view" });
  private readonly caption = box("caption");
  private readonly options = box("controls");
  private readonly foot = element("div");
  private readonly body: HTMLElement;
  private readonly player = new Player((time) => this.show(time));
  private readonly plots: SignalPlots;
  private readonly stage?: Stage;
  private following = false;

  constructor(private readonly model: Model) {
    this.plots = new SignalPlots(
      model.report.files,
      (time) => this.player.seek(time),
      () => this.follow(this.following),
    );
    this.view.append(this.caption);
    try {
      this.stage = new Stage(this.view, model.report.figures);
    } catch {
      this.caption.textContent =
        "The 3D view needs WebGL, which this browser has turned off. The plots still work.";
    }
    this.body = box(
      "replay",
      box("card", this.view, this.player.root, this.options, this.foot),
      this.plots.root,
    );
    this.body.onkeydown = (event) => this.player.handleKey(event);
    this.root.append(this.head, this.body);
    model.whenChosen.push((byHand) => {
      this.load(model.replays.get(model.chosen));
      if (byHand) this.root.scrollIntoView({ block: this.body.hidden ? "nearest" : "start" });
    });
  }

  private show(time: number): void {
    const { stage, plots } = this;
    plots.show(time);
    stage?.show(time);
    const at = stage
      ?.drawnAt(plots.body)
      ?.toArray()
      .map((value) => figure(value));
    const name = this.model.report.files[0].bodies[plots.body];
    if (stage) this.caption.textContent = `${at ? `${name} at (${at.join(", ")}) m; ` : ""}${stage.caption}`;
  }

  private follow(following: boolean): void {
    if (following || this.following) this.stage?.follow(following ? this.plots.body : -1);
    this.following = following;
    this.show(this.player.time);
  }

  private load(replay?: Replay): void {
    this.player.play(false);
    this.renderHead(replay);
    this.body.hidden = !replay;
    if (!replay) return;
    const { stage } = this;
    this.plots.load(replay);
    stage?.load(replay.runs, STATUSES[this.model.statuses[this.model.chosen]] === "failed");
    this.follow(this.following);
    const longest = replay.runs.reduce((a, b) => (endOf(b) > endOf(a) ? b : a));
    this.player.load(longest.time, replay.divergence?.time ?? 0);
    const overlays = (stage?.overlays ?? []).map((overlay) =>
      toggle(overlay, !stage?.hidden.has(overlay), (shown) => {
        stage?.setShown(overlay, shown);
        this.show(this.player.time);
      }),
    );
    const follow = toggle("follow", this.following, (following) => this.follow(following));
    fill(this.options, ...(stage ? [...overlays, follow, button("Reset view", () => stage.frame())] : []));
    fill(
      this.foot,
      note([...new Set(replay.runs.map(caveats))].join(" ").trim()),
      this.eventList(replay.runs[0]),
    );
  }

  private eventList({ events }: Run): HTMLElement | undefined {
    const { bodies, eventKinds } = this.model.report.files[0];
    const { time = new Float32Array(), kind = [], body = [], other = [], total } = events;
    const items = Array.from(time.subarray(0, MOST_EVENTS), (at, i) => {
      const names = [bodies[body[i]], bodies[other[i]]].filter(Boolean).join(" and ");
      const jump = link(`${at.toFixed(3)} s`, () => this.player.seek(at));
      return element("li", {}, jump, ` ${eventKinds[kind[i]]} ${names}`);
    });
    const summary = element(
      "summary",
      {},
      items.length < total ? `Events: the first ${items.length} of ${total}` : `Events: ${total}`,
    );
    return total
      ? element("details", {}, summary, element("ul", { className: "events" }, ...items))
      : undefined;
  }

  private renderHead(replay?: Replay): void {
    const { model } = this;
    const { chosen: row, report } = model;
    const [file] = report.files;
    const rows = [...model.replays.keys()];
    const names = [...model.replays.values()].map(
      ({ reason, runs }) => `${runs[0].variant}${reason && `: ${reason}`}`,
    );
    const chooser = menu(names, rows.indexOf(row), (index) => model.choose(rows[index], false));
    chooser.id = "chooser";
    const values = [...model.inputs, ...model.metrics].slice(0, MOST_VALUES);
    const message = file.failureMessages[file.failedVariants.indexOf(model.numbers[row])];
    const status = model.statuses[row];
    fill(
      this.head,
      box(
        "controls",
        element("h2", {}, `Variant ${model.numbers[row]}`),
        rows.length > 1 && labelled("replays", chooser),
      ),
      box("chips", ...values.map((column) => element("span", {}, assignment(column, row)))),
      status > 0 && box("finding bad", `× ${message ?? STATUSES[status]}`),
      replay ? this.divergence(replay) : this.advice(row),
    );
  }

  private divergence({ divergence, runs }: Replay): HTMLElement | undefined {
    const { files, comparison } = this.model.report;
    if (!comparison) return undefined;
    if (runs.length < 2) return box("finding plain", "B has no replay of this variant.");
    if (!divergence) {
      const differs = comparison.differs[this.model.chosen];
      return box(
        "finding plain",
        differs ? "A and B differ, but in no pose that both sample." : "A and B are the same.",
      );
    }
    const { time, body, distance, angle } = divergence;
    return box(
      "finding warning",
      "A and B first differ at ",
      link(`${figure(time, 6)} s`, () => this.player.seek(time)),
      `: ${files[0].bodies[body]}, by ${figure(distance)} m and ${figure(angle)} rad. `,
      `B${runs[1].variant === runs[0].variant ? "" : ` (its variant ${runs[1].variant})`} is the orange ghost.`,
    );
  }

  private advice(row: number): HTMLElement {
    const { model } = this;
    const nearest = model.nearestReplayed(row);
    const quoted = model.report.files.map(({ name }) =>
      /^\w[\w.+-]*$/.test(name) ? name : `'./${name.replaceAll("'", "'\\''")}'`,
    );
    return box(
      "finding plain",
      "This page has no replay of it. To add one: ",
      element("code", {}, `tumble report ${quoted.join(" ")} --variants ${model.numbers[row]}`),
      nearest !== undefined &&
        element(
          "p",
          {},
          "The nearest replay is ",
          link(model.describe(nearest), () => model.choose(nearest)),
        ),
    );
  }
}

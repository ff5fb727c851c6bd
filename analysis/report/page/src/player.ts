// The clock of a replay, and its buttons.
import { box, button, element, labelled, menu } from "./dom";
import { momentAt } from "./motion";

const SPEEDS = [4, 2, 1, 0.5, 0.25, 0.1, 0.02];

export class Player {
  readonly root: HTMLElement;
  private readonly slider = element("input", {
    type: "range",
    id: "scrub",
    step: "any",
    min: "0",
    ariaLabel: "time",
  });
  private readonly clock = element("output", { id: "clock" });
  private readonly playButton = button("Play", () => this.play(!this.frame), { id: "play" });
  private times: ArrayLike<number> = [0];
  private speed = 1;
  /** The animation frame that is awaited, or 0 while paused. */
  private frame = 0;
  time = 0;

  constructor(private readonly show: (time: number) => void) {
    const speeds = menu(
      SPEEDS.map((speed) => `${speed}×`),
      SPEEDS.indexOf(1),
      (i) => (this.speed = SPEEDS[i]),
    );
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    this.root = box(
      "controls player",
      this.playButton,
      button("‹", () => this.step(-1), { ariaLabel: "previous frame", title: "Previous frame (←)" }),
      button("›", () => this.step(1), { ariaLabel: "next frame", title: "Next frame (→)" }),
      this.slider,
      this.clock,
      labelled("speed", speeds),
    );
  }

  private get end(): number {
    return this.times[this.times.length - 1];
  }

  load(times: ArrayLike<number>, time: number): void {
    this.times = times;
    this.slider.max = String(this.end);
    this.seek(time);
  }

  seek(time: number): void {
    this.play(false);
    this.set(time);
  }

  step(by: number): void {
    const { sample, share } = momentAt(this.times, this.time);
    this.seek(this.times[sample + (by < 0 && share ? 0 : by)] ?? this.time);
  }

  handleKey(event: KeyboardEvent): void {
    if (event.target instanceof HTMLSelectElement || event.altKey) return;
    const onControl =
      event.target instanceof HTMLButtonElement || (event.target as HTMLInputElement).type === "checkbox";
    if (event.key === "ArrowLeft" || event.key === "ArrowRight")
      this.step(event.key === "ArrowLeft" ? -1 : 1);
    else if (event.key === " " && !onControl) this.play(!this.frame);
    else return;
    event.preventDefault();
  }

  play(playing: boolean): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    this.playButton.textContent = playing ? "Pause" : "Play";
    if (!playing) return;
    if (this.time >= this.end) this.set(0);
    let before: number | undefined;
    const advance = (now: number) => {
      this.set(this.time + (this.speed * (now - (before ?? now))) / 1000);
      before = now;
      if (this.time < this.end) this.frame = requestAnimationFrame(advance);
      else this.play(false);
    };
    this.frame = requestAnimationFrame(advance);
  }

  private set(time: number): void {
    this.time = Math.min(Math.max(time, 0), this.end);
    this.slider.valueAsNumber = this.time;
    this.clock.value = `${this.time.toFixed(this.end < 0.2 ? 5 : 3)} s`;
    this.show(this.time);
  }
}

// Reads a run at any time, between its samples.
import { Quaternion, Vector3 } from "three";
import { BODY_WIDTH, MEASURED_WIDTH, type Numbers, Placing, type Run } from "./data";

export class Pose {
  readonly position = new Vector3();
  readonly rotation = new Quaternion();

  read(numbers: Numbers, at: number): this {
    this.position.fromArray(numbers, at);
    this.rotation.fromArray(numbers, at + 3);
    return this;
  }

  toWorld(point: Vector3): Vector3 {
    return point.applyQuaternion(this.rotation).add(this.position);
  }
}

/** The last sample at or before a time, and how far the time lies towards the next. */
export interface Moment {
  sample: number;
  share: number;
}

export function momentAt(times: ArrayLike<number>, time: number): Moment {
  let [sample, last] = [0, times.length - 1];
  while (sample < last) {
    const middle = (sample + last + 1) >> 1;
    if (times[middle] <= time + 1e-9) sample = middle;
    else last = middle - 1;
  }
  const ahead = time - times[sample];
  return {
    sample,
    share: ahead > 1e-9 && sample + 1 < times.length ? ahead / (times[sample + 1] - times[sample]) : 0,
  };
}

export function valueAt(values: ArrayLike<number>, { sample, share }: Moment): number {
  return share ? values[sample] + (values[sample + 1] - values[sample]) * share : values[sample];
}

/** Every `width`-th number from `offset`. */
export function strand(values: Numbers, width: number, offset: number): number[] {
  return Array.from({ length: values.length / width }, (_, i) => values[i * width + offset]);
}

export function endOf(run: Run): number {
  return run.time[run.time.length - 1];
}

/** Body -1 is the world. */
export function trackOf(run: Run, body: number): number {
  return body < 0 ? Placing.fixed : run.bodies[body * BODY_WIDTH];
}

export function trackedBodies(run: Run): number[] {
  return strand(run.bodies, BODY_WIDTH, 0).flatMap((track, body) => (track >= 0 ? [body] : []));
}

const ORIGIN = Float32Array.of(0, 0, 0, 0, 0, 0, 1);
const next = new Pose();

/** Beyond this a run has blown up, and would only ruin the view. */
const FARTHEST = 1e12;

function blend(pose: Pose, share: number): boolean {
  if (share && next.position.length() < FARTHEST) {
    pose.position.lerp(next.position, share);
    pose.rotation.slerp(next.rotation, share);
  }
  return pose.position.length() < FARTHEST;
}

/** Returns false if the body is absent then, or was not recorded. The group `network` has a client's poses. */
export function poseAt(
  run: Run,
  body: number,
  { sample, share }: Moment,
  pose: Pose,
  group = "trajectory",
): boolean {
  const track = trackOf(run, body);
  const positions = run.series[`${group}/position`];
  const rotations = run.series[`${group}/rotation`];
  if (track < 0 || !positions || !rotations) {
    if (body < 0) pose.read(ORIGIN, 0);
    else pose.read(run.bodies, body * BODY_WIDTH + 2);
    return track === Placing.fixed;
  }
  for (const [into, at] of [
    [pose, sample],
    [next, share ? sample + 1 : sample],
  ] as const) {
    into.position.fromArray(positions.values, at * positions.width + 3 * track);
    into.rotation.fromArray(rotations.values, at * rotations.width + 4 * track);
  }
  return blend(pose, share);
}

/** A recording without rotations leaves the pose's own. */
export function measuredPoseAt(rows: Numbers, { sample, share }: Moment, pose: Pose): boolean {
  const own = pose.rotation.clone();
  pose.read(rows, sample * MEASURED_WIDTH + 1);
  next.read(rows, (share ? sample + 1 : sample) * MEASURED_WIDTH + 1);
  const present = blend(pose, share);
  if (Number.isNaN(pose.rotation.w)) pose.rotation.copy(own);
  pose.rotation.normalize();
  return present;
}

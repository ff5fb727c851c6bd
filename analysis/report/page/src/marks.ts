// What is drawn over the bodies: trails, impacts, joints and probes.
import * as THREE from "three";
import type { Bounds, Layer } from "./bodies";
import { BODY_WIDTH, JOINT_WIDTH, MEASURED_WIDTH, type Numbers, type Run } from "./data";
import { GREEN, INK, PURPLE, RED } from "./format";
import { endOf, type Moment, momentAt, Pose, poseAt, strand, trackedBodies } from "./motion";

const MOST_TRAILS = 64;
const MOST_DOTS = 500;
const MOST_ARROWS = 50;
const Y = new THREE.Vector3(0, 1, 0);

function line(points: THREE.Vector3[], color: THREE.ColorRepresentation): THREE.Line {
  const made = new THREE.Line(
    new THREE.BufferGeometry().setFromPoints(points),
    new THREE.LineBasicMaterial({ color }),
  );
  made.frustumCulled = false;
  return made;
}

/** Where each body has been so far. */
export function trails(run: Run, color?: string): Layer {
  const root = new THREE.Group();
  const pose = new Pose();
  const paths = trackedBodies(run)
    .slice(0, MOST_TRAILS)
    .map((body) => {
      const [points, times]: [THREE.Vector3[], number[]] = [[], []];
      run.time.forEach((time, sample) => {
        if (!poseAt(run, body, { sample, share: 0 }, pose)) return;
        points.push(pose.position.clone());
        times.push(time);
      });
      const drawn = line(
        points,
        color ?? new THREE.Color(run.bodies[body * BODY_WIDTH + 1]).multiplyScalar(0.45),
      );
      root.add(drawn);
      return { drawn, times };
    });
  return {
    root,
    show(time) {
      for (const { drawn, times } of paths) drawn.geometry.setDrawRange(0, momentAt(times, time).sample + 1);
    },
  };
}

export function measuredTrail(rows: Numbers): Layer {
  const points = strand(rows, MEASURED_WIDTH, 0).map((_, i) =>
    new THREE.Vector3().fromArray(rows, i * MEASURED_WIDTH + 1),
  );
  return {
    root: line(
      points.filter((point) => Number.isFinite(point.length())),
      PURPLE,
    ),
    show() {},
  };
}

function instances(geometry: THREE.BufferGeometry, color: string, count: number, onTop: boolean) {
  const material = new THREE.MeshBasicMaterial({ color, depthTest: !onTop, transparent: onTop });
  const mesh = new THREE.InstancedMesh(geometry, material, count);
  mesh.frustumCulled = false;
  return mesh;
}

/** The size of a mark: small beside the bodies, but never too small to see. */
function markSize({ box, bodySize }: Bounds): number {
  const span = box.getSize(new THREE.Vector3()).length();
  return THREE.MathUtils.clamp(bodySize / 10, span / 300, span / 170);
}

/** A dot at each of the latest impacts, and for recent ones an arrow along the normal, longer if harder. */
export function impacts(run: Run, bounds: Bounds): Layer {
  const {
    time: times = new Float32Array(),
    point = [],
    normal = [],
    impulse = new Float32Array(),
  } = run.impacts;
  const size = markSize(bounds);
  const hardest = Array.from(impulse).reduce((most, value) => Math.max(most, value), 0) || 1;
  const dots = instances(new THREE.SphereGeometry(0.7 * size, 8, 6), RED, MOST_DOTS, false);
  const outline = [
    [0, 0],
    [0.02, 0],
    [0.02, 0.75],
    [0.07, 0.75],
    [0, 1],
  ].map(([x, y]) => new THREE.Vector2(x, y));
  const arrows = instances(new THREE.LatheGeometry(outline, 8), RED, MOST_ARROWS, true);
  const [matrix, pose, scale] = [new THREE.Matrix4(), new Pose(), new THREE.Vector3()];

  return {
    root: new THREE.Group().add(dots, arrows),
    show(time) {
      const latest = times[0] <= time + 1e-9 ? momentAt(times, time).sample : -1;
      dots.count = arrows.count = 0;
      for (let i = latest; i >= 0 && dots.count < MOST_DOTS; i--) {
        dots.setMatrixAt(dots.count++, matrix.makeTranslation(pose.position.fromArray(point, 3 * i)));
        if (arrows.count === MOST_ARROWS || times[i] < time - endOf(run) / 10) continue;
        pose.rotation.setFromUnitVectors(Y, scale.fromArray(normal, 3 * i));
        scale.set(16 * size, (8 + 24 * Math.sqrt(impulse[i] / hardest)) * size, 16 * size);
        arrows.setMatrixAt(
          arrows.count++,
          matrix.compose(pose.position.fromArray(point, 3 * i), pose.rotation, scale),
        );
      }
      dots.instanceMatrix.needsUpdate = arrows.instanceMatrix.needsUpdate = true;
    },
  };
}

/** Each joint as a dot at each anchor, lines from body to anchor to anchor to body, and its axis, until it breaks. */
export function joints(run: Run, bounds: Bounds): Layer {
  const numbers = run.joints;
  const count = numbers.length / JOINT_WIDTH;
  const size = markSize(bounds);
  const dots = instances(new THREE.SphereGeometry(size, 10, 8), INK, 2 * count, true);
  const ends = new THREE.BufferAttribute(new Float32Array(count * 8 * 3), 3);
  const material = new THREE.LineBasicMaterial({ color: INK });
  const lines = new THREE.LineSegments(new THREE.BufferGeometry().setAttribute("position", ends), material);
  const breaks = run.jointBreaks;
  lines.frustumCulled = false;
  const show = (time: number, moment: Moment) => {
    const matrix = new THREE.Matrix4();
    dots.count = 0;
    for (let i = 0; i < count; i++) {
      const at = i * JOINT_WIDTH;
      const poses = [new Pose(), new Pose()];
      const present = poses.every((pose, k) => poseAt(run, numbers[at + k], moment, pose));
      if (!present || time >= breaks[i]) continue;
      const [a, b] = poses.map((pose, k) =>
        pose.toWorld(new THREE.Vector3().fromArray(numbers, at + 2 + 3 * k)),
      );
      const axis = new THREE.Vector3().fromArray(numbers, at + 8).applyQuaternion(poses[0].rotation);
      const along = (sign: number) => a.clone().addScaledVector(axis, 6 * sign * size);
      const points = [
        poses[0].position,
        a,
        a,
        b,
        b,
        numbers[at + 1] < 0 ? b : poses[1].position,
        along(-1),
        along(1),
      ];
      points.forEach(({ x, y, z }, k) => ends.setXYZ(4 * dots.count + k, x, y, z));
      for (const anchor of [a, b]) dots.setMatrixAt(dots.count++, matrix.makeTranslation(anchor));
    }
    lines.geometry.setDrawRange(0, 4 * dots.count);
    ends.needsUpdate = dots.instanceMatrix.needsUpdate = true;
  };
  return { root: new THREE.Group().add(dots, lines), show };
}

/** The way of each ray, cast and arc, and a dot where a probe hits. */
export function probes(run: Run, bounds: Bounds): Layer {
  const ways = run.ways.map((corners) => {
    const width = corners.length / run.time.length;
    return {
      corners,
      width,
      drawn: line(
        Array.from({ length: width / 3 }, () => Y),
        GREEN,
      ),
    };
  });
  const hits = Object.keys(run.series)
    .filter((path) => /^probes\/.*\/x$/.test(path))
    .map((path) => [..."xyz"].map((axis) => run.series[path.slice(0, -1) + axis]?.values ?? []));
  const dots = instances(new THREE.SphereGeometry(1.3 * markSize(bounds), 10, 8), GREEN, hits.length, true);
  const show = (_: number, moment: Moment) => {
    for (const { corners, width, drawn } of ways) {
      const ends = drawn.geometry.getAttribute("position");
      for (let i = 0; i < width; i++) {
        const here = corners[moment.sample * width + i];
        ends.array[i] = moment.share
          ? here + (corners[(moment.sample + 1) * width + i] - here) * moment.share
          : here;
      }
      ends.needsUpdate = drawn.visible = ends.array.every(Number.isFinite);
    }
    dots.count = 0;
    for (const axes of hits) {
      const point = new THREE.Vector3().fromArray(axes.map((axis) => axis[moment.sample]));
      if (Number.isFinite(point.length()))
        dots.setMatrixAt(dots.count++, new THREE.Matrix4().makeTranslation(point));
    }
    dots.instanceMatrix.needsUpdate = true;
  };
  return { root: new THREE.Group().add(dots, ...ways.map(({ drawn }) => drawn)), show };
}

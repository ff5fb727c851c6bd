// A run's colliders in 3D. Shapes with one figure are drawn in one call, so thousands of bodies stay smooth.
import * as THREE from "three";
import { BODY_WIDTH, type Figure, MEASURED_WIDTH, Placing, type Run, SHAPE_WIDTH } from "./data";
import { GREEN } from "./format";
import { type Moment, Pose, poseAt, trackOf } from "./motion";

export interface Layer {
  readonly root: THREE.Object3D;
  show(time: number, moment: Moment): void;
}

/** Where the motion happens, and how large the things are that move. */
export interface Bounds {
  box: THREE.Box3;
  bodySize: number;
}

const MOST_WITH_SHADOWS = 300;
const UNIT = new THREE.Vector3(1, 1, 1);

export function shapesOf(run: Run) {
  return Array.from({ length: run.shapes.length / SHAPE_WIDTH }, (_, i) => {
    const [body, figure, sensor] = run.shapes.subarray(i * SHAPE_WIDTH);
    return { body, figure, sensor: sensor > 0, place: new Pose().read(run.shapes, i * SHAPE_WIDTH + 3) };
  });
}

type Shape = ReturnType<typeof shapesOf>[number];

/** It looks at the first `share` of the samples. */
export function boundsOf(runs: Run[], figures: Figure[], share: number): Bounds {
  const [moving, fixed, one] = [new THREE.Box3(), new THREE.Box3(), new THREE.Box3()];
  const pose = new Pose();
  const sizes: number[] = [];
  for (const run of runs)
    for (const { body, figure, place } of shapesOf(run).filter((shape) => shape.figure >= 0)) {
      const moves = trackOf(run, body) >= 0;
      const { reach } = figures[figure];
      if (moves) sizes.push(reach);
      for (
        let sample = 0;
        sample < (moves ? share * run.time.length : 1);
        sample += 1 + (run.time.length >> 7)
      )
        if (poseAt(run, body, { sample, share: 0 }, pose))
          (moves ? moving : fixed).union(
            one.setFromCenterAndSize(
              pose.toWorld(place.position.clone()),
              UNIT.clone().multiplyScalar(1.6 * reach),
            ),
          );
    }
  for (let at = 1, rows = runs[0].measured?.rows ?? []; at < rows.length; at += MEASURED_WIDTH)
    if (Number.isFinite(pose.position.fromArray(rows, at).length())) moving.expandByPoint(pose.position);
  // Scenery joins the view unless it would dwarf the motion.
  const diagonal = (box: THREE.Box3) => box.getSize(new THREE.Vector3()).length();
  const all = moving.clone().union(fixed);
  const box = moving.isEmpty() || diagonal(all) < 1.5 * diagonal(moving) ? all : moving;
  if (box.isEmpty()) box.setFromCenterAndSize(new THREE.Vector3(), UNIT);
  return { box, bodySize: sizes.sort((a, b) => a - b)[sizes.length >> 1] ?? diagonal(box) / 20 };
}

function geometryOf({ positions, normals, indices }: Figure): THREE.BufferGeometry {
  return new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(Float32Array.from(positions), 3))
    .setAttribute("normal", new THREE.BufferAttribute(Float32Array.from(normals), 3))
    .setIndex(new THREE.BufferAttribute(Uint32Array.from(indices), 1));
}

/** Darkens every other octant a little, without which a ball's spin could not be seen. */
function chequered(): THREE.Material {
  const material = new THREE.MeshLambertMaterial({ side: THREE.DoubleSide });
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = `varying vec3 local;\n${shader.vertexShader}`.replace(
      "#include <begin_vertex>",
      "#include <begin_vertex>\nlocal = position;",
    );
    shader.fragmentShader = `varying vec3 local;\n${shader.fragmentShader}`.replace(
      "#include <color_fragment>",
      "#include <color_fragment>\nvec3 side = sign(local + 1e-7);\n" +
        "diffuseColor.rgb *= 0.89 + 0.11 * side.x * side.y * side.z;",
    );
  };
  return material;
}

/** It lies a little behind a solid in the same place, with which it would otherwise flicker. */
function translucent(opacity: number): THREE.Material {
  const behind = { polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 8 };
  return new THREE.MeshLambertMaterial({ transparent: true, opacity, depthWrite: false, ...behind });
}

/** A ghost has one colour, is translucent, and takes its poses from elsewhere. */
export interface Ghost {
  color: string;
  has(body: number): boolean;
  pose(body: number, time: number, pose: Pose): boolean;
}

export class Bodies implements Layer {
  readonly root = new THREE.Group();
  private readonly batches: { mesh: THREE.InstancedMesh; shapes: Shape[] }[] = [];

  constructor(
    private readonly run: Run,
    figures: Figure[],
    private readonly ghost?: Ghost,
  ) {
    const groups = new Map<string, Shape[]>();
    for (const shape of shapesOf(run).filter(
      ({ figure, body }) => figure >= 0 && (!ghost || ghost.has(body)),
    )) {
      const key = `${shape.figure} ${shape.sensor} ${trackOf(run, shape.body) === Placing.fixed}`;
      if (!groups.get(key)?.push(shape)) groups.set(key, [shape]);
    }
    for (const shapes of groups.values()) {
      const [{ figure, sensor, body }] = shapes;
      const solid = () =>
        trackOf(run, body) === Placing.fixed
          ? new THREE.MeshLambertMaterial({ side: THREE.DoubleSide })
          : chequered();
      const material = ghost ? translucent(0.5) : sensor ? translucent(0.22) : solid();
      const mesh = new THREE.InstancedMesh(geometryOf(figures[figure]), material, shapes.length);
      shapes.forEach((shape, i) =>
        mesh.setColorAt(
          i,
          new THREE.Color(ghost?.color ?? (shape.body < 0 ? GREEN : run.bodies[shape.body * BODY_WIDTH + 1])),
        ),
      );
      mesh.castShadow = mesh.receiveShadow = !ghost && !sensor && shapes.length <= MOST_WITH_SHADOWS;
      mesh.frustumCulled = false;
      this.root.add(mesh);
      this.batches.push({ mesh, shapes });
    }
  }

  show(time: number, moment: Moment): void {
    const [pose, matrix, point] = [new Pose(), new THREE.Matrix4(), new THREE.Vector3()];
    for (const { mesh, shapes } of this.batches) {
      shapes.forEach(({ body, place }, i) => {
        if (this.ghost ? this.ghost.pose(body, time, pose) : poseAt(this.run, body, moment, pose))
          matrix.compose(
            pose.toWorld(point.copy(place.position)),
            pose.rotation.multiply(place.rotation),
            UNIT,
          );
        else matrix.makeScale(0, 0, 0);
        mesh.setMatrixAt(i, matrix);
      });
      mesh.instanceMatrix.needsUpdate = true;
    }
  }

  /** The solid shapes that never move, which may stand between the viewer and those that do. */
  get scenery(): THREE.InstancedMesh[] {
    return this.batches
      .filter(({ shapes: [{ body, sensor }] }) => !sensor && trackOf(this.run, body) === Placing.fixed)
      .map(({ mesh }) => mesh);
  }

  seeThrough(on: boolean): void {
    for (const mesh of this.scenery) {
      Object.assign(mesh.material, {
        transparent: on,
        opacity: on ? 0.15 : 1,
        depthWrite: !on,
        needsUpdate: true,
      });
      mesh.castShadow = !on;
    }
  }

  /** Where a body's first shape is drawn. */
  drawnAt(body: number): THREE.Vector3 | undefined {
    for (const { mesh, shapes } of this.batches) {
      const i = shapes.findIndex((shape) => shape.body === body);
      if (i >= 0) return new THREE.Vector3().fromArray(mesh.instanceMatrix.array, 16 * i + 12);
    }
  }
}

/** Each plane as a ruled square under the motion. It is seen from above only, so that walls hide nothing. */
export class Planes implements Layer {
  readonly root = new THREE.Group();
  /** Between the rules, in metres. */
  readonly spacing: number;
  private readonly shapes: Shape[];

  constructor(
    private readonly run: Run,
    { box }: Bounds,
  ) {
    const span = box.getSize(new THREE.Vector3()).length();
    const power = 10 ** Math.floor(Math.log10(span / 8));
    this.spacing = power * ([5, 2].find((step) => step * power <= span / 8) ?? 1);
    const rules = 2 * Math.ceil(span / this.spacing);
    const side = rules * this.spacing;
    const pose = new Pose();
    this.shapes = shapesOf(run).filter((shape) => shape.figure < 0);
    for (const { body, place, sensor } of this.shapes) {
      const material = sensor ? translucent(0.22) : new THREE.MeshLambertMaterial();
      const color = new THREE.Color(run.bodies[body * BODY_WIDTH + 1]).lerp(new THREE.Color("white"), 0.45);
      Object.assign(material, { color, polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 });
      const square = new THREE.Mesh(new THREE.PlaneGeometry(side, side).rotateX(-Math.PI / 2), material);
      square.receiveShadow = true;
      square.add(new THREE.GridHelper(side, rules, 0xb3bac4, 0xb3bac4));
      poseAt(run, body, { sample: 0, share: 0 }, pose);
      const middle = box.getCenter(new THREE.Vector3()).sub(pose.toWorld(place.position.clone()));
      middle.applyQuaternion(pose.rotation.multiply(place.rotation).invert()).setY(0);
      square.position.copy(middle.divideScalar(this.spacing).round().multiplyScalar(this.spacing));
      this.root.add(new THREE.Group().add(square));
    }
  }

  show(_: number, moment: Moment): void {
    const pose = new Pose();
    this.shapes.forEach(({ body, place }, i) => {
      const frame = this.root.children[i];
      frame.visible = poseAt(this.run, body, moment, pose);
      pose.toWorld(frame.position.copy(place.position));
      frame.quaternion.multiplyQuaternions(pose.rotation, place.rotation);
    });
  }
}

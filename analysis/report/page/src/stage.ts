// The 3D view of a replay: its camera, its light, and the layers that are drawn.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Bodies, type Bounds, boundsOf, type Layer, Planes } from "./bodies";
import { type Figure, MEASURED_WIDTH, type Run } from "./data";
import { figure, GREEN, ORANGE, PURPLE } from "./format";
import * as marks from "./marks";
import { endOf, measuredPoseAt, momentAt, Pose, poseAt, strand, trackedBodies, trackOf } from "./motion";
import { water } from "./water";

type Ghostly = "measured" | "client" | "B";
export type Overlay = "trails" | "impacts" | "joints" | "probes" | "water" | Ghostly | "solid walls";

const FIELD_OF_VIEW = 35;
const SIGHT_LINES = 16;

export class Stage {
  private readonly renderer = new THREE.WebGLRenderer({ antialias: true });
  private readonly scene = new THREE.Scene();
  /** Holds everything in the scene's own axes, turned so that its up is the view's. */
  private readonly world = new THREE.Group();
  private readonly camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW);
  private readonly controls = new OrbitControls(this.camera, this.renderer.domElement);
  private readonly sun = new THREE.DirectionalLight(0xffffff, 1.7);
  private layers: { layer: Layer; run: Run; overlay?: Overlay }[] = [];
  private bounds?: Bounds;
  private bodies?: Bodies;
  private followed = -1;
  private time = 0;
  private waiting = false;
  /** Whether the viewer has moved the camera, which is then theirs. */
  private steered = false;
  readonly hidden = new Set<Overlay>();
  caption = "";

  /** Throws where the browser has no WebGL. */
  constructor(
    private readonly holder: HTMLElement,
    private readonly figures: Figure[],
  ) {
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.shadowMap.enabled = this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(2048, 2048);
    this.sun.shadow.intensity = 0.6;
    this.scene.background = new THREE.Color(0xf4f6f9);
    this.scene.add(this.world, this.sun, this.sun.target, new THREE.HemisphereLight(0xffffff, 0x8a93a0, 1.9));
    this.controls.addEventListener("start", () => (this.steered = true));
    this.controls.addEventListener("change", () => this.redraw());
    holder.prepend(this.renderer.domElement);
    new ResizeObserver(() => this.resize()).observe(holder);
  }

  /** The overlays that this replay has something for. */
  get overlays(): Overlay[] {
    const overlays = this.layers.flatMap(({ overlay }) => (overlay ? [overlay] : []));
    return [...new Set(overlays), ...(this.bodies?.scenery.length ? ["solid walls" as const] : [])];
  }

  /** A run that failed tends to end by flying apart, so the view is fitted to its start. */
  load(runs: Run[], failed: boolean): void {
    const [run, other] = runs;
    this.clear();
    const bounds = (this.bounds = boundsOf(runs, this.figures, failed ? 0.4 : 1));
    const planes = new Planes(run, bounds);
    const add = (layer: Layer, overlay?: Overlay, of = run) => this.layers.push({ layer, overlay, run: of });
    add((this.bodies = new Bodies(run, this.figures)));
    add(planes);
    add(marks.trails(run), "trails");
    if (run.impacts.total) add(marks.impacts(run, bounds), "impacts");
    if (run.joints.length) add(marks.joints(run, bounds), "joints");
    if (run.ways.length) add(marks.probes(run, bounds), "probes");
    if (run.water.length) add(water(run, bounds), "water");
    if (run.series["network/position"]) {
      const pose = (body: number, time: number, into: Pose) =>
        poseAt(run, body, momentAt(run.time, time), into, "network");
      const has = (body: number) => trackOf(run, body) >= 0;
      add(new Bodies(run, this.figures, { color: GREEN, has, pose }), "client");
    }
    if (run.measured) {
      const { body, rows } = run.measured;
      const times = strand(rows, MEASURED_WIDTH, 0);
      const pose = (_: number, time: number, into: Pose) =>
        poseAt(run, body, momentAt(run.time, time), into) &&
        measuredPoseAt(rows, momentAt(times, time), into);
      add(new Bodies(run, this.figures, { color: PURPLE, has: (index) => index === body, pose }), "measured");
      add(marks.measuredTrail(rows), "measured");
    }
    if (other) {
      const pose = (body: number, time: number, into: Pose) =>
        poseAt(other, body, momentAt(other.time, time), into);
      const has = (body: number) => trackOf(other, body) >= 0;
      add(new Bodies(other, this.figures, { color: ORANGE, has, pose }), "B", other);
      add(marks.trails(other, ORANGE), "B", other);
    }
    this.world.add(...this.layers.map(({ layer }) => layer.root));
    // The nearest axis is up, so that a scene which tilts its gravity to make a slope is shown as it was written.
    const up = Array.from(run.up);
    const axis = [1, 2, 0].find((i) => Math.abs(up[i]) > 0.57) ?? 1;
    const nearest = new THREE.Vector3().setComponent(axis, Math.sign(up[axis]) || 1);
    this.world.quaternion.setFromUnitVectors(nearest, new THREE.Vector3(0, 1, 0));
    const grid = planes.root.children.length ? `; grid ${figure(planes.spacing)} m` : "";
    this.caption = `${"xyz"[axis]} is vertical${grid}`;
    this.followed = -1;
    this.resize();
    this.frame();
    this.setShown("solid walls", !this.isMostlyBlocked(run));
  }

  setShown(overlay: Overlay, shown: boolean): void {
    this.hidden[shown ? "delete" : "add"](overlay);
    this.bodies?.seeThrough(this.hidden.has("solid walls"));
  }

  /** Whether scenery hides much of the motion from the camera, as the walls of a pit do. */
  private isMostlyBlocked(run: Run): boolean {
    const [bodies, pose, ray, scenery] = [
      trackedBodies(run),
      new Pose(),
      new THREE.Raycaster(),
      this.bodies?.scenery,
    ];
    let blocked = 0;
    this.scene.updateMatrixWorld();
    for (let i = 0; i < SIGHT_LINES && bodies.length; i++) {
      const moment = momentAt(run.time, (endOf(run) * i) / SIGHT_LINES);
      if (!poseAt(run, bodies[(i * 37) % bodies.length], moment, pose)) continue;
      const sight = pose.position.applyQuaternion(this.world.quaternion).sub(this.camera.position);
      ray.far = sight.length();
      ray.set(this.camera.position, sight.normalize());
      if (ray.intersectObjects(scenery ?? []).length) blocked++;
    }
    return blocked > SIGHT_LINES / 4;
  }

  show(time: number): void {
    this.time = time;
    for (const { layer, run, overlay } of this.layers) {
      layer.root.visible = !overlay || !this.hidden.has(overlay);
      if (layer.root.visible) layer.show(time, momentAt(run.time, time));
    }
    const at = this.viewed(this.followed);
    if (at) {
      this.camera.position.add(at.clone().sub(this.controls.target));
      this.controls.target.copy(at);
    }
    this.redraw();
  }

  /** Keeps a body in the middle of the view; -1 for none. */
  follow(body: number): void {
    this.followed = body;
    this.frame();
  }

  drawnAt(body: number): THREE.Vector3 | undefined {
    return this.bodies?.drawnAt(body);
  }

  /** Looks at all of the motion, or closely at the body that is followed. */
  frame(): void {
    if (!this.bounds) return;
    const { camera, controls, sun } = this;
    this.steered = false;
    const box = this.bounds.box
      .clone()
      .applyMatrix4(new THREE.Matrix4().makeRotationFromQuaternion(this.world.quaternion));
    const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
    const size = box.getSize(new THREE.Vector3());
    const back = (
      size.z > 2 * size.x ? new THREE.Vector3(1, 0.4, 0.3) : new THREE.Vector3(0.3, 0.4, 1)
    ).normalize();
    const turn = new THREE.Matrix4().lookAt(back, new THREE.Vector3(), camera.up).invert();
    const seen = box.clone().translate(center.clone().negate()).applyMatrix4(turn).max;
    const slope = Math.tan(THREE.MathUtils.degToRad(FIELD_OF_VIEW / 2));
    const whole = (1.05 * Math.max(seen.y, seen.x / camera.aspect)) / slope + seen.z;
    const close = this.viewed(this.followed);
    controls.target.copy(close ?? center);
    camera.position.copy(controls.target).addScaledVector(back, close ? 14 * this.bounds.bodySize : whole);
    controls.update();
    sun.target.position.copy(center);
    sun.position.set(-0.6, 2, 1).multiplyScalar(radius).add(center);
    const reach = 1.2 * radius;
    Object.assign(sun.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach });
    Object.assign(sun.shadow.camera, { near: -radius, far: 8 * radius }).updateProjectionMatrix();
    sun.shadow.normalBias = radius / 300;
    this.show(this.time);
  }

  private viewed(body: number): THREE.Vector3 | undefined {
    const [pose, run] = [new Pose(), this.layers[0]?.run];
    const present = body >= 0 && poseAt(run, body, momentAt(run.time, this.time), pose);
    return present ? pose.position.applyQuaternion(this.world.quaternion) : undefined;
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.holder;
    if (!width || !height) return;
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    if (!this.steered) this.frame();
    this.redraw();
  }

  private redraw(): void {
    if (this.waiting) return;
    this.waiting = true;
    requestAnimationFrame(() => {
      const distance = this.camera.position.distanceTo(this.controls.target);
      Object.assign(this.camera, { near: distance / 100, far: distance * 1000 }).updateProjectionMatrix();
      this.renderer.render(this.scene, this.camera);
      this.waiting = false;
    });
  }

  private clear(): void {
    this.world.traverse((object) => {
      const { geometry, material } = object as Partial<THREE.Mesh<THREE.BufferGeometry, THREE.Material>>;
      geometry?.dispose();
      material?.dispose();
      if (object instanceof THREE.InstancedMesh) object.dispose();
    });
    this.world.clear();
    this.layers = [];
  }
}

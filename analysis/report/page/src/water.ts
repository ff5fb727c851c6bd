// The surfaces of buoyancy fields, with their waves.
import * as THREE from "three";
import type { Bounds, Layer } from "./bodies";
import { type Run, WATER_WIDTH } from "./data";
import { SKY } from "./format";
import { type Moment, Pose, poseAt } from "./motion";

const CELLS = 80;

/** Only the part near the motion is drawn, so that short waves on a wide sea still show. */
function surface(run: Run, bounds: Bounds, at: number) {
  const [body] = run.water.subarray(at);
  const place = new Pose().read(run.water, at + 1);
  const [left, right, back, front, kx, ky, kz, amplitude, rate] = run.water.subarray(at + 8);
  const wave = new THREE.Vector3(kx, ky, kz);
  const geometry = new THREE.PlaneGeometry(1, 1, CELLS, CELLS);
  const material = new THREE.MeshPhongMaterial({
    color: SKY,
    transparent: true,
    opacity: 0.55,
    depthWrite: false,
    side: THREE.DoubleSide,
  });
  const mesh = new THREE.Mesh(geometry, material);
  const view = bounds.box.getBoundingSphere(new THREE.Sphere());
  const [pose, point, normal] = [new Pose(), new THREE.Vector3(), new THREE.Vector3()];
  mesh.frustumCulled = false;

  const show = (time: number, moment: Moment) => {
    mesh.visible = poseAt(run, body, moment, pose);
    pose.position.copy(pose.toWorld(place.position.clone()));
    pose.rotation.multiply(place.rotation);
    normal.set(0, 1, 0).applyQuaternion(pose.rotation);
    const middle = view.center.clone().sub(pose.position).applyQuaternion(pose.rotation.clone().invert());
    const along = (center: number, low: number, high: number, cell: number) =>
      THREE.MathUtils.clamp(center + 3 * view.radius * ((2 * cell) / CELLS - 1), low, high);
    const corners = geometry.getAttribute("position");
    for (let i = 0; i < corners.count; i++) {
      const [column, row] = [i % (CELLS + 1), Math.floor(i / (CELLS + 1))];
      pose.toWorld(point.set(along(middle.x, left, right, column), 0, along(middle.z, back, front, row)));
      point.addScaledVector(normal, amplitude * Math.sin(wave.dot(point) - rate * time));
      corners.setXYZ(i, point.x, point.y, point.z);
    }
    corners.needsUpdate = true;
    geometry.computeVertexNormals();
  };
  return { mesh, show };
}

export function water(run: Run, bounds: Bounds): Layer {
  const surfaces = Array.from({ length: run.water.length / WATER_WIDTH }, (_, i) =>
    surface(run, bounds, i * WATER_WIDTH),
  );
  return {
    root: new THREE.Group().add(...surfaces.map(({ mesh }) => mesh)),
    show(time, moment) {
      for (const { show } of surfaces) show(time, moment);
    },
  };
}

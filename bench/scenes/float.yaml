description: A crate is dropped into water, over a range of density and spin.
parameters: {density: 500, spin: 0}
duration: 5
world: {sleep: false}
bodies:
  pool: {type: static, sensor: true, shape: {type: box, size: [40, 4, 40]}, position: [0, -2, 0]}
  crate: {shape: {type: box, size: 0.5}, density: density, position: [0, 0.5, 0], angular_velocity: [spin, 0, 1]}
fields:
  water: {type: buoyancy, region: pool}
sweep:
  grid:
    density: {from: 200, to: 900, count: 64}
    spin: {from: 0, to: 5, count: 64}
metrics:
  height: final(crate.y)

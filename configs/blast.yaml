description: A blast scatters a row of crates. How wide must the cover be to shield them?
parameters: {cover: 2 m, charge: 12 m/s}
duration: 3
bodies:
  floor: {type: static, shape: {type: plane}}
  wall: {type: static, shape: {type: box, size: [0.3, 1.5, cover]}, position: [2, 0.75, 0]}
  crate: {repeat: {i: 7}, shape: {type: box, size: 0.5}, mass: 20, position: [4, 0.25, i - 3]}
actions:
  - {at: 0.5, do: explode, center: [0, 0.1, 0], strength: charge, range: 8, falloff: linear, critical_mass: 100,
     angular_scale: 0.5, occlusion: true}
sweep:
  grid:
    cover: [0.5, 1.5, 2.5, 3.5]
    charge: [6, 12, 24]
metrics:
  spared: final(count(abs(crate.x - 4) < 1 cm))
  farthest: final(highest(crate.x))
expect:
  - spared == 2 * floor(cover) + 1

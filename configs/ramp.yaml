description: At what slope does a crate start to slide? Compares each run with the formula.
parameters: {slope: 20 deg, mu: 0.5}
duration: 2
world:
  contact: {friction: mu}
x-tilted: &tilted             # keys that begin with x- can hold anchors
  rotation: {axis: [0, 0, 1], angle: -slope}
bodies:
  ramp: {<<: *tilted, type: static, shape: {type: plane}}
  crate:
    <<: *tilted
    shape: {type: box, size: 0.5}
    position: [0.25 * sin(slope), 0.25 * cos(slope), 0]
sweep:
  slope: {from: 10 deg, to: 40 deg, step: 2 deg}
metrics:
  slid: final(crate.x - initial(crate.x)) / cos(slope)
  formula: max(0, 9.81 * (sin(slope) - mu * cos(slope))) * duration^2 / 2
expect:
  - abs(slid - formula) < 1 mm + 0.01 * formula

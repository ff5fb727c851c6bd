description: A ragdoll of 11 parts is pushed down 12 stairs, over a grid of push and heading.
parameters: {push: 2, heading: 0}
duration: 4
world:
  sleep: false
  contact: {friction: 0.4}
x-upper: &upper {velocity: [push * cos(heading), 0, push * sin(heading)]}
x-both: &both {repeat: {side: 2}}
bodies:
  floor: {type: static, shape: {type: plane}}
  stair:
    type: static
    repeat: {i: 12}
    shape: {type: box, size: [0.28, 2.4 - 0.2 * i, 6]}
    position: [0.28 * i, 1.2 - 0.1 * i, 0]
  pelvis: {<<: *upper, shape: {type: box, size: [0.2, 0.2, 0.32]}, position: [0, 3.42, 0]}
  chest: {<<: *upper, shape: {type: box, size: [0.2, 0.36, 0.34]}, position: [0, 3.72, 0]}
  head: {<<: *upper, shape: {type: sphere, radius: 0.11}, position: [0, 4.04, 0]}
  upper_arm:
    <<: [*upper, *both]
    shape: {type: capsule, radius: 0.05, length: 0.2}
    position: [0, 3.72, 0.48 * side - 0.24]
  forearm:
    <<: [*upper, *both]
    shape: {type: capsule, radius: 0.04, length: 0.24}
    position: [0, 3.41, 0.48 * side - 0.24]
  thigh:
    <<: [*upper, *both]
    shape: {type: capsule, radius: 0.075, length: 0.3}
    position: [0, 3.095, 0.2 * side - 0.1]
  shin:
    <<: [*upper, *both]
    shape: {type: capsule, radius: 0.055, length: 0.35}
    position: [0, 2.64, 0.2 * side - 0.1]
joints:
  waist: {type: hinge, a: chest, b: pelvis, anchor: [0, 3.53, 0], axis: [0, 0, 1], limits: [-60 deg, 25 deg]}
  neck: {type: hinge, a: head, b: chest, anchor: [0, 3.92, 0], axis: [0, 0, 1], limits: [-45 deg, 45 deg]}
  shoulder: {<<: *both, type: point, a: upper_arm_(side), b: chest, anchor: [0, 3.87, 0.48 * side - 0.24]}
  hip: {<<: *both, type: point, a: thigh_(side), b: pelvis, anchor: [0, 3.32, 0.2 * side - 0.1]}
  elbow:
    <<: *both
    type: hinge
    a: forearm_(side)
    b: upper_arm_(side)
    anchor: [0, 3.57, 0.48 * side - 0.24]
    axis: [0, 0, 1]
    limits: [-5 deg, 140 deg]
  knee:
    <<: *both
    type: hinge
    a: shin_(side)
    b: thigh_(side)
    anchor: [0, 2.87, 0.2 * side - 0.1]
    axis: [0, 0, 1]
    limits: [-140 deg, 5 deg]
sweep:
  push: {from: 1, to: 4, count: 16}
  heading: {from: -25 deg, to: 25 deg, count: 16}
metrics:
  travel: final(pelvis.x)
  gap: max(max(waist.error, neck.error, highest(shoulder.error), highest(hip.error), highest(elbow.error),
    highest(knee.error)))

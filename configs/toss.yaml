description: How far does a thrown box go? A grid of friction and launch speed.
parameters: {mu: 0.5, speed: 2}
duration: 10
stop_when: at_rest            # each variant ends as soon as the box has settled
world:
  contact: {friction: mu, restitution: 0.3}   # the pair's own values, with no combining
bodies:
  floor: {type: static, shape: {type: plane}}
  box:
    shape: {type: box, size: [30 cm, 20 cm, 40 cm]}
    mass: 4
    position: [0, 1, 0]
    rotation: {axis: [1, 0, 1], angle: 30 deg}
    velocity: [speed, 0, 0]
    angular_velocity: [3, 1, 2]
sweep:
  mu: {from: 0.2, to: 0.9, count: 29}
  speed: {from: 0, to: 5, count: 26}
record: {rate: 20}
metrics:
  travel: final(box.x)
  settled: final(t)
  hardest: max(box.impact)
  face: final(box.face_up)
overall:
  upright: share(face == 2)
expect:
  - final(at_rest)
  - abs(final(energy.residual)) < 0.005 * initial(energy.total)

description: A die with its weight off centre, thrown 1000 times. The heavy side tends to land down.
duration: 5
stop_when: at_rest
world:
  rate: 240                   # a small body needs a short step
  contact: {friction: 0.4, restitution: 0.4}
  sleep: {time: 0.1}
bodies:
  table: {type: static, shape: {type: plane}}
  die:
    shape: {type: box, size: 16 mm}
    mass: 5 g
    center_of_mass_offset: [0, -2 mm, 0]
    position: [0, 10 cm, 0]
    rotation: random
    velocity: [uniform(0.3, 0.6), 0, 0]
    angular_velocity: [normal(0, 15), normal(0, 15), normal(0, 15)]
sweep:
  - trials: 1000
record: false
metrics:
  face: final(die.face_up)
overall:
  favoured: share(face == 2)  # +y is up
  opposite: share(face == 3)
expect:
  - favoured > 0.25
  - opposite < 0.1

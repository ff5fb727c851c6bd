description: A ball is thrown at a row of dominoes. Variants differ in bodies and duration, and sleep.
parameters: {dominoes: 8, seconds: 4, speed: 2}
duration: seconds
world:
  contact: {friction: 0.4}
bodies:
  floor: {type: static, shape: {type: plane}}
  domino:
    repeat: {i: dominoes}
    shape: {type: box, size: [0.15, 1, 0.5]}
    position: [0.6 * i, 0.5, 0]
  ball:
    shape: {type: sphere, radius: 0.2}
    position: [-1, 0.9, 0]
    velocity: [speed, 1, 0]
    damping: 0.5
    angular_damping: 2
sweep:
  speed: {from: 2, to: 6, count: 16}
  dominoes: [1, 2, 3, 5, 8, 12, 17, 24]
  seconds: [1, 2, 4, 10]
metrics:
  fallen: final(count(domino.y < 0.4))

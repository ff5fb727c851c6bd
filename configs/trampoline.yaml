description: A trampoline throws a ball at a hoop. Which speeds and frictions score?
parameters: {throw: 7 m/s, grip: 0.2}
duration: 4
bodies:
  floor: {type: static, shape: {type: plane}}
  trampoline:
    type: static
    shape: {type: cylinder, radius: 0.8, length: 0.2}
    position: [0, 0.1, 0]
    bounce: {mode: normal_speed, min: throw, max: throw, friction: grip}
  hoop: {type: static, shape: {type: torus, radius: 0.35, tube: 0.02}, position: [2, 2, 0], color: orange}
  net: {type: static, sensor: true, shape: {type: cylinder, radius: 0.1, length: 0.05}, parent: hoop, position: [0, -0.15, 0]}
  ball: {shape: {type: sphere, radius: 0.12}, mass: 0.6, position: [-1.3, 2, 0], velocity: [2.2, 0, 0]}
actions:
  - {upon: {event: overlap_enter, body: net}, delay: 0.2, do: stop}
  - {when: ball.y < 0.15, do: stop}
sweep:
  grid:
    throw: {from: 6, to: 9, count: 7}
    grip: [0, 0.1, 0.2, 0.3, 0.4]
metrics:
  scored: final(events(overlap_enter)) > 0
  leaving: max(ball.vy)
overall:
  scoring: share(scored)
expect:
  - abs(leaving - throw) < 0.2
  - scoring > 0

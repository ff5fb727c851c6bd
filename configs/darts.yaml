description: Darts thrown with a shaky hand stick in a board. How does the scatter grow with the shake?
parameters: {shake: 0.1 m/s}
duration: 1
bodies:
  board:
    type: static
    shape: {type: cylinder, axis: x, radius: 0.225, length: 0.04}
    position: [2.39, 1.73, 0]
    color: tan
  floor: {type: static, shape: {type: plane}}
  dart:
    shape: {type: capsule, axis: x, radius: 4 mm, length: 0.14}
    mass: 22 g
    position: [0, 1.73, 0]
    velocity: [7, "normal(1.6, shake)", "normal(0, shake)"]
    sticky: {to: board}
fields:
  air: {type: drag}
  flights: {type: align, axis: x, toward: velocity, strength: 600}
sweep:
  - grid: {shake: [0.05, 0.1, 0.2, 0.4]}
  - trials: 16
metrics:
  stuck: final(events(stick))
  miss: final(sqrt((dart.y - board.y)^2 + dart.z^2))
overall:
  on_the_board: share(stuck == 1)
expect:
  - shake > 0.1 or (stuck == 1 and miss < 0.15)

description: Bricks are dropped on a crate, one a second. How many does it take to break it?
parameters: {height: 1 m, brick_mass: 3 kg}
duration: 6
bodies:
  floor: {type: static, shape: {type: plane}}
  crate:
    shape: {type: box, size: 0.6}
    type: static
    position: [0, 0.3, 0]
    destructible: {health: 30, debris: plank}
    color: peru
  plank:
    repeat: {i: 3}
    enabled: false
    shape: {type: box, size: [0.6, 0.04, 0.15]}
    density: 500
    position: [0, 0, 0.22 * i]
    velocity: [i - 1, 1, i - 1]
  brick:
    enabled: false
    shape: {type: box, size: [0.2, 0.06, 0.1]}
    mass: brick_mass
    position: [0, 0.63 + height, 0]
    item: true
actions:
  - {every: 1, do: spawn, body: brick, max: 5}
  - {at: 0.95, every: 1, do: remove, body: brick}
sweep:
  grid:
    height: [0.25, 0.5, 1, 2, 3]
    brick_mass: [1, 2, 3, 5]
metrics:
  blow: brick_mass * sqrt(2 * 9.81 * height)
  hits: final(events(damage, crate))
  broken: final(crate.alive) == 0
  clatter: final(events(sound))
expect:
  - hits == if(blow > 5, min(ceil(30 / blow), 5), 0)

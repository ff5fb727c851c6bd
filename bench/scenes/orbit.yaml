description: A moon circles a planet, over a range of speed and pull.
parameters: {speed: 2, pull: 8}
duration: 5
world: {sleep: false, gravity: [0, 0, 0]}
bodies:
  planet: {type: static, shape: {type: sphere, radius: 0.5}}
  moon: {shape: {type: sphere, radius: 0.1}, position: [2, 0, 0], velocity: [0, 0, speed]}
fields:
  gravity: {type: orbit, center: planet, gravity: pull}
sweep:
  grid:
    speed: {from: 1.8, to: 2.5, count: 64}
    pull: {from: 7, to: 9, count: 64}
metrics:
  reach: final(distance(moon, planet))

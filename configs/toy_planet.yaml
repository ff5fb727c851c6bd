description: A moon is thrown round a toy planet. Too slow it lands, and above the escape speed it leaves.
parameters: {speed: 2 m/s, pull: 8, start: 2 m}
duration: 12
bodies:
  planet: {type: static, shape: {type: sphere, radius: 1}, color: seagreen}
  moon: {shape: {type: sphere, radius: 0.15}, position: [start, 0, 0], velocity: [0, 0, speed]}
fields:
  gravity: {type: orbit, center: planet, gravity: pull, world_gravity: false}
sweep:
  speed: {from: 1.2, to: 3.1, count: 20}
metrics:
  nearest: min(distance(moon, planet))
  farthest: max(distance(moon, planet))
  landed: final(impacts(moon)) > 0
  # Kepler: the other end of the ellipse
  opposite: start / (2 * pull / (start * speed^2) - 1)
expect:
  - landed == (opposite > 0 and opposite < 1.15)
  - landed or speed > 2 or abs(nearest - opposite) < 1 mm

description: A row of dominoes falls. How does their spacing change the time that it takes?
parameters: {n: 12, spacing: 30 mm}
duration: 2
world: {rate: 240, contact: {friction: 0.35}}
bodies:
  table: {type: static, shape: {type: plane}}
  domino:
    repeat: {i: n}
    shape: {type: box, size: [8 mm, 48 mm, 24 mm]}
    position: [i * spacing, 24 mm, 0]
    velocity: [0.3 * (i == 0), 0, 0]     # the first is tipped over its edge
    angular_velocity: [0, 0, -12 * (i == 0)]
sweep:
  spacing: {from: 20 mm, to: 36 mm, count: 5}
record: {rate: 60}
metrics:
  last_falls: first(domino_(n - 1).tilt > 45 deg)
  fallen: final(count(domino.tilt > 45 deg))
expect:
  - fallen == n

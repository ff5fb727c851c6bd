description: A map of the throws at which a spear sticks in a wall, by its angle from the wall's normal and its speed.
parameters: {angle: 30 deg, speed: 10 m/s}
duration: 1.5
world: {gravity: [0, 0, 0]}
bodies:
  wall: {type: static, shape: {type: box, size: [0.4, 3, 12]}, position: [1.7, 0, 0], color: tan}
  spear:
    shape: {type: capsule, axis: x, radius: 1.5 cm, length: 1.8}
    mass: 0.8
    rotation: {axis: [0, 1, 0], angle: angle}
    position: [1.3 - 0.9 * cos(angle), 0, 0]
    item: {start_with_physics: false}
    spear: {align: false}
actions:
  - {at: 0.1, do: launch, body: spear, frame: spear, velocity: [speed, 0, 0]}
sweep:
  grid:
    angle: {from: 2 deg, to: 74 deg, count: 10}
    speed: [1, 1.9, 2.1, 5, 10, 20]
metrics:
  stuck: final(events(embed))
  sounds: final(events(sound))
expect:
  - stuck == (angle < 60 deg and speed > 2)

description: A parcel's drop test. How hard is its worst blow, from each height and at any angle?
parameters: {height: 76 cm}
duration: 2
materials:
  cardboard: {friction: 0.7, restitution: 0.2}
bodies:
  floor: {type: static, shape: {type: plane}}
  parcel:
    shape: {type: box, size: [40 cm, 25 cm, 30 cm]}
    material: cardboard
    mass: 5
    rotation: random
    place: {above: floor, gap: height}   # measured from its lowest corner
sweep:
  - grid: {height: [30 cm, 76 cm, 120 cm]}
  - trials: 16
record: {rate: 30}
metrics:
  worst: max(parcel.impact)              # N s
  flat: 5 * 1.2 * sqrt(2 * 9.81 * height) # what landing flat would give
overall:
  typical: quantile(worst / flat, 0.5)
expect:
  - worst < 1.05 * flat
  - typical > 0.3

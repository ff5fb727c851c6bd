description: A cube of 1000 kg rests on one of 1 kg.
duration: 5
world:
  sleep: false
  contact: {friction: 0.5}
bodies:
  floor: {type: static, shape: {type: plane}}
  light: {shape: {type: box, size: 1}, mass: 1, position: [0, 0.5, 0]}
  heavy: {shape: {type: box, size: 1}, mass: 1000, position: [0, 1.5, 0]}
metrics: {figure: 1.5 - final(heavy.y)}

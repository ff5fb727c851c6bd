description: A 1 m pendulum falls from the horizontal, and keeps its energy.
duration: 10
world: {sleep: false}
bodies:
  bob: {shape: {type: sphere, radius: 0.05}, mass: 1, position: [1, 0, 0]}
joints:
  pivot: {type: point, a: bob, anchor: [0, 0, 0]}
metrics: {figure: 100 * (1 + final(energy.total) / 9.81)}

description: A free box that spins about its middle axis flips again and again, and keeps its energy.
duration: 10
world: {sleep: false, gravity: [0, 0, 0]}
bodies:
  box: {shape: {type: box, size: [0.1, 0.4, 0.9]}, mass: 12, angular_velocity: [0.1, 20, 0.1]}
metrics: {figure: 100 * final(energy.total) / initial(energy.total)}

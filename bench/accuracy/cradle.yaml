description: A ball strikes a row of five that touch, and the last leaves with all of its speed.
duration: 2
world:
  sleep: false
  gravity: [0, 0, 0]
  contact: {friction: 0, restitution: 1}
bodies:
  striker: {shape: {type: sphere, radius: 0.5}, mass: 1, position: [-1.5, 0, 0], velocity: [1, 0, 0]}
  ball: {repeat: {i: 5}, shape: {type: sphere, radius: 0.5}, mass: 1, position: [i, 0, 0]}
metrics: {figure: final(ball_4.vx)}

description: A ball strikes a row of others, and only the last one leaves.
parameters: {balls: 5, r: 3 cm}
duration: 1
world:
  gravity: [0, 0, 0]
  contact: {friction: 0, restitution: 1}
bodies:
  striker: {shape: {type: sphere, radius: r}, position: [-0.3, 0, 0], velocity: [1, 0, 0]}
  ball:
    repeat: {i: balls}        # makes ball_0, ball_1 and so on
    shape: {type: sphere, radius: r}
    position: [2 * r * i, 0, 0]
sweep:
  balls: [2, 5, 12]           # a sweep may change how many bodies there are
metrics:
  fastest: final(highest(ball.vx))
  moving: final(count(ball.speed > 0.01))
expect:
  - moving == 1
  - abs(fastest - 1) < 0.001

description: An elastic ball falls 2 m, and comes back to that height after every bounce.
duration: 26
world:
  sleep: false
  contact: {friction: 0.5, restitution: 1}
bodies:
  floor: {type: static, shape: {type: plane}}
  ball: {shape: {type: sphere, radius: 0.5}, position: [0, 2.5, 0]}
metrics: {figure: "max(if(t > 24, ball.y, 0)) - 0.5"}

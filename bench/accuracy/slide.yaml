description: A cube that slides at 5 m/s with friction 0.5 stops after v^2 / (2 mu g), at any heading.
parameters: {heading: 0}
duration: 2
world:
  sleep: false
  contact: {friction: 0.5}
bodies:
  floor: {type: static, shape: {type: plane}}
  cube:
    shape: {type: box, size: 1}
    position: [0, 0.5, 0]
    velocity: [5 * cos(heading), 0, 5 * sin(heading)]
metrics: {figure: final(sqrt(cube.x ^ 2 + cube.z ^ 2))}

description: Which throw lands a ball 6 m away most surely, with an unsteady arm? 'tumble tune' finds it.
parameters:
  speed: 7.6
  angle: 45 deg
  speed_error: 0
  angle_error: 0
  v: speed * (1 + speed_error)
  a: angle + angle_error
duration: 3
stop_when: impacts(ball) > 0
world: {rate: 240, substeps: 1}
bodies:
  ground: {type: static, shape: {type: plane}}
  ball:
    shape: {type: sphere, radius: 5 cm}
    position: [0, 5.1 cm, 0]
    velocity: [v * cos(a), v * sin(a), 0]
sweep:
  - sample:
      method: sobol
      count: 64
      of:
        speed_error: {normal: [0, 0.01]}
        angle_error: {normal: [0, 3 deg]}
record: {rate: 30}
metrics:
  miss: abs(final(ball.x) - 6)
overall:
  worst_tenth: quantile(miss, 0.9)
tune:
  vary: {speed: [4, 12], angle: [10 deg, 80 deg]}
  minimize: worst_tenth
  subject_to:
    - max(ball.y) < 2.5         # the ceiling, in every throw
  budget: 200
expect:
  # In a vacuum the range is v^2 sin(2a) / g. The run stops within a step of landing.
  - abs(final(ball.x) - v^2 * sin(2 * a) / 9.81) < 0.04

description: A ball bounces, over a range of restitution. The smallest useful sweep.
parameters: {e: 0.5, height: 1 m}
duration: 2
materials:
  rubber: {restitution: e}    # a static floor that gives none leaves the bounce to the ball
bodies:
  floor: {type: static, shape: {type: plane}}
  ball:
    shape: {type: sphere, radius: 11 cm}
    material: rubber
    position: [0, height + 11 cm, 0]
sweep:
  e: {from: 0.2, to: 0.9, count: 8}
metrics:
  landing: first(touching(ball, floor))
  rebound: max(if(impacts(ball) > 0, gap(ball, floor), 0))
  bounces: final(impacts(ball))
expect:
  - abs(rebound - e^2 * height) < 1 mm

"""A scene with a steered joint, a joint that breaks and a probe."""

ARM = """
parameters: {pace: 2}
duration: 1.5
bodies:
  floor: {type: static, shape: {type: plane}}
  arm: {shape: {type: box, size: [1, 0.1, 0.1]}, position: [0.5, 1, 0]}
  load: {shape: {type: sphere, radius: 0.1}, position: [1, 0.5, 0]}
joints:
  elbow: {type: hinge, a: arm, anchor: [0, 1, 0], axis: [0, 0, 1], motor: {speed: pace * t, max_force: 1000}}
  rope: {type: distance, a: load, b: arm, anchor: [1, 0.5, 0], anchor_b: [1, 1, 0], break_force: 48}
probes:
  eye: {type: ray, frame: arm, from: [0, -0.1, 0], to: [0, -5, 0]}
sweep: {pace: [1, 2, 3]}
"""

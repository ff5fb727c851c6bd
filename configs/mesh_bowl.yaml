description: Drops a ball, a can, a ring and a pebble into a bowl of triangles, which must hold them all.
parameters: {height: 0.8}
duration: 4
world:
  contact: {friction: 0.4, restitution: 0.3}
x-thing: &thing {rotation: random, angular_damping: 1}
bodies:
  ball: {<<: *thing, shape: {type: sphere, radius: 0.08}, position: [0.35, height, 0]}
  can: {<<: *thing, shape: {type: cylinder, radius: 0.06, length: 0.16}, position: [-0.35, height, 0]}
  ring: {<<: *thing, shape: {type: torus, radius: 0.09, tube: 0.03}, position: [0, height, 0.35]}
  pebble:
    <<: *thing
    position: [0, height, -0.35]
    shape:                    # the smallest convex solid that holds these points
      type: hull
      points: [[0.1, 0, 0], [-0.08, 0, 0.02], [0, 0.06, 0], [0.02, -0.05, 0], [0, 0, 0.08], [0, 0.01, -0.07]]
  bowl:
    type: static              # a mesh is two-sided, and static or kinematic
    shape:                    # `file: bowl.obj` can take the place of these two lists
      type: mesh
      vertices: [             # the bottom, then three rings of twelve
        [0, 0, 0], [0.342, 0.06, 0], [0.296, 0.06, 0.171], [0.171, 0.06, 0.296],
        [0, 0.06, 0.342], [-0.171, 0.06, 0.296], [-0.296, 0.06, 0.171], [-0.342, 0.06, 0],
        [-0.296, 0.06, -0.171], [-0.171, 0.06, -0.296], [0, 0.06, -0.342], [0.171, 0.06, -0.296],
        [0.296, 0.06, -0.171], [0.643, 0.234, 0], [0.557, 0.234, 0.321], [0.321, 0.234, 0.557],
        [0, 0.234, 0.643], [-0.321, 0.234, 0.557], [-0.557, 0.234, 0.321], [-0.643, 0.234, 0],
        [-0.557, 0.234, -0.321], [-0.321, 0.234, -0.557], [0, 0.234, -0.643], [0.321, 0.234, -0.557],
        [0.557, 0.234, -0.321], [0.866, 0.5, 0], [0.75, 0.5, 0.433], [0.433, 0.5, 0.75],
        [0, 0.5, 0.866], [-0.433, 0.5, 0.75], [-0.75, 0.5, 0.433], [-0.866, 0.5, 0],
        [-0.75, 0.5, -0.433], [-0.433, 0.5, -0.75], [0, 0.5, -0.866], [0.433, 0.5, -0.75],
        [0.75, 0.5, -0.433]]
      triangles: [
        [0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 5], [0, 5, 6], [0, 6, 7],
        [0, 7, 8], [0, 8, 9], [0, 9, 10], [0, 10, 11], [0, 11, 12], [0, 12, 1],
        [1, 13, 14], [1, 14, 2], [2, 14, 15], [2, 15, 3], [3, 15, 16], [3, 16, 4],
        [4, 16, 17], [4, 17, 5], [5, 17, 18], [5, 18, 6], [6, 18, 19], [6, 19, 7],
        [7, 19, 20], [7, 20, 8], [8, 20, 21], [8, 21, 9], [9, 21, 22], [9, 22, 10],
        [10, 22, 23], [10, 23, 11], [11, 23, 24], [11, 24, 12], [12, 24, 13], [12, 13, 1],
        [13, 25, 26], [13, 26, 14], [14, 26, 27], [14, 27, 15], [15, 27, 28], [15, 28, 16],
        [16, 28, 29], [16, 29, 17], [17, 29, 30], [17, 30, 18], [18, 30, 31], [18, 31, 19],
        [19, 31, 32], [19, 32, 20], [20, 32, 33], [20, 33, 21], [21, 33, 34], [21, 34, 22],
        [22, 34, 35], [22, 35, 23], [23, 35, 36], [23, 36, 24], [24, 36, 25], [24, 25, 13]]
sweep:
  - trials: 4                 # each seed draws other rotations
metrics:
  deepest: min(min(ball.y, can.y, ring.y, pebble.y))
  highest_at_end: final(max(ball.y, can.y, ring.y, pebble.y))
expect:
  - deepest > 0               # nothing goes through
  - highest_at_end < 0.3      # and all end near the bottom

description: 12 rocks and 12 barrels tumble into a hollow of 2048 triangles, over friction and seeds.
parameters: {mu: 0.5}
duration: 5
world:
  sleep: false
  contact: {friction: mu}
x-grid: &grid
  repeat: {i: 6, j: 4}
  position: [1.4 * (i - 2.5), 2 + 0.2 * ((i + j) % 3), 1.8 * (j - 1.5)]
  rotation: random
bodies:
  ground: {type: static, shape: {type: mesh, file: terrain.obj}}  # from: make bench/scenes/terrain.obj
  rock:
    <<: *grid
    if: (i + j) % 2 == 0
    shape:
      type: hull
      points: [
        [0.36, 0.02, 0.05], [-0.33, 0.05, -0.04], [0.03, 0.24, 0.02], [-0.02, -0.22, 0.04],
        [0.04, -0.03, 0.3], [-0.05, 0.02, -0.28], [0.22, 0.16, 0.17], [0.2, 0.15, -0.18],
        [0.23, -0.14, 0.16], [0.19, -0.16, -0.17], [-0.21, 0.17, 0.15], [-0.2, 0.14, -0.19],
        [-0.22, -0.13, 0.18], [-0.18, -0.15, -0.16]]
  barrel:
    <<: *grid
    if: (i + j) % 2 == 1
    shape: {type: cylinder, radius: 0.22, length: 0.6}
sweep:
  - grid: {mu: {from: 0.3, to: 0.8, count: 4}}
  - trials: 4
metrics:
  height: final(sum(rock.y) + sum(barrel.y)) / 24

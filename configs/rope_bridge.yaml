description: A crate is dropped on a bridge of planks. Which crates break it?
parameters: {n: 10, load: 20, sag: 0.5}
duration: 3
bodies:
  plank:                                 # they start in a shallow V
    repeat: {i: n}
    shape: {type: box, size: [0.45, 5 cm, 1]}
    mass: 8
    position: [0.5 * (i + 0.5), sag * (abs(2 * (i + 0.5) / n - 1) - 1), 0]
    rotation: {axis: [0, 0, 1], angle: "atan(4 * sag / n) * if(i < n / 2, -1, 1)"}
    damping: 1
  crate: {shape: {type: box, size: 0.4}, mass: load, position: [2.25, 0.2, 0]}
  river: {type: static, shape: {type: plane}, position: [0, -3, 0]}
joints:
  end:
    repeat: {side: 2}
    type: hinge
    a: plank_(side * (n - 1))
    anchor: [0.5 * n * side, 0, 0]
    axis: [0, 0, 1]
    break_force: 20 kN
  rope:
    repeat: {i: n - 1}
    type: hinge
    a: plank_(i)
    b: plank_(i + 1)
    anchor: [0.5 * (i + 1), sag * (abs(2 * (i + 1) / n - 1) - 1), 0]
    axis: [0, 0, 1]
sweep:
  load: [5, 15, 500]
metrics:
  pull: max(highest(end.force))
  broke: final(events(joint_break)) > 0
expect:
  - broke == (load > 100)
  - broke or final(crate.y) > -1

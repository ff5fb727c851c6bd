description: A door with a closer. Which damping shuts it soonest without a slam?
parameters: {damping: 10}
duration: 8
bodies:
  door:
    shape: {type: box, size: [0.9, 2, 4 cm]}
    mass: 20
    position: [0.45, 1, 0]
joints:
  hinge:
    type: hinge
    a: door                              # with no `b`, it is joined to the world
    anchor: [0, 1, 0]
    axis: [0, 1, 0]
    limits: [0, 90 deg]                  # it starts open, and is shut at 90 degrees
    spring: {stiffness: 8, damping: damping, rest: 100 deg}
    friction: 0.3
sweep:
  damping: {from: 4, to: 20, count: 9}
metrics:
  shut: first(hinge.angle > 89.9 deg)
  slam: max(if(hinge.angle > 85 deg, hinge.speed, 0))
expect:
  - shut < 8
  - max(hinge.angle) < 90.01 deg
  - max(hinge.error) < 0.1 mm

description: A hinged arm falls onto its lower limit. This also shows that each peer has the limits the right way round.
duration: 3
world: {sleep: false}
bodies:
  arm: {shape: {type: box, size: [1, 0.2, 0.2]}, position: [0.5, 0, 0]}
joints:
  pivot: {type: hinge, a: arm, anchor: [0, 0, 0], axis: [0, 0, 1], limits: [-30 deg, 60 deg]}
metrics: {figure: "final(atan2(arm.y, arm.x)) * 180 / pi"}

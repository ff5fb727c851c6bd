description: A box falls onto a floor and comes to rest. The smallest scene.
duration: 3
bodies:
  floor: {type: static, shape: {type: box, size: [20, 1, 20]}, position: [0, -0.5, 0]}
  box:                        # a body is dynamic unless it says otherwise
    shape: {type: box, size: 1}
    position: [0, 5, 0]
metrics:
  landed: first(touching(box, floor))
  height: final(box.y)
expect:
  - abs(height - 0.5) < 1 mm
  - final(box.asleep)

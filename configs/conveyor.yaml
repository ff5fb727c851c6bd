description: A line of shuttling platforms carries parcels along. How fast can it run before they slip off?
parameters: {pace: 1, grip: 0.5}
duration: 6
world: {contact: {friction: grip}}
bodies:
  floor: {type: static, shape: {type: plane}}
  platform:
    repeat: {i: 3}
    shape: {type: box, size: [0.8, 0.1, 0.8]}
    position: [0, 1, 1.2 * i]
    drive:
      type: keyframes
      wrap: ping_pong
      speed: pace
      keys: [{time: 0.5}, {time: 2.5, position: [2 + i, 0, 0]}, {time: 3, position: [2 + i, 0, 0]}]
  parcel: {repeat: {i: 3}, shape: {type: box, size: [0.3, 0.15, 0.3]}, mass: 2, position: [0, 1.125, 1.2 * i]}
sweep:
  grid:
    pace: [0.5, 1, 1.5, 2]
    grip: [0.2, 0.5, 0.8]
metrics:
  dropped: final(count(parcel.y < 1))
  # A parcel slides v^2 / (2 grip g) at each start, and back again at each stop.
  slip: (2 * pace)^2 / (2 * grip * 9.81)
expect:
  - slip > 0.35 or dropped == 0
  - slip < 0.6 or dropped > 0

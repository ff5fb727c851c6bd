description: A player rides a swinging platform and jumps for a ledge. When must the jump come?
parameters: {moment: 1 s, jump: 5 m/s}
duration: 4
bodies:
  floor: {type: static, shape: {type: plane}}
  platform:
    shape: {type: box, size: [2, 0.3, 2]}
    position: [0, 1.85, 0]
    drive: {type: oscillate, axis: x, amplitude: 2, speed: 1.5, spin_speed: 0.5}
  ledge: {type: static, shape: {type: box, size: [2, 2, 3]}, position: [4.7, 1, 0]}
  player:
    shape: {type: capsule, radius: 0.3, length: 1.2}
    position: [0, 2.9, 0]
    character: {jump_speed: jump, move: ["if(player.grounded, 0, 1)", 0, 0]}
    color: royalblue
actions:
  - {at: moment, do: jump, body: player}
sweep:
  grid:
    moment: {from: 0.1, to: 1.6, count: 16}
    jump: [4, 5, 6]
metrics:
  drift: max(if(t < moment, distance(player, platform) - 1.05, 0))
  made_it: final(player.grounded and player.y > 2.5 and player.x > 3.4)
overall:
  chance: share(made_it)
expect:
  - drift < 1 mm
  - chance > 0 and chance < 1

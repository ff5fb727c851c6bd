description: A ball bounces down through rows of pegs. Over many drops its landing places make a bell curve.
parameters: {rows: 8, pitch: 0.1}
duration: 6
stop_when: ball.y < -rows * pitch   # below the last row
world:
  contact: {friction: 0, restitution: 0.3}   # nothing pushes the ball out of the board's plane
bodies:
  peg:
    type: static
    repeat: {row: rows, i: row + 7}
    shape: {type: cylinder, radius: 0.12 * pitch, length: pitch, axis: z}
    position: [(i - row / 2 - 3) * pitch, -row * pitch, 0]
  ball:
    shape: {type: sphere, radius: 0.3 * pitch}
    position: [uniform(-0.2, 0.2) * pitch, pitch, 0]
    damping: 1                      # keeps it from skipping over pegs
record: false                       # the landing places are all that is needed
sweep:
  - trials: 300
metrics:
  bin: final(ball.x) / pitch
overall:
  middle: mean(bin)
  spread: std(bin)                  # a fair coin at each row would give sqrt(rows) / 2
expect:
  - abs(middle) < 0.4
  - spread > 0.5 and spread < 3

description: A ball is kicked about on a server. What is the cheapest send rate that keeps clients within 30 cm?
parameters: {rate: 20 Hz}
duration: 5
bodies:
  floor: {type: static, shape: {type: plane}}
  ball: {shape: {type: sphere, radius: 0.11}, mass: 0.43, position: [0, 0.11, 0], material: {restitution: 0.6}}
actions:
  - {at: 0.31, every: 0.47, do: impulse, body: ball, value: [0.6 * cos(5 * t), 0.3, 0.6 * sin(5 * t)]}
network:
  clients: [{latency: 80 ms, loss: 0.05}, {latency: 30 ms}]
  send_rate: rate
  jitter: 10 ms
sweep:
  rate: [2, 3, 5, 10, 15, 20, 30, 60]
metrics:
  error: max(network.error)
  bytes_a_second: final(network.bytes) / duration
  enough: if(error < 30 cm, rate, 1000)
overall:
  cheapest_rate: min(enough)
expect:
  - cheapest_rate > 2 and cheapest_rate < 60

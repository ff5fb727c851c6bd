description: A script holds a drone 1 m above uneven ground, by a ray and a spring. Which gains fly it best?
parameters: {stiffness: 20, damping: 5}
duration: 6
bodies:
  floor: {type: static, shape: {type: plane}}
  rock: {type: static, shape: {type: box, size: [2, 0.5, 2]}, position: [3, 0.25, 0]}
  drone: {type: static, shape: {type: cylinder, radius: 0.2, length: 0.08}, mass: 1.5, position: [0, 1, 0]}
scripts:
  - body: drone
    source: |
      local get = tumble.get
      return {
        start = function()
          tumble.set("bodies.drone.type", "dynamic")
          tumble.set("bodies.drone.velocity", {1, 0, 0})
        end,
        fixed_update = function(dt)
          local ground = tumble.probe{type = "ray", frame = "drone", to = {0, -5, 0}}
          local height = ground and ground.distance or 5
          local lift = 9.81 + get("stiffness") * (1 - height) - get("damping") * get("drone.vy")
          tumble.act{action = "force", body = "drone", value = {0, 1.5 * math.max(lift, 0), 0}}
        end,
        on_impact = function(impact) tumble.emit("crash", impact.speed) end,
      }
sweep:
  grid:
    stiffness: [5, 10, 20, 40]
    damping: [1, 3, 6, 12]
metrics:
  overshoot: max(drone.y) - 1.5
  crashes: final(events(crash))
expect:
  - damping < 2 * sqrt(stiffness) or (overshoot < 1 mm and crashes == 0)

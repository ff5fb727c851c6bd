description: A boat lies across a swell. Which wavelengths roll it most, and does a higher load capsize it?
parameters: {wavelength: 8 m, load_height: 0.2 m}
duration: 12
bodies:
  sea: {type: static, sensor: true, shape: {type: box, size: [200, 20, 200]}, position: [0, -10, 0], color: lightblue}
  boat:
    shapes:
      - {type: box, size: [1.6, 0.6, 4], mass: 500}
      - {type: box, size: 0.5, position: [0, load_height, 0], mass: 700}
      - {type: box, size: [1.6, 0.6, 4], buoyancy_hull: true, collides: false}
    color: firebrick
fields:
  water: {type: buoyancy, region: sea, density: 1025, waves: {height: 0.3, length: wavelength}}
sweep:
  grid:
    wavelength: [2, 3, 4, 6, 8, 12, 20, 40]
    load_height: [0.2, 0.8, 1.4, 2]
metrics:
  roll: max(boat.tilt)
  heave: max(boat.y) - min(boat.y)
  capsized: roll > 90 deg
expect:
  - load_height > 0.5 or not capsized
  - load_height < 1.9 or capsized

# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

tags:
  # What a surface access does outside the surface.
  surface_bounds:
    hint: true
    prefix: bounds
    values: {trap: trap, clamp: clamp, zero: zero}
  # The component that tld4 gathers.
  texture_component:
    prefix: component
    values: {r: r, g: g, b: b, a: a}

site_name: Acme's PTX notes
validation:
  anchors: warn

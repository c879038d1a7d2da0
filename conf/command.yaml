# Shared by every command: Hydra itself writes no files, and --help stays short.
defaults:
  - override hydra/job_logging: none
  - _self_

hydra:
  output_subdir: null
  run:
    dir: .
  help:
    footer: ""
    template: |
      ${hydra.help.header}

      Choose with group=name:
      $APP_CONFIG_GROUPS
      Set with key=value:
      $CONFIG

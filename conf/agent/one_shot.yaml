defaults: [beam, _self_]

name: one_shot
width: 1

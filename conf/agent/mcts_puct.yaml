defaults: [explore, _self_]

name: mcts_puct
p: null

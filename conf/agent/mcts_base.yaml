defaults: [mcts_puct, _self_]

name: mcts_base
guided: false

defaults: [greedy, _self_]

name: epsilon_greedy
epsilon: 0.02

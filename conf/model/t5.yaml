_target_: agents.search.t5.T5Learner
pretrained: google/flan-t5-base # a name on Hugging Face, or a folder
learning_rate: 3e-4

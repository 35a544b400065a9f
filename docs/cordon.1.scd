cordon(1)

# NAME

cordon - run a command that can write its workspace and nothing else

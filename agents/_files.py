"""What the files of trained agents are called. This loads neither PyTorch nor Stable-Baselines3."""

WEIGHTS_FILE = "weights.safetensors"  # in a run folder
SB3_MODEL_FILE = "model.zip"  # likewise
SB3_PREFIX = "sb3:"
VALUE_CLASS = "value"  # what a file of the champion's kind calls its network

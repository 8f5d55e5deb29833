"""The network of `champion-1`, which reads hand-written features of an observation."""

"""`python -m morpork`, which is also how `torchrun` starts it."""

from morpork._cli import main

main()

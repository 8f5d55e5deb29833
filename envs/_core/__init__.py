"""What both games share: the engine contract, the compiled kernels over it, and the adapters."""

"""Players whose networks run in PyTorch. Importing this package does not load it; its modules do."""

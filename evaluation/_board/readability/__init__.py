"""How soon an agent gives its goal away."""

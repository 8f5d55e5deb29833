"""The board game and its champion as a WebAssembly module, with a wrapper for JavaScript."""

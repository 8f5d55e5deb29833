"""The bodies of requests and replies. Their docstrings and descriptions go into /openapi.json.

A request's model checks it. A reply's only describes it, since checking each would cost more than a move;
tests hold real replies to them.
"""

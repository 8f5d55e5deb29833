"""The measurements that only the board game has."""

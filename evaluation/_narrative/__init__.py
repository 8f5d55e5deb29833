"""The measurements that only the narrative game has."""

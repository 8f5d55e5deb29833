"""The HTTP service and its page. `application.py` puts it together, and `running.py` starts it."""

"""The narrative challenge: its compiled rules, its scenarios, its views and its story."""

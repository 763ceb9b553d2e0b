"""The finite horizon and the long-run average reward."""

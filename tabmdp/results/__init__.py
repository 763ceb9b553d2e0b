"""What every result offers: its fields and columns, and its answers by name."""

"""The checked entry points: arguments, γ = 1 and stalls, kept out of the algorithms' way."""

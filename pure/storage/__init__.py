"""How a model is described, checked and stored. No algorithm needs to look in here."""

"""How the reports on relation models are laid out."""

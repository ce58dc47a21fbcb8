"""How the reports on resolvers are laid out."""

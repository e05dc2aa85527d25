"""The torch parts from which the architectures are composed."""

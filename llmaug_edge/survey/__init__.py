"""What is on the air: emitters, the log of their transmissions, and what is new."""

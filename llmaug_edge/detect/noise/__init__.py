"""What is noise: the floor, the receiver's spurs, and the tests that tell a steady signal from both."""

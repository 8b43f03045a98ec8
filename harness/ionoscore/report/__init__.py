"""The HTML report, and the figures that it is made of."""

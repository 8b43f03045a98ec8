"""The constants and definitions of the field, each stated once. These modules need only numpy."""

"""Tables generated from schema/, so that they ship in the wheel."""

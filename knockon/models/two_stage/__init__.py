"""The two stages of "Integrating Delay-Absorption Capability into Flight Departure Delay Prediction"."""

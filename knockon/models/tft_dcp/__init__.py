"""TFT-DCP, from "A Data-Driven Framework for Flight Delay Propagation Forecasting During Extreme Weather".

Equation numbers are the paper's. Training needs only torch, NumPy and pyarrow.
"""

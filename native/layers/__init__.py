"""The layers that every network runs on a CPU: products, the LSTM and their functions."""

"""The hybrid-attention network, in PyTorch. Counting on a CPU never imports it."""

"""Takes frames through the network, the sight checks and the measuring. It knows no listener."""

"""The whole loop on a simulated band."""

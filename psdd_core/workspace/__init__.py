"""All that the user chose, and the circuit that it gives."""

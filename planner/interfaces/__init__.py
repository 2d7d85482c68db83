"""What the rest of Wetink asks of a venue."""

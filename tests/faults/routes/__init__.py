"""What the fuzzing of the routes sends, and the servers that it is sent to."""

"""What the tools share. The result models are public: fields may be added, never changed."""

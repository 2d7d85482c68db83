"""What Polymarket's tools return. These models are public: fields may be added, never changed."""

"""What several venues share: preparing an intent, its tools and its results."""
